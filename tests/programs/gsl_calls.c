/* A GSL program, linked to GSL's own CBLAS. Prints 58 64 139 154, and 5. */
#include <gsl/gsl_blas.h>
#include <stdio.h>

int main(void) {
  double a[] = {1, 2, 3, 4, 5, 6}, b[] = {7, 8, 9, 10, 11, 12}, c[4];
  gsl_matrix_view left = gsl_matrix_view_array(a, 2, 3);
  gsl_matrix_view right = gsl_matrix_view_array(b, 3, 2);
  gsl_matrix_view product = gsl_matrix_view_array(c, 2, 2);
  gsl_vector_view three_four = gsl_vector_view_array(a + 2, 2);
  gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, &left.matrix, &right.matrix, 0, &product.matrix);
  printf("%g %g %g %g %g\n", c[0], c[1], c[2], c[3], gsl_blas_dnrm2(&three_four.vector));
  return 0;
}
