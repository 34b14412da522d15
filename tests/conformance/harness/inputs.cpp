#include "harness/inputs.h"

#include <cmath>

#include "harness/oracle.h"
#include "harness/random.h"
#include "harness/run.h"

namespace conformance {
namespace {

// Magnitudes stay above 1/4, so that no term is too small to be missed and none is a stored zero.
double draw_part(Random& random, const Case& c, const Entry& entry) {
  if (c.values == 'W') return static_cast<double>(random.below(5) - 2);
  const double value = random.signed_fraction();
  const double part = std::copysign(0.25, value) + 0.75 * value;
  // Few bits, so that |re| + |im| ranks alike in any precision.
  return entry.routine->kind == Kind::index ? std::round(part * 4096) / 4096 : part;
}

void scatter_special_values(Values& values, const Shape& shape, const Entry& entry,
                            Random& random) {
  for (Index left = values.empty() ? 0 : random.below(3); left > 0; --left) {
    Value& value = values[random.below(static_cast<Index>(values.size()))];
    const double special = random.pick<double>({INFINITY, -INFINITY, NAN});
    const bool imaginary = entry.is_complex() && !shape.hermitian && random.one_in(2);
    imaginary ? value.imag(special) : value.real(special);
  }
}

}  // namespace

Data inputs_of(const Case& c) {
  const Entry& entry = entry_of(c.name);
  const Problem problem = problem_of(c);
  Random random(c.seed);
  Data data;
  for (const Slot slot : slots) {
    const Shape& shape = problem.shapes[slot];
    // A triangle with small entries beside its diagonal is well conditioned at any size.
    const bool divisor = entry.routine->kind == Kind::solve && slot == A;
    const Index width = std::min(shape.rows, shape.below + shape.above);
    const double scale = divisor ? 0.5 / std::sqrt(static_cast<double>(width + 1)) : 1;
    const auto part = [&](double offset) {
      const double value = offset + scale * draw_part(random, c, entry);
      return entry.is_single() ? static_cast<float>(value) : value;
    };
    Values& values = data.arrays[slot];
    shape.for_each([&](Index, Index i, Index j) {
      const double real = part(divisor && i == j ? random.pick({-1.5, 1.25, 2.5}) : 0);
      const bool is_real = !entry.is_complex() || (shape.hermitian && i == j);
      values.emplace_back(real, is_real ? 0 : part(divisor && i == j ? 0.5 : 0));
    });
    if (c.values == 'S' && !divisor) scatter_special_values(values, shape, entry, random);
  }
  return data;
}

Case product_for(Case solve) {
  solve.name[solve.name.rfind('s')] = 'm';
  solve.alpha = 1;
  return solve;
}

Data ill_conditioned_inputs(const Case& c) {
  const Entry& entry = entry_of(c.name);
  const Slot slot = entry.routine->writes(B) ? B : X;
  Data inputs = inputs_of(product_for(c));
  inputs.arrays[slot] = expected_of(product_for(c), inputs, Oracle::reference).arrays[slot];
  for (Value& value : inputs.arrays[slot]) value = entry.rounded(value);
  return inputs;
}

bool has_elements(const Case& c) {
  return c.n > 0 && (c.m > 0 || !entry_of(c.name).routine->takes("m"));
}

Data poisoned(const Case& c, Data inputs) {
  const Routine& routine = *entry_of(c.name).routine;
  const Problem problem = problem_of(c);
  const bool takes_beta = routine.takes("beta") || routine.takes("rbeta");
  const bool overwrites = c.name_has("copy") ||
                          (takes_beta && routine.kind != Kind::rotation && c.beta == 0.0) ||
                          (routine.takes("side") && routine.writes(B) && c.alpha == 0.0);
  for (const Slot slot : slots) {
    Values& values = inputs.arrays[slot];
    if (routine.writes(slot) && overwrites && has_elements(c)) {
      values.assign(values.size(), {NAN, NAN});
    }
    if (!problem.shapes[slot].hermitian) continue;
    if (slot == C && c.k > 0 && c.alpha != 0.0 && (on_host("mkl") || on_host("blis"))) continue;
    Value* value = values.data();
    problem.shapes[slot].for_each([&](Index, Index i, Index j) {
      if (i == j) value->imag(NAN);
      ++value;
    });
  }
  return inputs;
}

}  // namespace conformance
