/* Makes the calls that its arguments name, by the conventions that marked_blas.c's macros choose.
 * MKL's default interface returns a complex value as f2c does, but a float as a float. */
#include <complex.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef WIDE
typedef int64_t Int;
#else
typedef int32_t Int;
#endif

#ifdef F2C
double sdot_();
#else
float sdot_();
#endif

#if defined(F2C) || defined(MKL)
void zdotc_();
#define ZDOTC(value, ...) zdotc_(&value, __VA_ARGS__)
#else
double complex zdotc_();
#define ZDOTC(value, ...) value = zdotc_(__VA_ARGS__)
#endif

double ddot_();
void cblas_dgemm(int, int, int, Int, Int, Int, double, const double*, Int, const double*, Int,
                 double, double*, Int);
__attribute__((weak)) void cblas_dgemm_batch_strided(int, int, int, Int, Int, Int, double,
                                                     const double*, Int, Int, const double*, Int,
                                                     Int, double, double*, Int, Int, Int);

static void make(const char* call) {
  const Int one = 1;
  const Int two = 2;
  double c = 7;
  if (strcmp(call, "zdotc") == 0) {
    const double complex x[] = {1 + I, 2};
    const double complex y[] = {3, 4 * I};
    double complex value = 0;
    ZDOTC(value, &two, x, &one, y, &one);
    printf("%g%+gi\n", creal(value), cimag(value));
  } else if (strcmp(call, "sdot") == 0) {
    const float x = 3;
    printf("%g\n", sdot_(&one, &x, &one, &x, &one));
  } else if (strcmp(call, "ddot") == 0) {
    const int64_t two_or_negative = 2 - (1LL << 32);
    const double x[] = {1, 2};
    printf("%g ", ddot_(&two_or_negative, x, &one, x, &one));
    printf("%g\n", ddot_(&two, x, &one, x, &one));
  } else if (strcmp(call, "bad") == 0) {
    cblas_dgemm(101, 111, 112, -1, 1, 1, 2, &c, 1, &c, 1, 2, &c, 1);
    printf("c is %g\n", c);
  } else {
    cblas_dgemm_batch_strided(7, 111, 111, 1, 1, 1, 2, &c, 1, 1, &c, 1, 1, 2, &c, 1, 1, 1);
    printf("c is %g\n", c);
  }
}

int main(int count, char** words) {
  for (int i = 1; i < count; ++i) make(words[i]);
  return 0;
}
