/* Makes calls on which BLAS libraries depart from Netlib's or from each other, and prints what
 * comes of them. Each is made three times, since a routine's first calls take a longer way. */
#include <cblas.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void dgemm_(), zgemm_(), zgemv_(), dscal_();

enum { length = 1 << 18, conj_no_trans = 114 }; /* a call on such vectors is not small */
static double x[length], y[length];
static const double a[] = {1, 2, 3, -4, 5, 6, -7, 8};
static const double one[] = {1, 0}, zero[] = {0, 0};

#define SHOW(call, filling)                                        \
  for (int time = 0; time < 3; ++time) {                           \
    for (int i = 0; i < length; ++i) x[i] = i + 1, y[i] = filling; \
    call;                                                          \
    printf("%s:", #call);                                          \
    for (int i = 0; i < 8; ++i) printf(" %.17g", y[i]);            \
    printf("\n");                                                  \
  }

int main(void) {
  const int i0 = 0, i1 = 1, i2 = 2, n = length;
  const enum CBLAS_ORDER cols = CblasColMajor;
  const enum CBLAS_TRANSPOSE no = CblasNoTrans, conj = (enum CBLAS_TRANSPOSE)conj_no_trans;

  /* Netlib refuses these. */
  SHOW(cblas_dgemm(CblasRowMajor, no, no, 2, 2, 0, 1, a, 0, a, 2, 0, y, 2), 7)
  SHOW(dgemm_("T", "N", &i2, &i2, &i0, one, a, &i0, a, &i0, zero, y, &i2), 7)
  SHOW(cblas_zgemm(cols, conj, no, 2, 2, 2, one, a, 2, a, 2, zero, y, 2), 7)
  SHOW(zgemm_("R", "N", &i2, &i2, &i2, one, a, &i2, a, &i2, zero, y, &i2), 7)
  SHOW(cblas_zgemv(cols, conj, 2, 2, one, a, 2, a, 1, zero, y, 1), 7)
  SHOW(zgemv_("R", &i2, &i2, one, a, &i2, a, &i1, zero, y, &i1), 7)
  SHOW(cblas_dgemv(CblasRowMajor, no, -1, 2, 1, a, 2, a, 1, 0, y, 1), 7)

  /* These have nothing to route. */
  SHOW(cblas_dgemm(cols, no, no, 2, 2, 2, 0, y + 4, 2, a, 2, 0, y, 2), NAN)
  SHOW(cblas_dgemv(cols, no, 2, 0, 1, a, 2, a, 1, 0, y, 1), 7)
  SHOW(cblas_dscal(4, 2, y, -1), 7)
  SHOW(y[0] = cblas_dasum(4, a, -1), 7)
  SHOW(cblas_drotg(y, y + 1, y + 2, y + 3), 1e-200)
  SHOW(cblas_drotmg(y, y + 1, y + 2, 3e-9, y + 3), 1e-17)

  /* We would repair these, and the device would give Netlib's answer. */
  SHOW(cblas_dscal(4, 0, y, 1), NAN)
  SHOW(cblas_dscal(length, 0, y, 1), NAN)
  SHOW(dscal_(&n, zero, y, &i1), INFINITY)
  SHOW(cblas_zscal(length / 2, zero, y, 1), NAN)
  SHOW(y[0] = cblas_dnrm2(4, a, -1), 7)
  SHOW(y[0] = cblas_dnrm2(length, x, -1), 7)
  SHOW(cblas_daxpy(length, 1, x, 1, y, 0), 7)
  SHOW(cblas_dswap(8, x, 0, y, 1), 7)

  /* These are exact on any route, and bring back each kind of result. */
  SHOW(y[0] = (double)cblas_idamax(8, a, 1), 7)
  SHOW(y[0] = (double)cblas_idamax(length, x, 1), 7)
  SHOW(y[0] = cblas_ddot(length, x, 1, y, 1), 7)
  SHOW(cblas_zdotc_sub(3, a, 1, a + 2, 1, y), 7)
  SHOW(cblas_zdotc_sub(0, a, 1, a, 1, y), 7)
  return 0;
}
