/* Prints how often the first round of calls, and then many more that stayed on the host, reached
 * the allocator, a lock, the dynamic loader or getpid. With an argument, the calls are large enough
 * to be weighed against an open device. */
#define _GNU_SOURCE
#include <cblas.h>
#include <dlfcn.h>
#include <ferryblas.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Thread_local volatile int reached;

#define COUNTED(Result, name, parameters, arguments)  \
  Result name parameters {                            \
    static __typeof__(name)* next;                    \
    if (next == NULL) next = dlsym(RTLD_NEXT, #name); \
    ++reached;                                        \
    return next arguments;                            \
  }
COUNTED(void*, malloc, (size_t size), (size))
COUNTED(void*, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
COUNTED(int, pthread_mutex_lock, (pthread_mutex_t * lock), (lock))
COUNTED(int, pthread_rwlock_rdlock, (pthread_rwlock_t * lock), (lock))
COUNTED(int, pthread_rwlock_wrlock, (pthread_rwlock_t * lock), (lock))
COUNTED(int, dladdr, (const void* address, Dl_info* info), (address, info))
COUNTED(pid_t, getpid, (void), ())

static void call_small(void) {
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

static void call_large(void) {
  enum { n = 1 << 17 };
  static double x[n];
  cblas_ddot(n, x, 1, x, 1);
}

int main(int argc, char** argv) {
  (void)argv;
  void (*const call)(void) = argc > 1 ? call_large : call_small;
  reached = 0;
  if (argc > 1 && ferryblas_open_device("d") != 0) return 1;
  call();
  const int at_first = reached;
  int later = 0;
  for (int on_host = 0; on_host < 1000;) {
    const uint64_t launches = ferryblas_kernel_launches();
    reached = 0;
    call();
    if (ferryblas_kernel_launches() != launches) continue;
    later += reached;
    ++on_host;
  }
  printf("%d %d\n", at_first, later);
  return 0;
}
