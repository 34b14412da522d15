/* OpenBLAS, with a dgemm that sleeps until it is far slower than any OpenCL device. */
#include <cblas.h>
#include <unistd.h>

static CBLAS_TRANSPOSE flag(const char* letter) {
  return *letter == 'N' ? CblasNoTrans : CblasTrans;
}

void dgemm_(const char* transa, const char* transb, const int* m, const int* n, const int* k,
            const double* alpha, const double* a, const int* lda, const double* b, const int* ldb,
            const double* beta, double* c, const int* ldc) {
  const long terms_a_microsecond = 50;
  cblas_dgemm(CblasColMajor, flag(transa), flag(transb), *m, *n, *k, *alpha, a, *lda, b, *ldb,
              *beta, c, *ldc);
  usleep((long)*m * *n * *k / terms_a_microsecond);
}
