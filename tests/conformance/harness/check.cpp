#include "harness/check.h"

#include <atomic>
#include <cmath>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "harness/inputs.h"
#include "harness/run.h"

namespace conformance {
namespace {

bool is_finite(Value value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

bool is_halves(Value value) {
  return std::fmod(value.real(), 0.5) == 0 && std::fmod(value.imag(), 0.5) == 0;
}

[[noreturn]] void fail(const std::string& what, Value got, Value expected, double tolerance = 0) {
  std::ostringstream message;
  message.precision(17);
  message << what << " is " << got << ", not " << expected << " within " << tolerance;
  throw std::runtime_error(message.str());
}

// A sum of t rounded terms, in any order, is within about t u times the sum of their magnitudes,
// where u is the unit roundoff. A few more roundings apply alpha and beta, and the oracle's own
// error has the same bound in double precision.
class Tolerance {
 public:
  explicit Tolerance(const Case& c) {
    const Entry& entry = entry_of(c.name);
    const Kind kind = entry.routine->kind;
    const bool elementwise = kind == Kind::scale || kind == Kind::update || kind == Kind::rotation;
    const bool chained = c.incx == 0 || c.incy == 0;
    Index terms = problem_of(c).depth;
    if (elementwise) terms = chained ? 2 * Index{c.n} : 1;
    if (entry.is_complex()) terms *= 2;

    const double unit = entry.is_single() ? 0x1p-24 : 0x1p-53;
    const bool sums_in_double = c.name_has("dsdot");
    of_terms_ = static_cast<double>(terms + 8) * ((sums_in_double ? 0x1p-53 : unit) + 0x1p-53);
    of_result_ = sums_in_double && entry.returns() == 's' ? unit : 0;
    if (kind == Kind::move || kind == Kind::index) of_terms_ = 0;

    // Whole numbers are not rounded until they outgrow the significand.
    if (c.values == 'W' && is_halves(c.alpha) && is_halves(c.beta) && kind != Kind::solve &&
        kind != Kind::norm && !(elementwise && chained)) {
      exact_below_ = 0.5 / unit;
    }
  }

  double operator()(Value expected, double magnitude) const {
    if (magnitude < exact_below_) return 0;
    return of_terms_ * magnitude + of_result_ * std::abs(expected.real());
  }

 private:
  double of_terms_, of_result_, exact_below_ = 0;
};

// Inf and NaN are exact in a real result. Which part of a complex one has which is left open.
bool agrees(Value got, Value expected, double tolerance, bool is_complex) {
  if (!is_finite(expected)) {
    if (is_complex) return !is_finite(got);
    return std::isnan(expected.real()) ? std::isnan(got.real()) : got == expected;
  }
  return std::abs(got.real() - expected.real()) <= tolerance &&
         std::abs(got.imag() - expected.imag()) <= tolerance;
}

std::string place(Slot slot, Index i, Index j, const Case& c) {
  if (c.layout == 'R' && slot < X) std::swap(i, j);
  return slot_letters[slot] + ('(' + std::to_string(i) + ',' + std::to_string(j) + ')');
}

// An update zeroes the imaginary parts of a Hermitian diagonal, unless it has nothing to do. Then
// they keep the NaN that went in.
void settle_hermitian_diagonal(const Case& c, const Problem& problem, Slot slot, Values& values) {
  const bool idle = (c.alpha == 0.0 || problem.depth == 0) && (slot == A || c.beta == 1.0);
  Value* value = values.data();
  problem.shapes[slot].for_each([&](Index, Index i, Index j) {
    if (i == j && (idle ? !std::isnan(value->imag()) : value->imag() != 0)) {
      fail(place(slot, i, j, c), *value, {value->real(), idle ? NAN : 0});
    }
    if (i == j) value->imag(0);
    ++value;
  });
}

void check_result(const Case& c, const Data& inputs, Value got, Value expected, Value magnitude) {
  const Entry& entry = entry_of(c.name);
  const auto is_nan = [](Value value) { return std::isnan(value.real() + 0 * value.imag()); };
  const bool any_index = entry.returns() == 'i' && !on_device() && c.incx > 0 &&
                         std::ranges::any_of(inputs.arrays[X], is_nan);
  if (any_index && got.real() >= 0 && got.real() < c.n) return;
  const double tolerance = Tolerance(c)(expected, magnitude.real());
  if (!agrees(got, expected, tolerance, entry.returns() == 'c' || entry.returns() == 'z')) {
    fail("the result", got, expected, tolerance);
  }
}

// OpenBLAS multiplies by zeros of its own in trmm, and in Haswell's strsm from the right.
bool may_spread_nan(const Case& c) {
  const bool from_the_right = (c.side == 'R') == (c.layout == 'C');
  return c.values == 'S' && on_openblas() &&
         (c.name_has("trmm") || (c.name_has("strsm") && from_the_right));
}

void check_forward(const Case& c, const Data& inputs, Data got, Oracle oracle) {
  const Entry& entry = entry_of(c.name);
  const Problem problem = problem_of(c);
  const Data expected = expected_of(c, inputs, oracle);
  const Data magnitudes = magnitudes_of(c, inputs, oracle);
  const Tolerance tolerance_of(c);
  if (c.values == 'S' && c.name_has("nrm2") && on_host("blis")) return;
  if (entry.returns() != ' ') {
    check_result(c, inputs, got.result, expected.result, magnitudes.result);
  }
  for (const Slot slot : slots) {
    if (!entry.routine->writes(slot)) continue;
    const Shape& shape = problem.shapes[slot];
    if (shape.hermitian) settle_hermitian_diagonal(c, problem, slot, got.arrays[slot]);
    std::size_t at = 0;
    shape.for_each([&](Index, Index i, Index j) {
      const Value value = got.arrays[slot][at], right = expected.arrays[slot][at];
      const double tolerance = tolerance_of(right, magnitudes.arrays[slot][at++].real());
      if (agrees(value, right, tolerance, entry.is_complex())) return;
      if (may_spread_nan(c) && std::isnan(value.real() + value.imag())) return;
      fail(place(slot, i, j, c), value, right, tolerance);
    });
  }
}

// A solution x is right if a x - alpha b is small beside |a| |x| + |alpha b|, however far it is
// from the oracle's.
void check_backward(const Case& c, const Data& inputs, const Data& got, Oracle oracle) {
  const Slot slot = entry_of(c.name).routine->writes(B) ? B : X;
  const Values& solution = got.arrays[slot];
  const Case multiply = product_for(c);
  Data factors = inputs;
  factors.arrays[slot] = solution;
  const Data product = expected_of(multiply, factors, oracle);
  const Data magnitudes = magnitudes_of(multiply, factors, oracle);
  const Data solved = c.values == 'S' ? expected_of(c, inputs, oracle) : Data{};
  const Tolerance tolerance_of(c);

  std::size_t next = 0;
  problem_of(c).shapes[slot].for_each([&](Index, Index i, Index j) {
    const std::size_t at = next++;
    if (c.values == 'S' && !is_finite(solved.arrays[slot][at])) {
      if (is_finite(solution[at])) fail(place(slot, i, j, c), solution[at], NAN);
      return;
    }
    if (may_spread_nan(c) && std::isnan(product.arrays[slot][at].real())) return;
    const Value right = c.alpha * inputs.arrays[slot][at];
    const double tolerance =
        tolerance_of(right, magnitudes.arrays[slot][at].real() + std::abs(right));
    if (!agrees(product.arrays[slot][at], right, tolerance, false)) {
      fail("A times the solution at " + place(slot, i, j, c), product.arrays[slot][at], right,
           tolerance);
    }
  });
}

}  // namespace

std::string fault_in(const Case& c, const Data& inputs, Oracle oracle, void* stand_in) {
  try {
    Data got = run(c, inputs, stand_in);
    if (entry_of(c.name).routine->kind == Kind::solve && c.alpha != 0.0) {
      check_backward(c, inputs, got, oracle);
    } else {
      check_forward(c, inputs, std::move(got), oracle);
    }
    return {};
  } catch (const std::exception& error) {
    return std::string(error.what()) + "\n  fuzz_blas --case '" + to_text(c) + "'\n";
  }
}

std::string fault_in(const std::string& case_text) {
  const Case c = parse_case(case_text);
  return fault_in(c, inputs_of(c));
}

std::string faults_in(const std::vector<Case>& cases, Oracle oracle, int threads) {
  std::atomic<std::size_t> next = 0;
  std::atomic<int> count = 0;
  std::mutex mutex;
  std::string faults;
  const auto work = [&] {
    for (std::size_t i = next++; i < cases.size() && count < 3; i = next++) {
      const std::string fault = fault_in(cases[i], inputs_of(cases[i]), oracle);
      const std::lock_guard lock(mutex);
      count += fault.empty() ? 0 : 1;
      faults += fault;
    }
  };
  {
    std::vector<std::jthread> others;
    for (int i = 1; i < threads; ++i) others.emplace_back(work);
    work();
  }
  return faults;
}

}  // namespace conformance
