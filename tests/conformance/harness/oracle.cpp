#include "harness/oracle.h"

#include <cmath>

#include "harness/inputs.h"
#include "harness/libraries.h"

namespace conformance {
namespace {

using Wide = std::complex<long double>;

double magnitude(Value value) { return std::abs(value.real()) + std::abs(value.imag()); }

// A zero factor leaves x unread, and a real product has no imaginary part for an Inf to spoil.
Wide times(Value factor, Wide x) {
  if (factor == 0.0) return 0;
  return factor.imag() == 0 ? x * Wide(factor).real() : x * Wide(factor);
}

// The i-th element of a vector whose gaps have been closed.
template <class Vector>
auto& element(Vector& vector, int increment, Index i) {
  return vector[increment > 0 ? i : increment < 0 ? vector.size() - 1 - i : 0];
}

Data by_axpby(const Case& c, Data data) {
  for (Index i = 0; i < c.n; ++i) {
    Value& y = element(data.arrays[Y], c.incy, i);
    const Wide x = element(data.arrays[X], c.incx, i);
    y = Value(times(c.alpha, x) + times(c.beta, y));
  }
  return data;
}

Data by_omatcopy(const Case& c, Data data) {
  const Shape a = problem_of(c).shapes[A];
  const bool transposes = c.transa == 'T' || c.transa == 'C';
  const bool conjugates = c.transa == 'C' || c.transa == 'R';
  a.for_each([&](Index, Index i, Index j) {
    const Wide x = data.arrays[A][i + j * a.rows];
    data.arrays[B][transposes ? j + i * a.cols : i + j * a.rows] =
        Value(times(c.alpha, conjugates ? conj(x) : x));
  });
  return data;
}

Data by_sum(const Case& c, const Values& x) {
  long double sum = 0;
  for (const Value& value : x) sum = sum + value.real() + value.imag();
  return {{}, c.incx > 0 ? static_cast<double>(sum) : 0};
}

Data by_search(const Case& c, const Values& x, bool by_magnitude, bool smallest) {
  const auto rank = [&](Value value) {
    return (by_magnitude ? magnitude(value) : value.real()) * (smallest ? -1 : 1);
  };
  Index best = 0;
  for (Index i = 1; i < c.n && c.incx > 0; ++i) {
    if (rank(x[i]) > rank(x[best])) best = i;
  }
  return {{}, static_cast<double>(best)};
}

// The same call in double precision, on arrays without gaps.
Data by_library(const Case& c, const Data& inputs, const Library& library) {
  const Entry& entry = entry_of(c.name);
  Case plain = c;
  plain.name = "cblas_" + entry.in_double();
  plain.lda = plain.ldb = plain.ldc = least;
  plain.incx = std::clamp(c.incx, -1, 1);
  plain.incy = std::clamp(c.incy, -1, 1);
  const auto call = [&](const Data& data) {
    Call call(plain, data, Guard::none);
    call.invoke(library.symbol(plain.name));
    return call.take_outputs();
  };
  if (!c.name_has("gemmt")) return call(inputs);

  // gemmtr is one triangle of a gemm.
  plain.m = c.n;
  const Shape triangle = problem_of(c).shapes[C];
  Data data = inputs;
  data.arrays[C].assign(Index{c.n} * c.n, 0);
  const Value* value = inputs.arrays[C].data();
  triangle.for_each([&](Index, Index i, Index j) { data.arrays[C][i + j * c.n] = *value++; });
  const Values square = std::move(call(data).arrays[C]);
  Data outputs;
  triangle.for_each(
      [&](Index, Index i, Index j) { outputs.arrays[C].push_back(square[i + j * c.n]); });
  return outputs;
}

// A rotation subtracts, so it cannot add up its own magnitudes.
Data rotated_magnitudes(const Case& c, Data data) {
  const double cosine = c.alpha.real(), sine = c.beta.real();
  const auto h = entry_of(c.name).routine->takes("form") ? rotm_matrix(c)
                                                         : std::array{cosine, sine, sine, cosine};
  for (Index i = 0; i < c.n; ++i) {
    Value& x = element(data.arrays[X], c.incx, i);
    Value& y = element(data.arrays[Y], c.incy, i);
    const Value new_x = std::abs(h[0]) * x + std::abs(h[1]) * y;
    y = std::abs(h[2]) * x + std::abs(h[3]) * y;
    x = new_x;
  }
  return data;
}

}  // namespace

Data expected_of(Case c, const Data& inputs, Oracle oracle) {
  const Entry& entry = entry_of(c.name);
  const Kind kind = entry.routine->kind;
  const std::string name = entry.in_double();
  c.alpha = entry.rounded(c.alpha);
  c.beta = entry.rounded(c.beta);

  // The reference's row-major complex gemv and gbmv run wild when m is 0.
  if (kind == Kind::product && !has_elements(c)) return inputs;
  if (name.ends_with("axpby")) return by_axpby(c, inputs);
  if (name.ends_with("omatcopy")) return by_omatcopy(c, inputs);
  if (name == "dsum" || name == "dzsum") return by_sum(c, inputs.arrays[X]);
  if (kind == Kind::index && !name.ends_with("amax")) {
    return by_search(c, inputs.arrays[X], entry.is_complex() || name.ends_with("amin"),
                     name.ends_with("min"));
  }

  const bool ordinary = (kind == Kind::product || kind == Kind::solve) && c.values != 'S' &&
                        c.alpha != 0.0 && problem_of(c).depth > 0;
  Data expected =
      by_library(c, inputs, ordinary && oracle == Oracle::openblas ? openblas() : reference());
  if (c.name_has("sdsdot")) expected.result += c.alpha;
  if (kind == Kind::index && entry.fortran && (c.n <= 0 || c.incx <= 0)) expected.result = -1;
  return expected;
}

Data magnitudes_of(const Case& c, const Data& inputs, Oracle oracle) {
  Case positive = c;
  positive.alpha = magnitude(c.alpha);
  positive.beta = magnitude(c.beta);
  Data data = inputs;
  for (Values& values : data.arrays) {
    for (Value& value : values) value = std::isfinite(magnitude(value)) ? magnitude(value) : 0;
  }
  if (entry_of(c.name).routine->kind == Kind::rotation) {
    return rotated_magnitudes(positive, std::move(data));
  }
  return expected_of(positive, data, oracle);
}

}  // namespace conformance
