/* Preloaded, it makes every OpenCL device say that it is a GPU. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, size_t size, void* value,
                       size_t* length) {
  __typeof__(clGetDeviceInfo)* ask = dlsym(RTLD_NEXT, "clGetDeviceInfo");
  const cl_int status = ask(device, key, size, value, length);
  if (key == CL_DEVICE_TYPE && value != NULL) *(cl_device_type*)value = CL_DEVICE_TYPE_GPU;
  return status;
}
