/* interrupted cancel|jump: leaves a loop of products again and again, and then checks one more. */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "cblas.h"
#include "ferryblas.h"

enum { n = 300, rounds = 10 };
static double a[n * n], c[n * n];
static atomic_int products;
static sigjmp_buf before_the_loop;

static void multiply(void) {
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, a, n, 0, c, n);
  ++products;
}

static void* multiply_until_cancelled(void* unused) {
  for (;;) {
    multiply();
    pthread_testcancel();
  }
  return unused;
}

/* The first round meets the opening of the device, and the others a product. */
static void cancel(int round) {
  pthread_t thread;
  const int before = products;
  pthread_create(&thread, NULL, multiply_until_cancelled, NULL);
  while (round > 0 && products == before) usleep(100);
  usleep(300 * round);
  pthread_cancel(thread);
  void* result = NULL;
  pthread_join(thread, &result);
  if (result != PTHREAD_CANCELED) abort();
}

static void on_alarm(int signal) {
  if (gettid() != getpid()) abort();
  siglongjmp(before_the_loop, signal);
}

static void jump(int round) {
  if (sigsetjmp(before_the_loop, 1) != 0) return;
  signal(SIGALRM, on_alarm);
  multiply();
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 500 + 300L * round}, NULL);
  for (;;) multiply();
}

int main(int argc, char** argv) {
  for (int i = 0; i < n * n; ++i) a[i] = 1;
  for (int round = 0; round < rounds; ++round) {
    strcmp(argv[argc - 1], "jump") == 0 ? jump(round) : cancel(round);
  }
  memset(c, 0, sizeof c);
  ferryblas_reset_counts();
  multiply();
  int wrong = 0;
  for (int i = 0; i < n * n; ++i) wrong += c[i] != n;
  printf("%d wrong, %s\n", wrong, ferryblas_kernel_launches() > 0 ? "by kernels" : "on the host");
}
