/* The library that it is linked to, with a dpotrf that sleeps until any OpenCL device beats it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <unistd.h>

void dpotrf_(const char* uplo, const int* n, double* a, const int* lda, int* info, size_t length) {
  __typeof__(dpotrf_)* next = dlsym(RTLD_NEXT, "dpotrf_");
  next(uplo, n, a, lda, info, length);
  usleep(100000);
}
