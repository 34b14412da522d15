// Our own arithmetic on the host, for what the host BLAS lacks or answers differently from Netlib,
// and for what a failed device call left undone. It takes any view, and leans on the host's gemm.
#pragma once

#include "core/batch.h"
#include "host/library.h"

namespace ferryblas::fallback {

// Holds the square of any double, so nothing needs scaling against overflow.
using Wide = long double;
static_assert(std::numeric_limits<Wide>::max_exponent >=
              4 * std::numeric_limits<double>::max_exponent);

// OpenBLAS's sgemm for small matrices reaches 16 columns of its output with 32-bit offsets.
template <class T>
constexpr bool is_too_far_apart(Index ldc) {
  return type_of<T> == Type::s && ldc >= 1 << 27;
}

// OpenBLAS's SSE kernel for a lower triangle pads the last two or three rows of these orders with
// whatever an earlier call left in its buffer, times zero. That may be NaN.
constexpr bool meets_flaw_in_ssymv(Index n) { return n % 4 >= 2; }
void avoid_flawed_ssymv(const host::Library& library, const Product<float>& product);

template <class T>
void compute(const host::Library& library, const Product<T>& product);
template <class T>
void compute(const host::Library& library, const Solve<T>& solve);
template <class T>
void compute(const host::Library& library, const Elementwise<T>& update);
template <class T>
Reduced compute(const host::Library& library, const Reduction<T>& reduction);
template <class T>
void compute(const host::Library& library, const Batch<T>& batch) {
  batch.for_each([&](const Product<T>& product) { compute(library, product); });
}

// c = beta c on the elements that c stores, by the rules of Product.
template <class T>
void scale(T beta, const Matrix<T>& c);

}  // namespace ferryblas::fallback
