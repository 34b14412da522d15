// Times and checks ScaLAPACK's C = A B on one row of MPI ranks. It knows nothing of ferryblas.
//   mpirun -n RANKS bench_pdgemm N BLOCK
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <vector>

#include "core/text.h"

// ScaLAPACK has no header.
extern "C" {
void Cblacs_pinfo(int* rank, int* ranks);
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_barrier(int context, const char* scope);
void Cblacs_exit(int keep_mpi);
void Cdgsum2d(int context, const char* scope, const char* topology, int m, int n, double* a,
              int lda, int to_row, int to_column);
void pdgemm_(const char* trans_a, const char* trans_b, const int* m, const int* n, const int* k,
             const double* alpha, const double* a, const int* ia, const int* ja, const int* desc_a,
             const double* b, const int* ib, const int* jb, const int* desc_b, const double* beta,
             double* c, const int* ic, const int* jc, const int* desc_c);
}

namespace {

int block = 0;

// An element of A (0) or B (1), in [1, 2), that any rank can compute from its position.
double element(std::uint64_t matrix, std::uint64_t row, std::uint64_t column) {
  std::uint64_t bits = (matrix << 62 | row << 31 | column) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
  return 1 + std::ldexp(static_cast<double>(bits >> 12), -52);
}

std::vector<double> local_part(int matrix, int n, const std::vector<int>& columns) {
  std::vector<double> part;
  part.reserve(columns.size() * n);
  for (const int column : columns) {
    for (int row = 0; row < n; ++row) part.push_back(element(matrix, row, column));
  }
  return part;
}

// Checks one element of each local column, in rows that spread over the whole matrix.
double count_wrong(const std::vector<double>& c, int n, const std::vector<int>& columns) {
  double wrong = 0;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const std::size_t row = j * 7919 % n;
    double expected = 0;
    for (int k = 0; k < n; ++k) expected += element(0, row, k) * element(1, k, columns[j]);
    const double error = std::abs(c[j * n + row] / expected - 1);
    if (!(error <= n * std::numeric_limits<double>::epsilon())) ++wrong;
  }
  return wrong;
}

}  // namespace

// The PBLAS hand the BLAS panels of this width. Their own answer, 32, is too thin to ferry.
extern "C" __attribute__((visibility("default"))) int pilaenv_(const int*, const char*) {
  return block;
}

int main(int argc, char** argv) {
  const auto argument = [&](int i) { return ferryblas::parse_number<int>(argv[i]).value_or(0); };
  if (argc != 3 || argument(1) < 1 || argument(2) < 1) {
    std::fprintf(stderr, "usage: mpirun -n RANKS %s N BLOCK\n", argv[0]);
    return 2;
  }
  const int n = argument(1);
  block = argument(2);

  int rank = 0, ranks = 0, grid = 0;
  Cblacs_pinfo(&rank, &ranks);
  Cblacs_get(-1, 0, &grid);
  Cblacs_gridinit(&grid, "Row", 1, ranks);
  std::vector<int> columns;
  for (int column = 0; column < n; ++column) {
    if (column / block % ranks == rank) columns.push_back(column);
  }
  const std::vector<double> a = local_part(0, n, columns), b = local_part(1, n, columns);
  std::vector<double> c(a.size());

  const std::array layout{1, grid, n, n, block, block, 0, 0, n};
  const int first = 1;
  const double alpha = 1, beta = 0;
  std::array<double, 4> seconds{};
  for (double& elapsed : seconds) {
    Cblacs_barrier(grid, "All");
    const auto start = std::chrono::steady_clock::now();
    pdgemm_("N", "N", &n, &n, &n, &alpha, a.data(), &first, &first, layout.data(), b.data(), &first,
            &first, layout.data(), &beta, c.data(), &first, &first, layout.data());
    Cblacs_barrier(grid, "All");
    elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  double wrong = count_wrong(c, n, columns);
  Cdgsum2d(grid, "All", " ", 1, 1, &wrong, 1, -1, -1);
  std::sort(seconds.begin() + 1, seconds.end());
  if (rank == 0) {
    std::printf("first call %7.3f s, median of the next three %7.3f s, %7.0f GFLOP/s, %s\n",
                seconds[0], seconds[2], 2e-9 * n * n * n / seconds[2],
                wrong == 0 ? "checked" : "WRONG");
  }
  Cblacs_exit(0);
  return wrong == 0 ? 0 : 1;
}
