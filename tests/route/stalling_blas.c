/* OpenBLAS, with a ddot for constant vectors that waits a tenth of a second for its threads, once
 * in EVERY calls. */
#include <unistd.h>

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy) {
  static int calls;
  (void)incx, (void)incy;
  if (++calls % EVERY == 0) usleep(100000);
  return *n * *x * *y;
}
