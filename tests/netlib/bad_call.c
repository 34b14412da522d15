/* Gives dgemm a negative m, by the interface that its argument names. The macros choose which
 * handlers it brings. Built as a program, or as a module whose main is called by name. */
#include <cblas.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*);

static jmp_buf way_out;

#ifdef FORTRAN_HANDLER
void xerbla_(const char* routine, const int* position, size_t length) {
  printf("xerbla_ '%.*s' %d\n", (int)length, routine, *position);
#ifdef JUMPS
  longjmp(way_out, 1);
#endif
}
#endif

#ifdef CBLAS_HANDLER
void cblas_xerbla(int position, const char* routine, const char* format, ...) {
  (void)format;
  printf("cblas_xerbla '%s' %d\n", routine, position);
}
#endif

int main(int count, char** words) {
  const int bad = -1;
  const int one = 1;
  const double two = 2;
  static double c = 7;
  if (setjmp(way_out) != 0) {
    puts("jumped");
  } else if (strcmp(words[count - 1], "fortran") == 0) {
    dgemm_("N", "N", &bad, &one, &one, &two, &two, &one, &two, &one, &two, &c, &one);
  } else {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, bad, 1, 1, 2, &two, 1, &two, 1, 2, &c,
                1);
  }
  printf("c is %g, and the next call gives %g\n", c, cblas_ddot(1, &two, 1, &two, 1));
  return 0;
}
