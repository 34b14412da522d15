// BLAS calls on small whole numbers, whose answers are exact on any route.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ferryblas.h"

namespace guest {

using Numbers = std::vector<double>;

struct Problem {
  std::string routine;
  Numbers start;  // of the output
  Numbers answer;
  std::function<void(double* output)> call;

  bool is_solved() const;
};

// Each seed gives other numbers. Whatever updates its output does so in a way that shows if any
// part is done twice.
Problem gemm(int m, int n, int k, int seed = 0);
Problem gemm_batch(int n, int count, int seed = 0);
Problem trmm(int m, int n, int seed = 0);
Problem trsm(int m, int n, int seed = 0);
Problem gemv(int m, int n, int seed = 0);
Problem tbsv(int n, int seed = 0);
Problem axpy(int n, int seed = 0);
Problem dot(int n, int seed = 0);

// One of each of those but the batch, trmm and tbsv.
std::vector<Problem> assortment(int size, int seed = 0);

inline std::uint64_t calls_on(ferryblas_route route) {
  return ferryblas_count(nullptr, route).calls;
}

// Whether the answer is right, and came that way. Not while other threads call.
bool is_solved_by_kernels(const Problem& problem);
bool is_solved_by_host(const Problem& problem);

void set(const char* setting, const char* value);

}  // namespace guest
