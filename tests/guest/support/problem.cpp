#include "support/problem.h"

#include "cblas.h"
#include "support/scenario.h"

namespace guest {
namespace {

Numbers whole_numbers(int count, int seed) {
  Numbers numbers(count);
  auto state = static_cast<std::uint64_t>(seed);
  for (double& number : numbers) {
    state = state * 6364136223846793005 + 1442695040888963407;
    number = static_cast<double>((state >> 33) % 9) - 4;
  }
  return numbers;
}

// alpha a b + beta c, by columns. With `is_unit_lower`, a is read as such a triangle.
Numbers product(double alpha, const Numbers& a, const Numbers& b, double beta, Numbers c,
                std::size_t m, bool is_unit_lower = false) {
  const std::size_t k = a.size() / m;
  for (double& element : c) element *= beta;
  for (std::size_t j = 0; j < c.size() / m; ++j) {
    for (std::size_t l = 0; l < k; ++l) {
      const double factor = alpha * b[l + j * k];
      const double* from = &a[l * m];
      double* to = &c[j * m];
      if (is_unit_lower) to[l] += factor;
      for (std::size_t i = is_unit_lower ? l + 1 : 0; i < m; ++i) to[i] += factor * from[i];
    }
  }
  return c;
}

}  // namespace

bool Problem::is_solved() const {
  Numbers output = start;
  call(output.data());
  return output == answer;
}

Problem gemm(int m, int n, int k, int seed) {
  const Numbers a = whole_numbers(m * k, 3 * seed);
  const Numbers b = whole_numbers(k * n, 3 * seed + 1);
  const Numbers c = whole_numbers(m * n, 3 * seed + 2);
  return {"dgemm", c, product(2, a, b, 3, c, m), [=](double* output) {
            cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 2, a.data(), m,
                        b.data(), k, 3, output, m);
          }};
}

// The products share their a, so together they are one wide product.
Problem gemm_batch(int n, int count, int seed) {
  const Numbers a = whole_numbers(n * n, 3 * seed);
  const Numbers b = whole_numbers(n * n * count, 3 * seed + 1);
  const Numbers c = whole_numbers(n * n * count, 3 * seed + 2);
  return {"dgemm_batch_strided", c, product(2, a, b, 3, c, n), [=](double* output) {
            cblas_dgemm_batch_strided(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 2,
                                      a.data(), n, 0, b.data(), n, n * n, 3, output, n, n * n,
                                      count);
          }};
}

Problem trmm(int m, int n, int seed) {
  const Numbers a = whole_numbers(m * m, 2 * seed);
  const Numbers b = whole_numbers(m * n, 2 * seed + 1);
  return {"dtrmm", b, product(2, a, b, 0, b, m, true), [=](double* output) {
            cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, m, n, 2,
                        a.data(), m, output, m);
          }};
}

Problem trsm(int m, int n, int seed) {
  const Numbers a = whole_numbers(m * m, 2 * seed);
  const Numbers x = whole_numbers(m * n, 2 * seed + 1);
  return {"dtrsm", product(0.5, a, x, 0, x, m, true), x, [=](double* output) {
            cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, m, n, 2,
                        a.data(), m, output, m);
          }};
}

Problem gemv(int m, int n, int seed) {
  const Numbers a = whole_numbers(m * n, 3 * seed);
  const Numbers x = whole_numbers(n, 3 * seed + 1);
  const Numbers y = whole_numbers(m, 3 * seed + 2);
  return {"dgemv", y, product(2, a, x, 3, y, m), [=](double* output) {
            cblas_dgemv(CblasColMajor, CblasNoTrans, m, n, 2, a.data(), m, x.data(), 1, 3, output,
                        1);
          }};
}

Problem tbsv(int n, int seed) {
  const Numbers band = whole_numbers(2 * n, 2 * seed);
  const Numbers x = whole_numbers(n, 2 * seed + 1);
  Numbers b = x;
  for (int i = 1; i < n; ++i) b[i] += band[2 * i - 1] * x[i - 1];
  return {"dtbsv", b, x, [=](double* output) {
            cblas_dtbsv(CblasColMajor, CblasLower, CblasNoTrans, CblasUnit, n, 1, band.data(), 2,
                        output, 1);
          }};
}

Problem axpy(int n, int seed) {
  const Numbers x = whole_numbers(n, 2 * seed);
  const Numbers y = whole_numbers(n, 2 * seed + 1);
  return {"daxpy", y, product(1, x, {2}, 1, y, n),
          [=](double* output) { cblas_daxpy(n, 2, x.data(), 1, output, 1); }};
}

Problem dot(int n, int seed) {
  const Numbers x = whole_numbers(n, 2 * seed);
  const Numbers y = whole_numbers(n, 2 * seed + 1);
  return {"ddot", {0.5}, product(1, x, y, 0, {0}, 1), [=](double* output) {
            *output = cblas_ddot(n, x.data(), 1, y.data(), 1);
          }};
}

std::vector<Problem> assortment(int size, int seed) {
  return {gemm(size, size + 1, size + 2, seed), trsm(size, size + 1, seed),
          gemv(2 * size, 2 * size + 1, seed), axpy(2 * size * size, seed),
          dot(2 * size * size, seed)};
}

bool is_solved_by_kernels(const Problem& problem) {
  ferryblas_reset_counts();
  return problem.is_solved() && ferryblas_kernel_launches() > 0 &&
         calls_on(FERRYBLAS_ROUTE_HOST) == 0;
}

bool is_solved_by_host(const Problem& problem) {
  ferryblas_reset_counts();
  return problem.is_solved() && ferryblas_kernel_launches() == 0 &&
         calls_on(FERRYBLAS_ROUTE_HOST) == 1;
}

void set(const char* setting, const char* value) { EXPECT(ferryblas_set(setting, value) == 0); }

}  // namespace guest
