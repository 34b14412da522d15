/* Preloaded, it shows the first OpenCL device as the cards that POSE lists, such as "arc radeon".
 * Each has a platform of its own, reports its limits, and refuses what goes beyond them.
 * POSE_BUILDS may name a file for each program's options and source, and POSE_LAUNCHES one for the
 * name of each kernel launched. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(name)*)dlsym(RTLD_NEXT, #name))

enum { AMD = 0x1002, INTEL = 0x8086, NVIDIA = 0x10DE };
enum {
  NO_DOUBLE = 1,
  INTEGRATED = 2,
  FLUSHES = 4, /* single-precision subnormals */
  VERSION_1_1 = 8,
  ACCELERATOR = 16,
  NO_COMPILER = 32,
  MISCOMPILES = 64,
  IS_SLOPPY = 128, /* it builds only the elementwise kernel, and runs one group of it */
  IS_ITSELF = 256,
};

typedef struct {
  const char *key, *platform, *name;
  cl_uint vendor, bus, units, megahertz;
  size_t group, kernel_group;
  cl_ulong local_kib, mib, buffer_mib;
  int traits;
  cl_uint architecture; /* NVIDIA's */
} Card;

#define ROCM "AMD Accelerated Parallel Processing"
#define NEO "Intel(R) OpenCL Graphics"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
static const Card cards[] = {
    {"cpu", .traits = IS_ITSELF},
    /* A Radeon RX 7900 XTX, whose compute units ROCm counts in pairs, and Mesa one by one. */
    {"radeon", ROCM, "gfx1100", AMD, 3, 48, 2300, 256, 256, 64, 24560, 20876, 0},
    {"radeon-mesa", "rusticl", "AMD Radeon RX 7900 XTX", AMD, 3, 96, 2500, 1024, 1024, 64, 24560,
     2047, 0},
    {"radeon-clover", "Clover", "AMD Radeon RX 7900 XTX", AMD, 0, 96, 2500, 256, 256, 64, 24560,
     6140, VERSION_1_1},
    {"rx580", ROCM, "gfx803", AMD, 4, 36, 1340, 256, 256, 64, 8192, 6963, FLUSHES},
    {"arc", NEO, "Intel(R) Arc(TM) A770 Graphics", INTEL, 5, 512, 2400, 1024, 512, 64, 15473, 4095,
     NO_DOUBLE},
    {"iris", NEO, "Intel(R) Iris(R) Xe Graphics", INTEL, 0, 96, 1300, 512, 256, 64, 12600, 4095,
     NO_DOUBLE | INTEGRATED},
    {"h100", "NVIDIA CUDA", "NVIDIA H100 PCIe", NVIDIA, 6, 114, 1755, 1024, 1024, 48, 81008, 20252,
     0, 90},
    {"rtx4090", "NVIDIA CUDA", "NVIDIA GeForce RTX 4090", NVIDIA, 8, 128, 2520, 1024, 1024, 48,
     24210, 6052, 0, 89},
    {"rtx3060", "NVIDIA CUDA", "NVIDIA GeForce RTX 3060", NVIDIA, 9, 28, 1777, 1024, 1024, 48,
     12040, 3010, 0, 86},
    {"t4", "NVIDIA CUDA", "Tesla T4", NVIDIA, 10, 40, 1590, 1024, 1024, 48, 14930, 3732, 0, 75},
    {"fpga", "Intel(R) FPGA Emulation Platform for OpenCL(TM)", "Intel(R) FPGA Emulation Device",
     INTEL, 0, 16, 2400, 8192, 8192, 256, 32000, 8000, ACCELERATOR},
    /* These are made up. */
    {"cramped", "Test", "Cramped", 1, 0, 4, 500, 256, 32, 4, 256, 64, 0},
    {"narrow", "Test", "Narrow", 1, 0, 4, 500, 256, 32, 32, 1024, 256, 0},
    {"mute", "Test", "Mute", NVIDIA, 0, 999, 2000, 256, 256, 48, 8192, 2048, NO_COMPILER},
    {"wrong", "Test", "Wrong", NVIDIA, 0, 999, 2000, 256, 256, 48, 8192, 2048, MISCOMPILES},
    {"sloppy", "Test", "Sloppy", 1, 0, 4, 500, 256, 256, 48, 8192, 2048, IS_SLOPPY},
};

