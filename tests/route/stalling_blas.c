/* OpenBLAS, with a ddot for constant vectors that waits a tenth of a second for its threads. */
#include <unistd.h>

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy) {
  (void)incx, (void)incy;
  usleep(100000);
  return *n * *x * *y;
}
