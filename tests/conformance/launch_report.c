/* Preloaded into a program that we cannot change, to say at its exit how many kernels it launched.
 * The symbols are left undefined here, so the program ends in an error unless its BLAS is ours. */

#include <ferryblas.h>
#include <inttypes.h>
#include <stdio.h>

__attribute__((destructor)) static void report(void) {
  const char* device = ferryblas_device_name();
  fprintf(stderr, "%9" PRIu64 " kernel launches on %s\n", ferryblas_kernel_launches(),
          device != NULL ? device : "no device");
}
