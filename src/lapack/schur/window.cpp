#include "lapack/schur/window.h"

#include <numeric>

#include "lapack/schur/plane.h"

namespace ferryblas::lapack {
namespace {

// The eigenvalue of [a b; c d] that is nearer to d.
Complex128 nearer_eigenvalue(Complex128 a, Complex128 b, Complex128 c, Complex128 d) {
  const double unit = abs1(a - d) + std::sqrt(abs1(b)) * std::sqrt(abs1(c));
  if (unit == 0) return d;
  const Complex128 half = (a - d) / (2 * unit), product = times(b, c / unit) / unit;
  Complex128 root = std::sqrt(times(half, half) + product);
  if (times(conjugate(half), root).real() < 0) root = -root;
  return d - unit * (product / (half + root));
}

Complex128 product(Complex128 x, double y) { return x * y; }
Complex128 product(Complex128 x, Complex128 y) { return times(x, y); }

// Two neighbouring blocks of a real Schur form, by columns.
struct BlockPair {
  Index upper, lower;
  std::array<double, 16> elements{};

  double& operator()(Index i, Index j) { return elements[i + 4 * j]; }

  // The x of t11 x - x t22 = t12, by columns, for elements of at most 1. It is found by elimination
  // with complete pivoting, and pivots that are too small are raised.
  std::array<double, 4> coupling() {
    const Index n = upper * lower;
    std::array<std::array<double, 5>, 4> m{};
    double least = 0x1p-450;
    for (Index p = 0; p < n; ++p) {
      const Index i = p % upper, j = p / upper;
      for (Index k = 0; k < upper; ++k) m[p][k + j * upper] += (*this)(i, k);
      for (Index l = 0; l < lower; ++l) m[p][i + l * upper] -= (*this)(upper + l, upper + j);
      for (Index q = 0; q < n; ++q) least = std::max(least, 0x1p-52 * std::abs(m[p][q]));
      m[p][4] = (*this)(i, upper + j);
    }
    std::array<Index, 4> unknown{0, 1, 2, 3};
    for (Index k = 0; k < n; ++k) {
      Index row = k, col = k;
      for (Index p = k; p < n; ++p) {
        for (Index q = k; q < n; ++q) {
          if (std::abs(m[p][unknown[q]]) > std::abs(m[row][unknown[col]])) row = p, col = q;
        }
      }
      std::swap(m[k], m[row]);
      std::swap(unknown[k], unknown[col]);
      double& pivot = m[k][unknown[k]];
      if (std::abs(pivot) < least) pivot = least;
      for (Index p = k + 1; p < n; ++p) {
        const double factor = m[p][unknown[k]] / pivot;
        for (Index q = 0; q < 5; ++q) m[p][q] -= factor * m[k][q];
      }
    }
    std::array<double, 4> x{};
    for (Index k = n; k-- > 0;) {
      const double known = std::inner_product(x.begin(), x.end(), m[k].begin(), 0.0);
      x[unknown[k]] = (m[k][4] - known) / m[k][unknown[k]];
    }
    return x;
  }
};

}  // namespace

template <class T>
Window<T>::Window(Index order, std::vector<T> elements, Precision precision)
    : order_(order), elements_(std::move(elements)), precision_(precision) {
  elements_.resize(2 * order * order);
  for (Index i = 0; i < order; ++i) u(i, i) = 1;
}

template <class T>
void Window<T>::transform(const auto& g, Index k, Index left, Index bottom) {
  const auto own = g;  // which no store can change
  const Index n = order_;
  T *const rows = &t(k, 0), *const columns = &t(0, k), *const basis = &u(0, k);
  for (Index j = left; j < n; ++j) own.left(rows + j * n);
  for (Index i = 0; i < bottom; ++i) own.right(columns + i, n);
  for (Index i = 0; i < n; ++i) own.right(basis + i, n);
}

template <class T>
bool Window<T>::triangularize() {
  const Index most_turns = 30 * std::max<Index>(order_, 10);
  for (Index end = order_, turn = 1; end > 0; ++turn) {
    const Range rows{last_split(*this, {0, end}, precision_), end};
    if (rows.begin > 0) t(rows.begin, rows.begin - 1) = 0;
    if (rows.size() > (is_complex<T> ? 1 : 2)) {
      if (turn > most_turns) return false;
      iterate(rows, turn);
    } else {
      if (rows.size() == 2) standardize(rows.begin);
      end = rows.begin;
      turn = 0;
    }
  }
  return true;
}

// Every tenth turn takes an arbitrary shift, from either end by turns, to break a cycle.
template <>
void Window<Complex128>::iterate(Range rows, Index turn) {
  const Index top = rows.begin, last = rows.end - 1;
  Complex128 shift =
      nearer_eigenvalue(t(last - 1, last - 1), t(last - 1, last), t(last, last - 1), t(last, last));
  if (turn % 10 == 0) shift = t(top, top) + 0.75 * std::abs(t(top + 1, top));
  if (turn % 20 == 0) shift = t(last, last) + 0.75 * std::abs(t(last, last - 1));

  using Turn = Rotation<Complex128>;
  for (Index k = top; k < last; ++k) {
    const Turn g =
        k == top ? Turn::of(t(k, k) - shift, t(k + 1, k)) : Turn::of(t(k, k - 1), t(k + 1, k - 1));
    transform(g, k, std::max(k - 1, top), std::min(k + 3, rows.end));
    if (k > top) t(k + 1, k - 1) = 0;
  }
}

// The shifts are a conjugate pair, or one real number twice.
template <>
void Window<double>::iterate(Range rows, Index turn) {
  const Index last = rows.end - 1;
  Complex128 shift =
      nearer_eigenvalue(t(last - 1, last - 1), t(last - 1, last), t(last, last - 1), t(last, last));
  if (turn % 10 == 0) {
    const bool is_from_top = turn % 20 != 0;
    const Index k = is_from_top ? rows.begin : last - 2, corner = is_from_top ? k : last;
    const double size = std::abs(t(k + 1, k)) + std::abs(t(k + 2, k + 1));
    shift = t(corner, corner) + size * Complex128(0.75, std::sqrt(0.4375));
  }

  // The bulge starts as low as it can without changing the column before it.
  Index top = last - 2;
  std::array<double, 3> x{};
  for (;; --top) {
    const double near = t(top, top) - shift.real(), next = t(top + 1, top + 1) - shift.real();
    const double unit = std::abs(near) + std::abs(shift.imag()) + std::abs(t(top + 1, top));
    const double below = t(top + 1, top) / unit;
    x = {below * t(top, top + 1) + near * (near / unit) + shift.imag() * (shift.imag() / unit),
         below * (near + next), below * t(top + 2, top + 1)};
    if (top == rows.begin) break;
    const double size = std::abs(x[0]) + std::abs(x[1]) + std::abs(x[2]);
    const double beside = abs1(t(top - 1, top - 1)) + abs1(t(top, top)) + abs1(t(top + 1, top + 1));
    const double fill = std::abs(t(top, top - 1)) * ((std::abs(x[1]) + std::abs(x[2])) / size);
    if (fill <= precision_.epsilon * (std::abs(x[0]) / size) * beside) break;
  }

  for (Index k = top; k < last; ++k) {
    const Index left = std::max(k - 1, rows.begin), end = std::min(k + 3, rows.end);
    if (k > top) std::copy_n(&t(k, left), end - k, x.begin());
    if (end - k == 3) {
      transform(RealReflector<3>(x), k, left, std::min(end + 1, rows.end));
    } else {
      transform(RealReflector<2>({x[0], x[1]}), k, left, end);
    }
    if (left < k) std::fill_n(&t(k + 1, left), end - k - 1, 0);
  }
}

// A real 2 x 2 block becomes a triangle, or gets equal diagonal elements and others of opposite
// signs. The rotations are those of LAPACK's lanv2, which decide the order of real eigenvalues.
template <class T>
void Window<T>::standardize(Index k) {
  if constexpr (!is_complex<T>) {
    double &a = t(k, k), &b = t(k, k + 1), &c = t(k + 1, k), &d = t(k + 1, k + 1);
    const auto is_standard = [&] { return c == 0 || (a == d && b != 0 && (b < 0) != (c < 0)); };
    const auto split = [&](double x, double y, double first, double second) {
      const double length = std::hypot(x, y), above = b - c;
      transform(Rotation<T>{x / length, y / length}, k, k, k + 2);
      a = first, b = above, c = 0, d = second;
    };
    if (is_standard()) return;
    if (b == 0) return split(0, 1, d, a);

    const double half = (a - d) / 2, unit = std::max({std::abs(half), std::abs(b), std::abs(c)});
    const auto [small, large] = std::abs(b) < std::abs(c) ? std::pair{b, c} : std::pair{c, b};
    const double discriminant = (half / unit) * (half / unit) + (large / unit) * (small / unit);
    if (discriminant >= 0x1p-50) {
      const double z = half + std::copysign(unit * std::sqrt(discriminant), half);
      return split(z, c, d + z, d - large / z * small);
    }

    const double factor = rescue((b + c) * (b + c) + half * half);
    const double sum = factor * (b + c), gap = factor * (a - d), length = std::hypot(sum, gap);
    const double cosine = std::sqrt((1 + std::abs(sum) / length) / 2);
    const double sine = -std::copysign(0.5, sum) * gap / (length * cosine);
    transform(Rotation<T>{cosine, sine}, k, k, k + 2);
    a = d = (a + d) / 2;
    if (is_standard()) return;
    const double x = std::sqrt(std::abs(b)), y = std::sqrt(std::abs(c));
    split(x, y, a + std::copysign(x * y, c), a - std::copysign(x * y, c));
  }
}

// Exchanges the blocks of these orders that start in row k, unless that would be unstable.
template <class T>
bool Window<T>::exchange(Index k, Index upper, Index lower) {
  const Index n = upper + lower;
  const T first = t(k, k), last = t(k + n - 1, k + n - 1);
  if (n == 2) {
    transform(Rotation<T>::of(t(k, k + 1), last - first), k, k, k + n);
  } else if constexpr (!is_complex<T>) {
    // Bai and Demmel's method: the columns of [-x; I] span the lower block's invariant subspace.
    BlockPair pair{upper, lower}, span{};
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < n; ++i) pair(i, j) = t(k + i, k + j);
    }
    double size = 0;
    for (const double x : pair.elements) size = std::max(size, std::abs(x));
    for (double& x : pair.elements) x /= size;
    const std::array x = pair.coupling();

