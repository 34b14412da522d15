// What a call that stays on the host costs beyond OpenBLAS's own time.
#include <array>
#include <numeric>

#include "pair.h"

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
                       const double*, const int*, const double*, const int*, const double*, double*,
                       const int*);

extern "C" void dpotrf_(const char*, const int*, double*, const int*, int*);
extern "C" void dgesv_(const int*, const int*, double*, const int*, int*, double*, const int*,
                       int*);

namespace routing {
namespace {

using Numbers = std::array<double, 16>;

// bind(blas) gives a callable that reads its first argument and writes its second.
template <class Bind>
void compare(const char* name, const Blas& ours, Bind bind) {
  const std::array calls{bind(Blas{}), bind(ours)};
  Numbers in{};
  std::iota(in.begin(), in.end(), 1);
  std::array<Numbers, 2> out{};
  std::array<std::vector<double>, 2> times;
  for (int round = 0; round < 201; ++round) {
    for (const int i : {0, 1}) {
      times[i].push_back(1e9 * seconds_each(5000, [&] { calls[i](in.data(), out[i].data()); }));
    }
  }
  if (out[0] != out[1] || out[0][0] == 0) fail(std::string(name) + " gave a wrong result");
  std::printf("%-24s %9.1f %9.1f %9.1f\n", name, median(times[0]), median(times[1]),
              median(times[1]) - median(times[0]));
}

void run() {
  const Blas ours = load_ferryblas();
  print_host();
  std::printf("%-24s %9s %9s %9s\n", "median ns a call", "OpenBLAS", "ferryblas", "more");
  compare("cblas_ddot 8", ours, [](const Blas& blas) {
    return [dot = FUNCTION(blas, cblas_ddot)](const double* x, double* y) {
      *y = dot(8, x, 1, x + 8, 1);
    };
  });
  compare("cblas_idamax 8", ours, [](const Blas& blas) {
    return [amax = FUNCTION(blas, cblas_idamax)](const double* x, double* y) {
      *y = static_cast<double>(amax(8, x, 1));
    };
  });
  compare("cblas_zdotc_sub 4", ours, [](const Blas& blas) {
    return [dot = FUNCTION(blas, cblas_zdotc_sub)](const double* x, double* y) {
      dot(4, x, 1, x + 8, 1, y);
    };
  });
  compare("cblas_daxpy 8", ours, [](const Blas& blas) {
    return [axpy = FUNCTION(blas, cblas_daxpy)](const double* x, double* y) {
      axpy(8, 2, x, 1, y, 1);
    };
  });
  compare("cblas_dsyrk 4", ours, [](const Blas& blas) {
    return [syrk = FUNCTION(blas, cblas_dsyrk)](const double* a, double* c) {
      syrk(CblasRowMajor, CblasUpper, CblasNoTrans, 4, 4, 1, a, 4, 0, c, 4);
    };
  });
  compare("cblas_dgemv 4", ours, [](const Blas& blas) {
    return [gemv = FUNCTION(blas, cblas_dgemv)](const double* a, double* y) {
      gemv(CblasRowMajor, CblasNoTrans, 4, 4, 1, a, 4, a, 1, 0, y, 1);
    };
  });
  compare("cblas_dgemm 4", ours, [](const Blas& blas) {
    return [gemm = FUNCTION(blas, cblas_dgemm)](const double* a, double* c) {
      gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 4, 4, 4, 1, a, 4, a, 4, 0, c, 4);
    };
  });
  compare("dgemm_ 4", ours, [](const Blas& blas) {
    return [gemm = FUNCTION(blas, dgemm_)](const double* a, double* c) {
      const int n = 4;
      const double one = 1;
      const double zero = 0;
      gemm("N", "N", &n, &n, &n, &one, a, &n, a, &n, &zero, c, &n);
    };
  });
  compare("dpotrf_ 2", ours, [](const Blas& blas) {
    return [potrf = FUNCTION(blas, dpotrf_)](const double* a, double* factor) {
      const int n = 2;
      int info = 0;
      std::copy_n(a, n * n, factor);
      factor[3] += 1;
      potrf("L", &n, factor, &n, &info);
    };
  });
  compare("dgesv_ 2", ours, [](const Blas& blas) {
    return [gesv = FUNCTION(blas, dgesv_)](const double* a_and_b, double* lu_and_x) {
      const int n = 2;
      const int one = 1;
      std::array<int, n> pivots{};
      int info = 0;
      std::copy_n(a_and_b, n * n + n, lu_and_x);
      gesv(&n, &one, lu_and_x, &n, pivots.data(), lu_and_x + 4, &n, &info);
    };
  });
}

}  // namespace
}  // namespace routing

int main() { routing::run(); }
