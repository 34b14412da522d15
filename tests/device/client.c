/* client CALL...: makes each call, and prints its answer and the device that gave it, or "host". */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "cblas.h"
#include "ferryblas.h"

void sgesv_(int* n, int* nrhs, float* a, int* lda, int* pivots, float* b, int* ldb, int* info);

static double product_of_ones(void) {
  enum { n = 256 };
  static double a[n * n], c[n * n];
  for (int i = 0; i < n * n; ++i) a[i] = 1;
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, a, n, 0, c, n);
  return c[n * n - 1];
}

static double answer(const char* call) {
  const float tiny = 0x1p-140F;
  const float s[] = {1, 2, 3}, subnormal[] = {3 * tiny, 4 * tiny};
  const double d[] = {1, 2, 3};
  float x = 12 * tiny;
  if (strcmp(call, "sdot") == 0) return cblas_sdot(3, s, 1, s, 1);
  if (strcmp(call, "ddot") == 0) return cblas_ddot(3, d, 1, d, 1);
  if (strcmp(call, "dsdot") == 0) return cblas_dsdot(3, s, 1, s, 1);
  if (strcmp(call, "open") == 0) return ferryblas_open_device("d");
  if (strcmp(call, "dgemm") == 0) return product_of_ones();
  if (strcmp(call, "sgesv") == 0) {
    int one = 1, pivot = 0, info = 0;
    float a = subnormal[0];
    sgesv_(&one, &one, &a, &one, &pivot, &x, &one, &info);
    return x;
  }
  if (strcmp(call, "snrm2") == 0) return cblas_snrm2(2, subnormal, 1) / tiny;
  if (strcmp(call, "isamax") == 0) return (double)cblas_isamax(2, subnormal, 1);
  cblas_strsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, 1, subnormal, 1, &x, 1);
  return x;
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    ferryblas_reset_counts();
    const double value = answer(argv[i]);
    const int on_device = ferryblas_count(NULL, FERRYBLAS_ROUTE_DEVICE).calls > 0;
    printf("%g on %s\n", value, on_device ? ferryblas_device_name() : "host");
  }
  pthread_exit(NULL); /* after which no driver's thread may keep the process alive */
}