/* The address of one is its platform and its device. */
typedef struct {
  const Card* card;
  cl_context context;
} Pose;
static Pose poses[16];
static cl_uint pose_count;
static cl_platform_id real_platform;
static cl_device_id real_device;

static const Card* card_of(const void* id) { return ((const Pose*)id)->card; }

static const Card* card_in(cl_context context) {
  Pose* pose = poses;
  while (pose->context != context) ++pose;
  return pose->card;
}

static const Card* card_running(cl_kernel kernel) {
  cl_context context = NULL;
  REAL(clGetKernelInfo)(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL);
  return card_in(context);
}

static cl_int answer(const void* value, size_t bytes, size_t room, void* to, size_t* size) {
  if (size != NULL) *size = bytes;
  if (to != NULL && room < bytes) return CL_INVALID_VALUE;
  if (to != NULL) memcpy(to, value, bytes);
  return CL_SUCCESS;
}
#define TEXT(text) answer(text, strlen(text) + 1, room, to, size)
#define VALUE(Type, ...) \
  answer((Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}), room, to, size)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (real_device == NULL) {
    REAL(clGetPlatformIDs)(1, &real_platform, NULL);
    REAL(clGetDeviceIDs)(real_platform, CL_DEVICE_TYPE_ALL, 1, &real_device, NULL);
    char* keys = strdup(getenv("POSE"));
    for (char *rest = keys, *key; (key = strsep(&rest, " ")) != NULL; ++pose_count) {
      for (size_t i = 0; i < sizeof cards / sizeof *cards; ++i) {
        if (strcmp(cards[i].key, key) == 0) poses[pose_count].card = &cards[i];
      }
    }
    free(keys);
  }
  for (cl_uint i = 0; i < room; ++i) platforms[i] = (cl_platform_id)&poses[i];
  if (count != NULL) *count = pose_count;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id id, cl_uint key, size_t room, void* to, size_t* size) {
  if (key == CL_PLATFORM_NAME && card_of(id)->traits != IS_ITSELF) {
    return TEXT(card_of(id)->platform);
  }
  return REAL(clGetPlatformInfo)(real_platform, key, room, to, size);
}

