/* The BLAS that it is linked to, with a dgemm that sleeps until it is far slower than any OpenCL
 * device. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <unistd.h>

#ifndef TERMS_A_MICROSECOND
#define TERMS_A_MICROSECOND 50
#endif

void dgemm_(const char* transa, const char* transb, const int* m, const int* n, const int* k,
            const double* alpha, const double* a, const int* lda, const double* b, const int* ldb,
            const double* beta, double* c, const int* ldc) {
  __typeof__(dgemm_)* next = dlsym(RTLD_NEXT, "dgemm_");
  next(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
  usleep((long)*m * *n * *k / TERMS_A_MICROSECOND);
}

#ifdef THREADS
int openblas_get_num_threads(void) { return THREADS; }
#endif
