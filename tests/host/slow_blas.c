/* A BLAS that is slow to start and to stop, and aborts if it is called meanwhile. With PROGRAM, a
 * program that makes a first call in that time: by the module that its second argument names, while
 * another thread opens or closes the BLAS, or while ferryblas loads it for another first call. */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(PROGRAM)
sem_t is_unready;

static double (*dot)(void);

static void* call_when_unready(void* unused) {
  sem_wait(&is_unready);
  printf("%g\n", dot());
  return unused;
}

int main(int count, char** words) {
  const char *action = words[count - 3], *module = words[count - 2], *blas = words[count - 1];
  sem_init(&is_unready, 0, 0);
  void* closing = strcmp(action, "close") == 0 ? dlopen(blas, RTLD_NOW | RTLD_GLOBAL) : NULL;
  if (closing != NULL) sem_wait(&is_unready);
  dot = (double (*)(void))dlsym(dlopen(module, RTLD_NOW), "dot");

  pthread_t thread;
  pthread_create(&thread, NULL, call_when_unready, NULL);
  if (closing != NULL) dlclose(closing);
  if (strcmp(action, "open") == 0) dlopen(blas, RTLD_NOW);
  if (strcmp(action, "call") == 0) dot();
  pthread_join(thread, NULL);
  fflush(stdout);
  _exit(0);
}
#elif defined(MODULE)
double ddot_();

double dot(void) {
  static const int one = 1, two = 2;
  static const double x[] = {3, 4};
  return ddot_(&two, x, &one, x, &one);
}

#ifdef EARLY
#include <omp.h>

__attribute__((constructor)) static void call_from_a_worker(void) {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) printf("%g\n", dot());
}
#endif
#else
extern sem_t is_unready;

static _Atomic int is_ready;

static void linger(void) {
  is_ready = 0;
  sem_post(&is_unready);
  usleep(500000); /* longer than a first call waits for the loader if it has a way around it */
}

__attribute__((constructor)) static void start(void) {
  linger();
  is_ready = 1;
}

__attribute__((destructor)) static void stop(void) { linger(); }

void sgemm_(void) { abort(); }
void dgemm_(void) { abort(); }
void cgemm_(void) { abort(); }
void zgemm_(void) { abort(); }
int idamax_(const int* n) { return *n > 0; }

double ddot_(const int* n, const double* x, const int* incx, const double* y, const int* incy) {
  if (!is_ready) abort();
  double sum = 0;
  for (int i = 0; i < *n; ++i) sum += x[i * *incx] * y[i * *incy];
  return sum;
}
#endif
