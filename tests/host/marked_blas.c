/* Just enough of a BLAS to be a host. Its ddot adds MARK, which shows who took a call.
 * WIDE gives it 64-bit integers, F2C that compiler's ways of returning values, and with PRUNED it
 * has no idamax, like the part of MKL that PyTorch holds. */
#include <complex.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef WIDE
typedef int64_t Int;
#else
typedef int32_t Int;
#endif

void sgemm_(void) { abort(); }
void dgemm_(void) { abort(); }
void cgemm_(void) { abort(); }
void zgemm_(void) { abort(); }

#ifndef PRUNED
Int idamax_(const Int* n) { return *n > 0; }
#endif

void dscal_(const Int* n, const double* alpha, double* x) {
  for (Int i = 0; i < *n; ++i) x[i] *= *alpha;
}

double ddot_(const Int* n, const double* x, const Int* incx, const double* y, const Int* incy) {
  double sum = MARK;
  for (Int i = 0; i < *n; ++i) sum += x[i * *incx] * y[i * *incy];
  return sum;
}

static double complex dotc(Int n, const double complex* x, const double complex* y) {
  return n > 0 ? conj(*x) * *y + dotc(n - 1, x + 1, y + 1) : 0;
}

#ifdef F2C
double sdot_(const Int* n, const float* x, const Int* incx, const float* y) {
  return (void)n, (void)incx, *x * *y;
}
void zdotc_(double complex* value, const Int* n, const void* x, const Int* incx, const void* y) {
  (void)incx, *value = dotc(*n, x, y);
}
#else
float sdot_(const Int* n, const float* x, const Int* incx, const float* y) {
  return (void)n, (void)incx, *x * *y;
}
double complex zdotc_(const Int* n, const void* x, const Int* incx, const void* y) {
  return (void)incx, dotc(*n, x, y);
}
#endif

/* As BLIS does, it reports a bad argument without its cblas_xerbla, which would end the program. */
void cblas_xerbla(void) { exit(255); }
void cblas_dgemm(int layout, int transa, int transb, Int m) {
  printf("dgemm %d %d %d refuses m = %d\n", layout, transa, transb, (int)m);
}
