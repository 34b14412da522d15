#include "problem.h"

#include <sys/mman.h>

#include <cstring>
#include <functional>
#include <limits>
#include <mutex>
#include <thread>
#include <vector>

#include "core/range.h"

namespace ferryblas::bench {
namespace {

constexpr Index huge_page = 2 << 20;

// Checks are done in one type, whatever the problem's.
using Number = Complex128;
using Vector = std::vector<Number>;

// Shares `count` items of `cost` elements each among the cores.
void in_parallel(Index count, Index cost, const std::function<void(Range)>& work) {
  const Index threads =
      std::clamp<Index>(count * cost >> 17, 1, std::thread::hardware_concurrency());
  if (threads == 1) return work({0, count});
  std::vector<std::jthread> team;
  for_each_piece({0, count}, ceil_div(count, threads),
                 [&](Range share) { team.emplace_back(work, share); });
}

// Uniform in (-1, 1), and exact in single precision.
Number noise(Type type, Index i, Index j) {
  auto bits = static_cast<std::uint64_t>((j + 2) << 32 | i) * 0x9e37'79b9'7f4a'7c15;
  bits = (bits ^ bits >> 32) * 0xd6e8'feb8'6659'fd93;
  bits = (bits ^ bits >> 32) * 0xd6e8'feb8'6659'fd93;
  const auto part = [&](int shift) {
    return (static_cast<std::int32_t>(bits >> shift) >> 8) * 0x1p-23;
  };
  return {part(32), parts(type) == 2 ? part(8) : 0};
}

// A matrix, as a function that writes one of its columns.
struct Operand {
  Index rows;
  Index cols;
  std::function<void(Index, Vector&)> column;
};

Operand input_of(const Case& c) {
  // The eigenvalues of the random part stay within 1.7 sqrt(n) of zero.
  const double shift = c.routine == Routine::potrf ? 2 * std::ceil(std::sqrt(c.n)) + 2 : 0;
  return {c.m, c.n, [=](Index j, Vector& column) {
            const Index mirrored = c.is_mirrored() ? j : 0;
            for (Index i = 0; i < mirrored; ++i)
              column[i] = c.is_hermitian() ? std::conj(noise(c.type, j, i)) : noise(c.type, j, i);
            for (Index i = mirrored; i < c.m; ++i) column[i] = noise(c.type, i, j);
            if (c.is_hermitian()) column[j] = static_cast<float>(column[j].real() + shift);
          }};
}

void load(Type type, const Array& from, Index offset, Vector& to) {
  with_type(type, [&]<class T>(T) { std::copy_n(from.as<T>() + offset, to.size(), to.begin()); });
}

void store(Type type, const Vector& from, const Array& to, Index offset) {
  with_type(type, [&]<class T>(T) {
    T* next = to.as<T>() + offset;
    for (const Number x : from) {
      if constexpr (is_complex<T>) *next++ = static_cast<T>(x);
      if constexpr (!is_complex<T>) *next++ = static_cast<T>(x.real());
    }
  });
}

Operand stored(Type type, const Array& array, Index rows, Index cols, Index stride) {
  return {rows, cols,
          [=, &array](Index j, Vector& column) { load(type, array, j * stride, column); }};
}

Operand upper(const Operand& a) {
  return {a.rows, a.cols, [=](Index j, Vector& column) {
            a.column(j, column);
            std::fill(column.begin() + std::min(j + 1, a.rows), column.end(), 0);
          }};
}

Operand lower(const Operand& a, bool is_unit) {
  return {a.rows, a.cols, [=](Index j, Vector& column) {
            a.column(j, column);
            std::fill_n(column.begin(), j, 0);
            if (is_unit) column[j] = 1;
          }};
}

Number dot(const Vector& x, const Vector& y) {
  Number sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += times(std::conj(x[i]), y[i]);
  return sum;
}

void add(Number factor, const Vector& x, Vector& y) {
  for (std::size_t i = 0; i < x.size(); ++i) y[i] += times(factor, x[i]);
}

Vector product(const Operand& a, const Vector& x) {
  Vector y(a.rows);
  std::mutex mutex;
  in_parallel(a.cols, a.rows, [&](Range share) {
    Vector column(a.rows);
    Vector sum(a.rows);
    for (Index j = share.begin; j < share.end; ++j) {
      a.column(j, column);
      add(x[j], column, sum);
    }
    const std::lock_guard lock(mutex);
    add(1, sum, y);
  });
  return y;
}

Vector adjoint_product(const Operand& a, const Vector& x) {
  Vector y(a.cols);
  in_parallel(a.cols, a.rows, [&](Range share) {
    Vector column(a.rows);
    for (Index j = share.begin; j < share.end; ++j) {
      a.column(j, column);
      y[j] = dot(column, x);
    }
  });
  return y;
}

Vector probe(Type type, Index size) {
  Vector x(size);
  for (Index i = 0; i < size; ++i) x[i] = noise(type, i, -1);
  return x;
}

double distance(Vector found, const Vector& expected) {
  add(-1, expected, found);
  return std::sqrt(dot(found, found).real() / dot(expected, expected).real());
}

// Only a tall system gets a residual: a square one would answer it with a huge solution.
Vector right_hand_side(const Case& c) {
  Vector b = product(input_of(c), probe(c.type, c.n));
  if (c.m >= 2 * c.n) add(1, probe(c.type, c.m), b);
  return b;
}

// Each of these gives A x by way of the result.

Vector through_lu(const Problem& p, const Vector& x) {
  Vector y = product(lower(stored(p.type, p.a, p.m, p.rank(), p.m), true),
                     product(upper(stored(p.type, p.a, p.rank(), p.n, p.m)), x));
  for (Index i = p.rank(); i-- > 0;) {
    const Index row = p.has_cusolver_formats ? p.pivots.as<Index>()[i] : p.pivots.as<int>()[i];
    std::swap(y[i], y.at(row - 1));
  }
  return y;
}

Vector through_cholesky(const Problem& p, const Vector& x) {
  const Operand l = lower(stored(p.type, p.a, p.n, p.n, p.n), false);
  return product(l, adjoint_product(l, x));
}

// L is a product of exchanges and eliminations, one of each for a pivot of one column or two.
Vector through_ldl(const Problem& p, Vector x) {
  const int* const pivots = p.pivots.as<int>();
  const auto exchange = [&](Index i) { std::swap(x[i], x.at(std::abs(pivots[i]) - 1)); };
  const Operand factors = stored(p.type, p.a, p.n, p.n, p.n);
  Vector column(p.n);
  std::vector<Range> blocks;
  for (Index j = 0; j < p.n; j = blocks.back().end) {
    const Range block{j, std::min(j + (pivots[j] > 0 ? 1 : 2), p.n)};
    blocks.push_back(block);
    exchange(block.end - 1);
    std::array<Number, 2> diagonal{};
    Number coupling = 0;
    for (Index k = block.begin; k < block.end; ++k) {
      factors.column(k, column);
      for (Index i = block.end; i < p.n; ++i) x[k] += times(column[i], x[i]);
      diagonal[k - j] = column[k];
      if (k + 1 < block.end) coupling = column[k + 1];
    }
    const Number first = x[j], last = x[block.end - 1];
    x[j] = diagonal[0] * first + coupling * last;
    if (block.size() == 2) x[j + 1] = coupling * first + diagonal[1] * last;
  }
  std::for_each(blocks.rbegin(), blocks.rend(), [&](Range block) {
    for (Index k = block.begin; k < block.end; ++k) {
      factors.column(k, column);
      for (Index i = block.end; i < p.n; ++i) x[i] += times(column[i], x[k]);
    }
    exchange(block.end - 1);
  });
  return x;
}

Vector through_qr(const Problem& p, const Vector& x) {
  Vector y = product(upper(stored(p.type, p.a, p.rank(), p.n, p.m)), x);
  y.resize(p.m);
  const Operand reflectors = lower(stored(p.type, p.a, p.m, p.rank(), p.m), true);
  Vector tau(p.rank());
  load(p.type, p.values, 0, tau);
  Vector v(p.m);
  for (Index j = p.rank(); j-- > 0;) {
    reflectors.column(j, v);
    add(-tau[j] * dot(v, y), v, y);
  }
  return y;
}

Vector times_values(const Problem& p, Vector x) {
  Vector values(x.size());
  load(is_double(p.type) ? Type::d : Type::s, p.values, 0, values);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] *= values[i].real();
  return x;
}

double loss_of_orthogonality(Type type, const Operand& q) {
  const Vector x = probe(type, std::min(q.rows, q.cols));
  return distance(
      q.rows >= q.cols ? adjoint_product(q, product(q, x)) : product(q, adjoint_product(q, x)), x);
}

double error_of_eigenvectors(const Problem& p, const Vector& x, const Vector& ax) {
  const Operand v = stored(p.type, p.a, p.n, p.n, p.n);
  return distance(product(v, times_values(p, adjoint_product(v, x))), ax) +
         loss_of_orthogonality(p.type, v);
}

// A V x against V D x, where a real matrix's D has a block for each pair.
double error_of_right_vectors(const Problem& p, const Vector& x) {
  Vector values(2 * p.n);
  load(p.type, p.values, 0, values);
  Vector dx(p.n);
  for (Index i = 0; i < p.n; ++i) {
    dx[i] = values[i] * x[i];
    if (const double part = values[p.n + i].real(); part != 0)
      dx[i] += part * x.at(part > 0 ? i + 1 : i - 1);
  }
  const Operand v = stored(p.type, p.u, p.n, p.n, p.n);
  return distance(product(v, dx), product(input_of(p), product(v, x)));
}

double error_of_svd(const Problem& p, const Vector& x, const Vector& ax) {
  const Operand u = stored(p.type, p.u, p.m, p.rank(), p.m);
  const Operand v = p.has_cusolver_formats ? stored(p.type, p.vt, p.n, p.rank(), p.n)
                                           : stored(p.type, p.vt, p.rank(), p.n, p.rank());
  const Vector turned = p.has_cusolver_formats ? adjoint_product(v, x) : product(v, x);
  return distance(product(u, times_values(p, turned)), ax) + loss_of_orthogonality(p.type, u) +
         loss_of_orthogonality(p.type, v);
}

// By the normal equations.
double error_of_least_squares(const Problem& p) {
  const Operand a = input_of(p);
  Vector x(p.n);
  load(p.type, p.b, 0, x);
  return distance(adjoint_product(a, product(a, x)), adjoint_product(a, right_hand_side(p)));
}

Index bytes_if(const Case& c, Routine routine, Index elements) {
  return c.routine == routine ? elements * size_of(c.type) : 0;
}

}  // namespace

