/* Four threads make small calls as fast as they can. */
double cblas_ddot(int n, const double* x, int incx, const double* y, int incy);

int main(void) {
  enum { calls = 2000000, length = 256 };
  static const double x[length] = {1};
  double sum = 0;
#pragma omp parallel for num_threads(4) reduction(+ : sum)
  for (int call = 0; call < calls; ++call) sum += cblas_ddot(length, x, 1, x, 1);
  return sum != calls;
}
