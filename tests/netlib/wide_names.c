/* Calls the BLAS as the _64_ routines of LAPACK 3.12.1 do. */
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

void dgemm_64_(), dgemv_64_(), xerbla_64_();
int64_t idamax_64_(), lsame_64_();

int main(void) {
  const int64_t one = 1, two = 2, three = 3, four = 4;
  const double a[] = {1, 2, 3, 4}, unit = 1, zero = 0;

  /* A host with 32-bit integers would take this leading dimension for 2. */
  const int64_t far = (1LL << 32) + 2;
  double* row = mmap(NULL, (far + 1) * sizeof(double), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  row[0] = 3, row[far] = 6;

  for (int time = 0; time < 3; ++time) {
    double c[4], y[2];
    dgemm_64_("N", "N", &two, &two, &two, &unit, a, &two, a, &two, &zero, c, &two);
    dgemv_64_("T", &one, &two, &unit, row, &far, a, &one, &zero, y, &one);
    printf("%g %g %g %g, %ld, %ld %ld, %g %g\n", c[0], c[1], c[2], c[3], idamax_64_(&four, a, &one),
           lsame_64_("u", "U"), lsame_64_("u", "L"), y[0], y[1]);
  }
  xerbla_64_("DLAPACK", &three, (size_t)7);
  return 0;
}
