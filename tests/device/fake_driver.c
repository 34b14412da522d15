/* An OpenCL driver, which a test copies to the names of real ones. It says on stdout that it has
 * been loaded, and any limit on its queues. If DRIVER_WITH_GPU is its name, it offers PoCL's device
 * as a GPU, and else none. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static __typeof__(clGetDeviceInfo)* ask_pocl;

static const char* own_name(void) {
  Dl_info place;
  dladdr(&ask_pocl, &place);
  return basename(place.dli_fname);
}

__attribute__((constructor)) static void announce(void) { printf("loaded %s\n", own_name()); }

static cl_int ask(cl_device_id device, cl_device_info key, size_t room, void* to, size_t* size) {
  const cl_int status = ask_pocl(device, key, room, to, size);
  if (key == CL_DEVICE_TYPE && to != NULL) *(cl_device_type*)to = CL_DEVICE_TYPE_GPU;
  return status;
}

static cl_int list(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  const char* queues = getenv("CUDA_DEVICE_MAX_CONNECTIONS");
  if (queues != NULL) printf("queues %s\n", queues);
  const char* with_gpu = getenv("DRIVER_WITH_GPU");
  if (with_gpu == NULL || strcmp(with_gpu, own_name()) != 0) return CL_PLATFORM_NOT_FOUND_KHR;
  void* (*find)(const char*) =
      dlsym(dlopen("libpocl.so.2", RTLD_LAZY), "clGetExtensionFunctionAddress");
  const clIcdGetPlatformIDsKHR_fn list_pocl = find("clIcdGetPlatformIDsKHR");
  const cl_int status = list_pocl(room, platforms, count);
  if (room > 0 && ask_pocl == NULL) {
    __typeof__(ask_pocl)* entry = &(*(cl_icd_dispatch**)platforms[0])->clGetDeviceInfo;
    mprotect((char*)entry - (uintptr_t)entry % getpagesize(), 1, PROT_READ | PROT_WRITE);
    ask_pocl = *entry;
    *entry = ask;
  }
  return status;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void* clGetExtensionFunctionAddress(const char* name) {
  return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void*)list : NULL;
}
