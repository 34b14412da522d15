/* Preloaded, it fails one read from the device, after as many as the program says. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

int reads_before_failure = -1;

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset,
                           size_t size, void* to, cl_uint count, const cl_event* after,
                           cl_event* event) {
  __typeof__(clEnqueueReadBuffer)* read = dlsym(RTLD_NEXT, "clEnqueueReadBuffer");
  if (reads_before_failure >= 0 && reads_before_failure-- == 0) return CL_INVALID_COMMAND_QUEUE;
  return read(queue, from, blocks, offset, size, to, count, after, event);
}
