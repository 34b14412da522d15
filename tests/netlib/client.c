/* Valid as C89 and as C++. Calls a routine with each kind of argument and result, by way of the
 * header that HEADER names, and prints the answers. */
#include <stdio.h>

#include HEADER

int main(void) {
  const enum CBLAS_ORDER rows = CblasRowMajor;
  const double a[] = {1, 2, 3, -4};
  const double i[] = {0, 1};
  const float x[] = {1, 2, 3};
  double c[] = {0, 0, 0, 0};

  cblas_dgemm(rows, CblasNoTrans, CblasTrans, 2, 2, 2, 2, a, 2, a, 2, 0, c, 2);
  printf("dgemm %g %g %g %g\n", c[0], c[1], c[2], c[3]);
  cblas_dtrsm(rows, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, 2, 2, 1, a, 2, c, 2);
  printf("dtrsm %g %g %g %g\n", c[0], c[1], c[2], c[3]);
  cblas_zdotc_sub(2, a, 1, a, -1, c);
  printf("zdotc %g %g\n", c[0], c[1]);
  cblas_zaxpy(1, i, a, 1, c, 1);
  printf("zaxpy %g %g\n", c[0], c[1]);
  printf("sdsdot %g\n", cblas_sdsdot(3, 0.5, x, 1, x, 1));
  printf("idamax %d\n", (int)cblas_idamax(4, a, 1));
  return 0;
}