cl_int clGetDeviceIDs(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  if (type != CL_DEVICE_TYPE_ALL) return CL_INVALID_DEVICE_TYPE;
  if (room > 0) *devices = (cl_device_id)id;
  if (count != NULL) *count = 1;
  return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id id, cl_uint key, size_t room, void* to, size_t* size) {
  const Card* card = card_of(id);
  const int traits = card->traits;
  char extensions[128];
  snprintf(extensions, sizeof extensions, "%s %s %s", traits & NO_DOUBLE ? "" : "cl_khr_fp64",
           card->bus == 0 ? "" : "cl_khr_pci_bus_info",
           card->vendor == NVIDIA && card->bus != 0 ? "cl_nv_device_attribute_query" : "");
  switch (traits == IS_ITSELF ? 0 : key) {
    case CL_DEVICE_NAME: return TEXT(card->name);
    case CL_DEVICE_VERSION: return TEXT(traits & VERSION_1_1 ? "OpenCL 1.1 Mesa" : "OpenCL 3.0 ");
    case CL_DEVICE_EXTENSIONS: return TEXT(extensions);
    case CL_DEVICE_TYPE:
      return VALUE(cl_ulong,
                   traits & ACCELERATOR ? CL_DEVICE_TYPE_ACCELERATOR : CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VENDOR_ID: return VALUE(cl_uint, card->vendor);
    case CL_DEVICE_PCI_BUS_INFO_KHR: return VALUE(cl_uint, 0, card->bus, 0, 0);
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: return VALUE(cl_uint, card->architecture / 10);
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: return VALUE(cl_uint, card->architecture % 10);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return VALUE(cl_bool, (traits & INTEGRATED) != 0);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return VALUE(cl_uint, card->units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return VALUE(cl_uint, card->megahertz);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return VALUE(size_t, card->group);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return VALUE(size_t, card->group, card->group, card->group);
    case CL_DEVICE_LOCAL_MEM_SIZE: return VALUE(cl_ulong, card->local_kib << 10);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return VALUE(cl_ulong, card->mib << 20);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return VALUE(cl_ulong, card->buffer_mib << 20);
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return VALUE(cl_ulong, CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                 CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT |
                                 (traits & FLUSHES ? 0 : CL_FP_DENORM));
    default: return REAL(clGetDeviceInfo)(real_device, key, room, to, size);
  }
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* ids,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  cl_context context = REAL(clCreateContext)(properties, count, &real_device, notify, data, status);
  for (cl_uint i = 0; i < pose_count; ++i) {
    if (poses[i].context == context) poses[i].context = NULL; /* a released one's address */
  }
  return ((Pose*)*ids)->context = context;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id id,
                                      cl_command_queue_properties properties, cl_int* status) {
  return REAL(clCreateCommandQueue)(context, real_device, properties, status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
  const Card* card = card_in(context);
  if (card->traits != IS_ITSELF && bytes > card->buffer_mib << 20) bytes = 0; /* as invalid */
  return REAL(clCreateBuffer)(context, flags, bytes, host, status);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* ids,
                                     const size_t* sizes, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  return REAL(clCreateProgramWithBinary)(context, 1, &real_device, sizes, binaries, statuses,
                                         status);
}

static char* source_of(cl_program program) {
  size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
  char* source = calloc(size + 1, 1);
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
  return source;
}

/* To the file that the variable names, if it is set. */
static void append(const char* variable, const char* first, const char* second, const char* end) {
  FILE* file = getenv(variable) != NULL ? fopen(getenv(variable), "a") : NULL;
  if (file == NULL) return;
  fprintf(file, "%s\n%s%s", first, second, end);
  fclose(file);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* ids,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  char* source = source_of(program);
  append("POSE_BUILDS", options, source, "\f");
  const int is_elementwise = strstr(source, "void update(") != NULL;
  const int is_in_ptx = strstr(options, "-DNVIDIA_MMA") != NULL;
  free(source);
  const int traits = card_of(*ids)->traits;
  const int uses_double = strstr(options, "-DDOUBLE=1") || strstr(options, "-DWIDE=1");
  if (traits & (NO_COMPILER | VERSION_1_1) || (traits & NO_DOUBLE && uses_double) ||
      (traits & IS_SLOPPY && !is_elementwise) || is_in_ptx) {
    return CL_BUILD_PROGRAM_FAILURE;
  }
  char all[1024];
  snprintf(all, sizeof all, "%s%s%s", options, traits & FLUSHES ? " -cl-denorms-are-zero" : "",
           traits & MISCOMPILES ? " -Dlocal=private" : "");
  /* Plain integers stand in for a vendor's dot product. */
  const char* const dots[] = {"-DNVIDIA_DP4A", "-DAMD_SUDOT4", "-DAMD_SDOT4"};
  for (size_t i = 0; i < sizeof dots / sizeof *dots; ++i) {
    char* const found = strstr(all, dots[i]);
    if (found != NULL) memcpy(memset(found, ' ', strlen(dots[i])), "-DPLAIN", 7);
  }
  return REAL(clBuildProgram)(program, 1, &real_device, all, notify, data);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id id, cl_uint key, size_t room,
                             void* to, size_t* size) {
  /* The driver has no log of a build that was refused here. */
  const cl_int status = REAL(clGetProgramBuildInfo)(program, real_device, key, room, to, size);
  return status == CL_INVALID_PROGRAM ? TEXT("") : status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id, cl_uint key, size_t room,
                                void* to, size_t* size) {
  const Card* card = card_running(kernel);
  if (key == CL_KERNEL_WORK_GROUP_SIZE && card->traits != IS_ITSELF) {
    return VALUE(size_t, card->kernel_group);
  }
  return REAL(clGetKernelWorkGroupInfo)(kernel, real_device, key, room, to, size);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* offset, const size_t* items, const size_t* group,
                              cl_uint count, const cl_event* after, cl_event* event) {
  const Card* card = card_running(kernel);
  if (card->traits != IS_ITSELF) {
    cl_ulong local = 0;
    clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local, NULL);
    if (group[0] * group[1] > card->kernel_group) return CL_INVALID_WORK_GROUP_SIZE;
    if (local > card->local_kib << 10) return CL_OUT_OF_RESOURCES;
  }
  char name[64];
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  append("POSE_LAUNCHES", name, "", "");
  if (card->traits & IS_SLOPPY) items = group;
  const cl_int status =
      REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, items, group, count, after, event);
  clFinish(
      queue); /* PoCL 3 may abort if launches overlap, which the library avoids only on a CPU */
  return status;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
