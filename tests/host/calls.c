/* Makes three calls that a reference CBLAS would pass on to Fortran names, which are ours again.
 * Built as a program, or as a module whose main is called by name. */
#include <cblas.h>
#include <stdio.h>

int main(void) {
  const double a[] = {1, 2, 3, 4};
  const double one[] = {1, 0};
  const double zero[] = {0, 0};
  double c[4];
  double y[4];
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 1, a, 2, a, 2, 0, c, 2);
  cblas_zgemv(CblasRowMajor, CblasConjTrans, 1, 2, one, a, 2, a, 1, zero, y, 1);
  printf("%g %g %g %g\n", c[1], y[2], y[3], cblas_ddot(4, a, 1, a, 1));
  return 0;
}