    std::array<Rotation<T>, 4> rotations;
    const auto row_of = [&](Index r) { return upper - 1 - r % upper + r / upper; };
    for (Index j = 0; j < lower; ++j) {
      std::copy_n(&x[j * upper], upper, &span(0, j));
      span(upper + j, j) = -1;
    }
    for (Index r = 0; r < upper * lower; ++r) {
      const Index i = row_of(r);
      const auto& g = rotations[r] = Rotation<T>::of(span(i, r / upper), span(i + 1, r / upper));
      for (Index j = 0; j < n; ++j) g.left(&span(i, j)), g.left(&pair(i, j));
      for (Index j = 0; j < n; ++j) g.right(&pair(j, i), 4);
    }
    double error = 0;
    for (Index j = 0; j < lower; ++j) {
      for (Index i = lower; i < n; ++i) error = std::max(std::abs(pair(i, j)), error);
    }
    if (lower == 1) error = std::max(std::abs(pair(0, 0) - last / size), error);
    if (upper == 1) error = std::max(std::abs(pair(n - 1, n - 1) - first / size), error);
    if (!(error <= 10 * precision_.epsilon)) return false;
    for (Index r = 0; r < upper * lower; ++r) transform(rotations[r], k + row_of(r), k, k + n);
  }
  for (Index j = 0; j < lower; ++j) std::fill_n(&t(k + lower, k + j), upper, T{0});
  if (lower == 1) t(k, k) = last;
  if (upper == 1) t(k + lower, k + lower) = first;
  if (lower == 2) standardize(k);
  if (upper == 2) standardize(k + lower);
  return true;
}

