// The host of last resort.
#include "host/library.h"

namespace ferryblas::host {
namespace {

// Fortran's gemm, as call_fortran calls it.
template <class T>
void gemm_by_loops(const char& transa, const char& transb, const Index& m, const Index& n,
                   const Index& k, const T& alpha, const T* a, const Index& lda, const T* b,
                   const Index& ldb, const T& beta, T* c, const Index& ldc) {
  const auto element = [](char trans, const T* x, Index ld, Index i, Index j) {
    if (trans == 'N') return x[i + j * ld];
    return trans == 'C' ? conjugate(x[j + i * ld]) : x[j + i * ld];
  };
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) {
      T sum{};
      for (Index l = 0; l < k; ++l) {
        sum += times(element(transa, a, lda, i, l), element(transb, b, ldb, l, j));
      }
      T& result = c[i + j * ldc];
      result = times(alpha, sum) + (beta == T{0} ? T{} : times(beta, result));
    }
  }
}

}  // namespace

const Library& plain_loops() {
  static const Library* const library = [] {
    auto* made = new Library;
    made->kind = "plain loops";
    made->gemm = {reinterpret_cast<void*>(gemm_by_loops<float>),
                  reinterpret_cast<void*>(gemm_by_loops<double>),
                  reinterpret_cast<void*>(gemm_by_loops<Complex64>),
                  reinterpret_cast<void*>(gemm_by_loops<Complex128>)};
    return made;
  }();
  return *library;
}

}  // namespace ferryblas::host
