// Products and solves on arbitrary views.
#include <optional>
#include <tuple>

#include "fallback/compute.h"
#include "host/fortran.h"

namespace ferryblas::fallback {
namespace {

constexpr Index block_rows = 128;  // and depth
constexpr Index block_cols = 1024;
constexpr Index diagonal_block = 32;

template <class T>
bool stores_all(const Matrix<T>& m) {
  return m.stores(m.rows - 1, 0) && m.stores(0, m.cols - 1);
}

// A view in the terms of gemm's arguments.
struct Operand {
  char trans;
  Index leading;
};

template <class T>
std::optional<Operand> layout_for_gemm(const Matrix<T>& m) {
  if (m.row_growth != 0 || m.col_growth != 0 || m.structure == Structure::hermitian) return {};
  const Index down = m.cols == 1 ? m.rows : m.col_stride;
  const Index across = m.rows == 1 ? m.cols : m.row_stride;
  // The host's integers may be narrower than the caller's.
  if (std::max({m.rows, m.cols, down, across}) > std::numeric_limits<std::int32_t>::max())
    return {};
  if ((m.row_stride == 1 || m.rows == 1) && down >= m.rows && !m.conjugated) return {{'N', down}};
  if ((m.col_stride == 1 || m.cols == 1) && across >= m.cols) {
    return {{m.conjugated ? 'C' : 'T', across}};
  }
  return {};
}

template <class T>
bool suits_gemm(const Matrix<T>& m) {
  return stores_all(m) && layout_for_gemm(m);
}

// All three views suit gemm, and c lies by columns.
template <class T>
void gemm(const host::Library& library, const Product<T>& p) {
  const Operand a = layout_for_gemm(p.a).value();
  const Operand b = layout_for_gemm(p.b).value();
  host::call_fortran(library.gemm[static_cast<int>(type_of<T>)], a.trans, b.trans, p.c.rows,
                     p.c.cols, p.a.cols, p.alpha, p.a.data, a.leading, p.b.data, b.leading, p.beta,
                     p.c.data, layout_for_gemm(p.c).value().leading);
}

template <class T>
Matrix<T> zeros(Index rows, Index cols, std::vector<T>& storage) {
  storage.assign(rows * cols, T{});
  return {storage.data(), rows, cols, 1, rows};
}

template <class T>
Matrix<T> dense_copy(const Matrix<const T>& m, std::vector<T>& storage) {
  const Matrix<T> copy = zeros(m.rows, m.cols, storage);
  for (Index j = 0; j < m.cols; ++j) {
    for (Index i = 0; i < m.rows; ++i) storage[i + j * m.rows] = m(i, j);
  }
  return copy;
}

// Calls visit(element, i, j) on all that c stores, in the order of memory.
template <class T, class Visit>
void for_each_stored(const Matrix<T>& c, Visit visit) {
  const bool by_columns = c.is_column_major();
  const Matrix<T> m = by_columns ? c : c.transposed();
  for (Index j = 0; j < m.cols; ++j) {
    const Range is = m.stored_rows({j, j + 1});
    for (Index i = is.begin; i < is.end; ++i) {
      visit(*m.address(i, j), by_columns ? i : j, by_columns ? j : i);
    }
  }
}

template <class T>
T times_beta(T beta, const T& element, bool hermitian, bool on_diagonal) {
  if (beta == T{0}) return {};
  if (hermitian) return std::real(beta) * (on_diagonal ? T{std::real(element)} : element);
  return beta == T{1} ? element : times(beta, element);
}

// c = sum + beta c
template <class T>
void merge(const Matrix<T>& sum, T beta, const Matrix<T>& c) {
  const bool hermitian = c.structure == Structure::hermitian;
  for_each_stored(c, [&](T& element, Index i, Index j) {
    const bool on_diagonal = j - i == c.diagonal;
    element = sum.data[i + j * sum.rows] + times_beta(beta, element, hermitian, on_diagonal);
    if (hermitian && on_diagonal) element = std::real(element);
  });
}

// A small call must not allocate. Not inlined, so that the array is not on the stack beneath the
// host's large products, which need much of it.
template <class T>
[[gnu::noinline]] void multiply_diagonal_block(const host::Library& library, const Product<T>& p) {
  alignas(T) std::array<std::byte, sizeof(T) * diagonal_block * diagonal_block> storage;
  const Matrix<T> sum{reinterpret_cast<T*>(storage.data()), p.c.rows, p.c.cols, 1, p.c.rows};
  gemm<T>(library, {p.alpha, p.a, p.b, T{0}, sum});
  merge(sum, p.beta, p.c);
}

// Halves a triangular c until gemm can write a block directly, or the block is small.
template <class T>
void multiply_in_place(const host::Library& library, const Product<T>& whole) {
  const Range rows = whole.c.stored_rows(whole.c.all_cols());
  const Range cols = whole.c.stored_cols(whole.c.all_rows());
  if (rows.empty() || cols.empty()) return;
  const Product<T> p = whole.block(rows, cols);
  const Index m = p.c.rows;
  const Index n = p.c.cols;
  if (stores_all(p.c)) {
    gemm(library, p);
  } else if (std::max(m, n) <= diagonal_block) {
    multiply_diagonal_block(library, p);
  } else if (m > n) {
    multiply_in_place(library, p.block({0, m / 2}, {0, n}));
    multiply_in_place(library, p.block({m / 2, m}, {0, n}));
  } else {
    multiply_in_place(library, p.block({0, m}, {0, n / 2}));
    multiply_in_place(library, p.block({0, m}, {n / 2, n}));
  }
}

// The host's syrk or herk, which is quicker than gemm on small blocks. False if the product is not
// a whole triangle of a times its own transpose.
template <class T>
bool update_rank(const host::Library& library, const Product<T>& p) {
  const bool hermitian = is_complex<T> && p.c.structure == Structure::hermitian;
  const Matrix<const T> mirror = p.a.transposed().conjugated_if(hermitian);
  const auto layout = [](const Matrix<const T>& m) {
    return std::tuple(m.data, m.rows, m.cols, m.row_stride, m.col_stride, m.conjugated);
  };
  const bool is_triangle = p.c.band == lower_triangle || p.c.band == upper_triangle;
  const Operand a = layout_for_gemm(p.a).value();
  if (!is_triangle || p.c.diagonal != 0 || p.c.rows < block_rows ||
      (hermitian && std::imag(p.alpha) != 0) || layout(p.b) != layout(mirror) ||
      a.trans == (hermitian ? 'T' : 'C')) {
    return false;
  }
  const std::string name = letter(type_of<T>) + std::string(hermitian ? "herk" : "syrk");
  void* routine = library.fortran(name.c_str());
  if (routine == nullptr) return false;
  // herk reads the real parts of alpha and beta, which come first.
  host::call_fortran(routine, p.c.is_lower() ? 'L' : 'U', a.trans, p.c.rows, p.a.cols, p.alpha,
                     p.a.data, a.leading, p.beta, p.c.data, p.c.col_stride);
  return true;
}

// A view whose band covers the elements of `a` that are factors, stored or not.
template <class T>
Matrix<T> factors_of(Matrix<T> a) {
  const Index widest = std::max(a.band.below, a.band.above);
  if (a.is_mirrored()) a.band = {widest, widest};
  return a.with_diagonal();
}

// sum += alpha a b for dense a and b, leaving out what lies outside the band of `factors`.
template <class T>
void multiply_within_band(T alpha, const Matrix<const T>& factors, const Matrix<T>& a,
                          const Matrix<const T>& b, const Matrix<T>& sum) {
  for (Index j = 0; j < sum.cols; ++j) {
    T* to = sum.address(0, j);
    for (Index l = 0; l < a.cols; ++l) {
      const T factor = times(alpha, b(l, j));
      const T* from = a.address(0, l);
      const Range is = factors.stored_rows({l, l + 1});
      for (Index i = is.begin; i < is.end; ++i) to[i] += times(from[i], factor);
    }
  }
}

// From the top row down. A block of c is written only when all of it is known.
template <class T>
void multiply_by_copies(const host::Library& library, const Product<T>& whole) {
  std::vector<T> a_storage;
  std::vector<T> b_storage;
  std::vector<T> sum_storage;
  for_each_piece(whole.c.all_rows(), block_rows, [&](Range rows) {
    for_each_piece(whole.c.stored_cols(rows), block_cols, [&](Range cols) {
      const Product<T> p = whole.block(rows, cols);
      const Matrix<T> sum = zeros(p.c.rows, p.c.cols, sum_storage);
      for_each_piece(factors_of(p.a).stored_cols(p.a.all_rows()), block_rows, [&](Range depth) {
        Matrix<const T> a = p.a.col_block(depth);
        Matrix<const T> b = p.b.row_block(depth);
        if (const auto factors = factors_of(a); !stores_all(factors)) {
          return multiply_within_band(p.alpha, factors, dense_copy(a, a_storage), b, sum);
        }
        if (!suits_gemm(a)) a = dense_copy(a, a_storage);
        if (!suits_gemm(b)) b = dense_copy(b, b_storage);
        gemm<T>(library, {p.alpha, a, b, T{1}, sum});
      });
      merge(sum, p.beta, p.c);
    });
  });
}

template <class T>
void multiply(const host::Library& library, Product<T> p) {
  if (p.c.empty()) return;
  if (p.a.cols == 0 || p.alpha == T{0}) return scale(p.beta, p.c);
  if (!p.b.is_dense()) p = p.transposed();
  if (p.c.data == p.b.data) {
    if (p.a.band.below > 0) p = {p.alpha, p.a.reversed(), p.b.reversed(), p.beta, p.c.reversed()};
    return multiply_by_copies(library, p);
  }
  for (const Product<T>& view : {p, p.transposed()}) {
    const auto c = layout_for_gemm(view.c);
    const bool c_suits = c && c->trans == 'N' && !is_too_far_apart<T>(c->leading);
    if (c_suits && suits_gemm(view.a) && suits_gemm(view.b)) {
      if (!update_rank(library, view)) multiply_in_place(library, view);
      return;
    }
  }
  multiply_by_copies(library, p);
}

// For a small lower triangular a.
template <class T>
void substitute(const Matrix<const T>& a, const Matrix<T>& b) {
  std::vector<T> triangle;
  std::vector<T> x;
  dense_copy(a, triangle);
  const Index n = a.rows;
  for (Index j = 0; j < b.cols; ++j) {
    dense_copy<T>(b.col_block({j, j + 1}), x);
    for (Index l = 0; l < n; ++l) {
      const T solved = a.structure == Structure::unit ? x[l] : x[l] / triangle[l + l * n];
      *b.address(l, j) = solved;
      for (Index i = l + 1; i < n; ++i) x[i] -= times(triangle[i + l * n], solved);
    }
  }
}

}  // namespace

template <class T>
void scale(T beta, const Matrix<T>& c) {
  if (beta == T{1}) return;
  const bool hermitian = c.structure == Structure::hermitian;
  for_each_stored(c, [&](T& element, Index i, Index j) {
    element = times_beta(beta, element, hermitian, j - i == c.diagonal);
  });
}

template <class T>
void compute(const host::Library& library, const Product<T>& p) {
  multiply<T>(library, {p.alpha, p.a, p.b, p.beta, p.c});
  if (p.has_second_term()) multiply<T>(library, {p.alpha2, p.a2, p.b2, T{1}, p.c});
}

template <class T>
void compute(const host::Library& library, const Solve<T>& solve) {
  if (solve.b.empty()) return;
  const bool lower = solve.a.is_lower();
  const Matrix<const T> a = lower ? solve.a : solve.a.reversed();
  const Matrix<T> b = lower ? solve.b : solve.b.reversed();
  scale(solve.alpha, b);
  for_each_piece(a.all_rows(), block_rows, [&](Range rows) {
    const Range solved{0, rows.begin};
    multiply<T>(library,
                {T{-1}, a.block(rows, solved), b.row_block(solved), T{1}, b.row_block(rows)});
    substitute(a.block(rows, rows), b.row_block(rows));
  });
}

#define INSTANTIATE(T)                                            \
  template void scale(T, const Matrix<T>&);                       \
  template void compute(const host::Library&, const Product<T>&); \
  template void compute(const host::Library&, const Solve<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::fallback