template <class T>
Index Window<T>::move_up(Index from, Index to) {
  const Index size = block_from(from);
  while (from > to) {
    const Index above = block_before(from);
    if (!exchange(from - above, above, size)) break;
    from -= above;
    // Rounding has made the pair two real eigenvalues.
    if (block_from(from) != size) return move_up(from + 1, move_up(from, to) + 1) - 1;
  }
  return from;
}

template <class T>
double Window<T>::size_of_block(Index k) const {
  return abs1((*this)(k, k)) + (block_from(k) == 2 ? imaginary_part(*this, k) : 0);
}

// Moved to the bottom of the rows before `end`, the block in row k would have its left eigenvector
// among its Schur vectors. That takes far less work to find than the move does.
template <class T>
double Window<T>::least_share_at_bottom(Index k, Index end) {
  const Index height = block_from(k);
  const Complex128 value = eigenvalues_of(*this, {k, k + height}).front();
  std::vector<Complex128> w(end);
  w[k] = 1;
  if (height == 2) w[k + 1] = (value - t(k, k)) / t(k + 1, k);
  for (Index j = k + height; j < end; j += block_from(j)) {
    const Index last = j + block_from(j) - 1;
    Complex128 first_sum, last_sum;
    for (Index i = k; i < j; ++i) {
      first_sum += product(w[i], t(i, j));
      if (!is_complex<T>) last_sum += product(w[i], t(i, last));
    }
    const Complex128 first_gap = value - t(j, j), last_gap = value - t(last, last);
    if (last == j) {
      w[j] = first_sum / first_gap;
    } else {
      const Complex128 determinant = first_gap * last_gap - t(j, last) * t(last, j);
      w[j] = (first_sum * last_gap + last_sum * t(last, j)) / determinant;
      w[last] = (first_sum * t(j, last) + last_sum * first_gap) / determinant;
    }
  }
  Complex128 share;
  double squares = 0;
  for (Index i = k; i < end; ++i) {
    share += product(conjugate(w[i]), u(0, i));
    squares += std::norm(w[i]);
  }
  return std::abs(share) / std::sqrt(squares);
}

