/* Calls the BLAS before main, or while dlopen loads it, and again when it is unloaded. */
#include <stdio.h>

#include "cblas.h"
#include "ferryblas.h"

static void report(const char* moment) {
  static const double x[] = {1, 2, 3};
  ferryblas_reset_counts();
  const double dot = cblas_ddot(3, x, 1, x, 1);
  printf("%s: %g on the %s\n", moment, dot, ferryblas_kernel_launches() > 0 ? "device" : "host");
}

__attribute__((constructor)) static void construct(void) { report("constructor"); }
__attribute__((destructor)) static void destruct(void) { report("destructor"); }

void call(void) { report("call"); }

int main(void) { return 0; }
