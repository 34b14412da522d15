/* A layer over OpenBLAS, and so taken for one, that says which of its functions are called. Its
 * batches end the program, as those of some releases do. With CALLER, a program that calls it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef CALLER
#include <cblas.h>

enum { large = 128 };
static double a[large * large] = {3, 1}, c[large * large];

int main(int count, char** words) {
  const enum CBLAS_TRANSPOSE no = CblasNoTrans;
  const int one = 1, two = 2;
  const double unit[] = {1, 0}, zero[] = {0, 0}, *factors[] = {a, a + 1};
  double* results[] = {c, c + 1};
  switch (words[count - 1][0]) {
    case 'g':
      for (int i = 0; i < 6; ++i) {
        const int n = i < 3 ? 2 : large;
        cblas_dgemm(CblasRowMajor, no, no, n, n, n, 1, a, n, a, n, 0, c, n);
      }
      break;
    case 'b':
      for (int i = 0; i < 3; ++i) {
        cblas_dgemm_batch(CblasColMajor, &no, &no, &one, &one, &one, unit, factors, &one, factors,
                          &one, zero, results, &one, 1, &two);
      }
      break;
    default:
      cblas_zgemm_batch_strided(CblasColMajor, no, no, 1, 1, 1, unit, a, 1, 1, a, 1, 1, zero, c, 1,
                                1, 2);
  }
  printf("%g %g\n", c[0], c[1]);
  return 0;
}
#else
typedef const void* P;

void dgemm_(P ta, P tb, P m, P n, P k, P alpha, P a, P lda, P b, P ldb, P beta, P c, P ldc) {
  puts("dgemm_");
  ((__typeof__(dgemm_)*)dlsym(RTLD_NEXT, "dgemm_"))(ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c,
                                                    ldc);
}
void cblas_dgemm(int layout, int transa, int transb, int m) {
  printf("cblas_dgemm %d %d %d %d\n", layout, transa, transb, m);
}
void cblas_dgemm_batch(void) { exit(3); }
void dgemm_batch_(void) { exit(3); }
void cblas_zgemm_batch_strided(void) { exit(3); }
void zgemm_batch_strided_(void) { exit(3); }
#endif