template <class T>
bool Window<T>::move_to_bottom(Index k, Index end) {
  for (const Index height = block_from(k); k + height < end;) {
    const Index below = block_from(k + height);
    if (move_up(k + height, k) != k) return false;
    k += below;
  }
  return true;
}

// In falling order, the small eigenvalues of a graded matrix keep their digits. Those of about one
// size may stay as they are.
template <class T>
void Window<T>::sort_roughly(Index end) {
  for (Index k = 0, height = 0; k < end; k += height) {
    height = block_from(k);
    const double much_smaller = size_of_block(k) / 16;
    Index place = 0;
    while (place < k && size_of_block(place) >= much_smaller) place += block_from(place);
    move_up(k, place);
  }
}

template <class T>
Eigenvalues Window<T>::deflate(T& link) {
  constexpr double doubt = 1024;  // of a share that is found without the move
  Index kept = order_;
  for (Index k = order_; k > 0;) {
    const Index height = block_before(k);
    k -= height;
    const double size = size_of_block(k), beside = size == 0 ? abs1(link) : size;
    const double negligible = std::max(precision_.tiny, precision_.epsilon * beside);
    if (abs1(link) * least_share_at_bottom(k, kept) > doubt * negligible) continue;
    if (!move_to_bottom(k, kept)) continue;
    const double share = std::max(abs1(u(0, kept - height)), abs1(u(0, kept - 1)));
    if (abs1(link) * share <= negligible) kept -= height;
  }

  Eigenvalues others = eigenvalues_of(*this, {0, kept});
  std::ranges::stable_sort(others, std::ranges::greater{}, [](Complex128 x) { return abs1(x); });
  if (kept == order_) return others;
  sort_roughly(kept);
  std::vector<T> spike(kept);
  for (Index j = 0; j < kept; ++j) spike[j] = times(link, conjugate(u(0, j)));
  restore_hessenberg(spike);
  link = kept == 0 ? 0 : spike.front();
  return others;
}

// For the rows that the spike has, which is the column before the first.
template <class T>
void Window<T>::restore_hessenberg(std::vector<T>& spike) {
  const Index n = std::ssize(spike);
  for (Index j = -1; j + 2 < n; ++j) {
    T* const column = j < 0 ? spike.data() : &t(0, j);
    for (Index i = n - 2; i > j; --i) {
      const auto g = Rotation<T>::of(column[i], column[i + 1]);
      g.left(column + i);
      column[i + 1] = 0;
      transform(g, i, j + 1, n);
    }
  }
}

template class Window<double>;
template class Window<Complex128>;

}  // namespace ferryblas::lapack
