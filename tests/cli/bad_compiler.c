/* Preloaded in front of OpenCL: the first program fails to build, and the second builds into
 * kernels whose work-groups all compute the first tile. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* status) {
  static const char* const faults[] = {"#error\n",
                                       "#undef get_group_id\n#define get_group_id(x) 0\n"};
  static unsigned calls = 0;
  __typeof__(clCreateProgramWithSource)* real = dlsym(RTLD_NEXT, "clCreateProgramWithSource");
  if (calls == 2) return real(context, count, strings, lengths, status);
  const char* texts[] = {faults[calls++], strings[0]};
  return real(context, 2, texts, NULL, status);
}