Array::Array(Index size) : bytes(size) {
  mapping_ = mmap(nullptr, bytes + 2 * huge_page, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping_ == MAP_FAILED) throw std::runtime_error("the host's memory is too small");
  data = reinterpret_cast<void*>(round_up(reinterpret_cast<Index>(mapping_), huge_page));
  madvise(data, round_up(bytes, huge_page), MADV_HUGEPAGE);
  in_parallel(ceil_div(bytes, huge_page), huge_page / 8, [&](Range pages) {
    std::memset(as<char>() + pages.begin * huge_page, 0, pages.size() * huge_page);
  });
}

Array::~Array() { munmap(mapping_, bytes + 2 * huge_page); }

Problem::Problem(const Case& c)
    : Case(c),
      a(m * n * size_of(type)),
      b(bytes_if(c, Routine::gelsd, std::max(m, n))),
      values(rank() * size_of(type) * (routine == Routine::geev ? 2 : 1)),
      pivots(routine == Routine::getrf || routine == Routine::sytrf ? rank() * Index{sizeof(Index)}
                                                                    : 0),
      u(has_u() ? m * rank() * size_of(type) : 0),
      vt(bytes_if(c, Routine::gesdd, rank() * n)) {}

void Problem::restore() const {
  const Operand input = input_of(*this);
  in_parallel(n, m, [&](Range share) {
    Vector column(m);
    for (Index j = share.begin; j < share.end; ++j) {
      input.column(j, column);
      store(type, column, a, j * m);
    }
  });
  if (routine == Routine::gelsd) store(type, right_hand_side(*this), b, 0);
  // Or a library that left them alone would pass on the result of the one before.
  std::memset(values.data, 0, values.bytes);
  std::memset(pivots.data, 0, pivots.bytes);
}

double Problem::error() const {
  const Vector x = probe(type, n);
  const Vector ax = product(input_of(*this), x);
  switch (routine) {
    case Routine::getrf: return distance(through_lu(*this, x), ax);
    case Routine::potrf: return distance(through_cholesky(*this, x), ax);
    case Routine::sytrf: return distance(through_ldl(*this, x), ax);
    case Routine::geqrf: return distance(through_qr(*this, x), ax);
    case Routine::gelsd: return error_of_least_squares(*this);
    case Routine::syevd: return error_of_eigenvectors(*this, x, ax);
    case Routine::geev: return error_of_right_vectors(*this, x);
    default: return error_of_svd(*this, x, ax);
  }
}

double Problem::tolerance() const {
  const double epsilon = is_double(type) ? std::numeric_limits<double>::epsilon()
                                         : std::numeric_limits<float>::epsilon();
  return 4 * epsilon * (100 + static_cast<double>(rank()) + std::sqrt(std::max(m, n)));
}

}  // namespace ferryblas::bench
