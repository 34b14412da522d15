/* Prints how often the first round of small calls, and then a thousand more, reached the allocator,
 * a lock or the dynamic loader. */
#define _GNU_SOURCE
#include <cblas.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static volatile int reached;

#define COUNTED(Result, name, parameters, arguments)  \
  Result name parameters {                            \
    __typeof__(name)* next = dlsym(RTLD_NEXT, #name); \
    ++reached;                                        \
    return next arguments;                            \
  }
COUNTED(void*, malloc, (size_t size), (size))
COUNTED(void*, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
COUNTED(int, pthread_mutex_lock, (pthread_mutex_t * lock), (lock))
COUNTED(int, pthread_rwlock_rdlock, (pthread_rwlock_t * lock), (lock))
COUNTED(int, pthread_rwlock_wrlock, (pthread_rwlock_t * lock), (lock))
COUNTED(int, dladdr, (const void* address, Dl_info* info), (address, info))

static void call_some(void) {
  static const double a[32] = {1, 2, 3, 4};
  static const float x[8] = {1, 2};
  static double c[32];
  const CBLAS_LAYOUT rows = CblasRowMajor;
  cblas_ddot(8, a, 1, a, 1);
  cblas_dsdot(8, x, 1, x, 1);
  cblas_zdotc_sub(4, a, 1, a, 1, c);
  cblas_daxpy(8, 2, a, 1, c, 1);
  cblas_dscal(8, 0, c, 1);
  cblas_idamin(8, a, 1);
  cblas_domatcopy(rows, CblasTrans, 4, 4, 2, a, 4, c, 4);
  cblas_dgemv(rows, CblasNoTrans, 4, 4, 1, a, 4, a, 1, 0, c, 1);
  cblas_zhemv(CblasColMajor, CblasUpper, 4, a, a, 4, a, 1, a, c, 1);
  cblas_dgemm(rows, CblasNoTrans, CblasNoTrans, 4, 4, 4, 1, a, 4, a, 4, 0, c, 4);
  cblas_dgemm(rows, CblasNoTrans, CblasNoTrans, 4, 4, 4, 0, a, 4, a, 4, 2, c, 4);
  cblas_dgemmtr(rows, CblasUpper, CblasNoTrans, CblasTrans, 4, 4, 1, a, 4, a, 4, 0, c, 4);
  cblas_dtrsm(rows, CblasLeft, CblasUpper, CblasNoTrans, CblasUnit, 4, 4, 1, a, 4, c, 4);
}

int main(void) {
  reached = 0;
  call_some();
  const int at_first = reached;
  reached = 0;
  for (int round = 0; round < 1000; ++round) call_some();
  printf("%d %d\n", at_first, reached);
  return 0;
}
