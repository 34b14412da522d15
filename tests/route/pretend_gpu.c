/* Preloaded, it makes every OpenCL device say that it is a GPU. While PRETEND_FULL is set, none
 * opens. Like NVIDIA's driver, it reads CUDA_VISIBLE_DEVICES once, and an empty one hides them. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* As the loader of the CUDA toolkit does. */
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  __typeof__(clGetPlatformIDs)* list = dlsym(RTLD_NEXT, "clGetPlatformIDs");
  char* drivers = getenv("OCL_ICD_FILENAMES");
  if (drivers != NULL) drivers[strcspn(drivers, ":")] = '\0';
  return list(room, platforms, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, size_t size, void* value,
                       size_t* length) {
  __typeof__(clGetDeviceInfo)* ask = dlsym(RTLD_NEXT, "clGetDeviceInfo");
  const cl_int status = ask(device, key, size, value, length);
  static int is_hidden = -1;
  if (is_hidden < 0) {
    const char* visible = getenv("CUDA_VISIBLE_DEVICES");
    is_hidden = visible != NULL && *visible == '\0';
  }
  if (key == CL_DEVICE_TYPE && value != NULL && !is_hidden)
    *(cl_device_type*)value = CL_DEVICE_TYPE_GPU;
  return status;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  __typeof__(clCreateContext)* create = dlsym(RTLD_NEXT, "clCreateContext");
  if (getenv("PRETEND_FULL") == NULL)
    return create(properties, count, devices, notify, data, status);
  *status = CL_OUT_OF_RESOURCES;
  return NULL;
}
