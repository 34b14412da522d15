/* wide N: a program built on a BLAS with 64-bit integers. Prints the sum of N ones. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

double ddot_(const int64_t* n, const double* x, const int64_t* incx, const double* y,
             const int64_t* incy);

int main(int argc, char** argv) {
  const int64_t n = atoll(argv[argc - 1]);
  const int64_t increment = 0;
  const double one = 1;
  printf("%.0f\n", ddot_(&n, &one, &increment, &one, &increment));
  return 0;
}
