#include "harness/draw.h"

namespace conformance {
namespace {

// Mostly small, often at or beside the edge of a tile, and now and then empty.
int draw_size(Random& random, int largest) {
  if (random.one_in(30)) return 0;
  Index size = 1 + random.below(random.one_in(4) ? largest : 12);
  if (random.one_in(2)) size = (Index{4} << random.below(7)) + random.below(3) - 1;
  return static_cast<int>(size <= largest ? size : 1 + random.below(largest));
}

int draw_increment(Random& random, bool may_be_zero) {
  if (may_be_zero && random.one_in(8)) return 0;
  return random.pick({1, 1, 1, -1, 2, -3, 7});
}

Value draw_scalar(Random& random, const Case& c, bool is_complex, bool may_be_zero) {
  if (may_be_zero && random.one_in(6)) return 0;
  const Value scalar = c.values == 'W'
                           ? random.pick<Value>({1, -1, 2, {0.5, -1.5}, {1, 1}})
                           : random.pick<Value>({1, -1, 1.3, {0.7, -0.9}, {1, 0.3}, {0, 1.1}});
  return is_complex ? scalar : scalar.real() != 0 ? scalar.real() : scalar.imag();
}

void draw_scalars(Case& c, Random& random, bool alpha_may_be_zero) {
  const Entry& entry = entry_of(c.name);
  const Routine& routine = *entry.routine;
  // What a zero sine or cosine makes of an Inf is left open.
  const bool zeros = c.values != 'S' || routine.kind != Kind::rotation;
  if (routine.takes("alpha") || routine.takes("ralpha")) {
    c.alpha = draw_scalar(random, c, entry.is_complex() && routine.takes("alpha"),
                          zeros && alpha_may_be_zero);
  }
  if (routine.takes("beta") || routine.takes("rbeta")) {
    c.beta = zeros && random.one_in(5)
                 ? 0
                 : draw_scalar(random, c, entry.is_complex() && routine.takes("beta"), zeros);
  }
}

// With `paged`, the gaps hold whole pages, which are unmapped. A stride just short of a multiple of
// a page puts every diagonal element at the edge of one.
void draw_leading_dimensions(Case& c, Random& random, bool paged) {
  const Problem problem = problem_of(c);
  const std::pair<const char*, int*> dimensions[] = {
      {"lda", &c.lda}, {"ldb", &c.ldb}, {"ldc", &c.ldc}};
  for (const Slot slot : {A, B, C}) {
    if (!entry_of(c.name).routine->takes(dimensions[slot].first)) continue;
    const Index tight = problem.shapes[slot].least_stride();
    const Index stride =
        paged ? (tight / 1024 + 2) * 1024 - random.below(2) : tight + random.pick({0, 0, 1, 5, 32});
    if (stride != tight) *dimensions[slot].second = static_cast<int>(stride);
  }
}

}  // namespace

std::vector<Case> flag_combinations(const Entry& entry) {
  const Routine& routine = *entry.routine;
  std::vector<Case> cases = {Case{entry.name}};
  const auto vary = [&](const char* parameter, char Case::*flag, std::string_view letters) {
    if (!routine.takes(parameter)) return;
    for (const Case& c : std::exchange(cases, {})) {
      for (const char letter : letters) {
        cases.emplace_back(c).*flag = letter;
      }
    }
  };
  vary("layout", &Case::layout, entry.fortran ? "C" : "CR");
  vary("side", &Case::side, "LR");
  vary("uplo", &Case::uplo, "UL");
  vary("transa", &Case::transa, routine.transposes);
  vary("transb", &Case::transb, routine.transposes);
  vary("diag", &Case::diag, "NU");
  return cases;
}

Case draw_case(Case c, Random& random, int largest) {
  const Routine& routine = *entry_of(c.name).routine;
  const bool level_1 = !routine.takes("layout");
  c.seed = static_cast<int>(random.below(1000));
  c.values = random.pick({'R', 'R', 'R', 'W', 'W', 'S'});
  c.edge = random.pick({'E', 'E', 'S'});
  c.cap = random.one_in(4) ? random.pick({1, 1, 2}) : 0;
  draw_scalars(c, random, true);

  // Large sizes come together, or few cases would outgrow a cap.
  const bool large = random.one_in(c.cap > 0 ? 4 : 40);
  const std::pair<const char*, int*> sizes[] = {
      {"m", &c.m}, {"n", &c.n}, {"k", &c.k}, {"kl", &c.kl}, {"ku", &c.ku}};
  for (const auto& [parameter, size] : sizes) {
    if (!routine.takes(parameter)) continue;
    *size = large ? largest - static_cast<int>(random.below(largest / 2 + 1))
                  : draw_size(random, largest);
  }
  if (level_1 && (large || random.one_in(4))) c.n = c.n * draw_size(random, largest) + c.n % 3;
  if (level_1 && random.one_in(40)) c.n = -1;

  const bool paged = c.n <= 300 && random.one_in(8);
  draw_leading_dimensions(c, random, paged);
  if (routine.takes("incx")) c.incx = draw_increment(random, level_1) * (paged ? 2048 : 1);
  if (routine.takes("incy")) c.incy = draw_increment(random, level_1) * (paged ? 2048 : 1);
  if (routine.takes("form")) c.form = random.pick({-2, -1, -1, 0, 0, 1, 1});

  // A zero increment makes these a recurrence, which would soon overflow.
  const bool recurs = routine.kind == Kind::rotation || (level_1 && routine.takes("beta"));
  if (recurs && (c.incx == 0 || c.incy == 0)) c.n = std::min(c.n, 9);
  return c;
}

Case draw_ordinary(Case c, Random& random) {
  const Routine& routine = *entry_of(c.name).routine;
  c.seed = static_cast<int>(random.below(1000));
  c.values = random.pick({'R', 'W'});
  c.edge = random.pick({'E', 'S'});
  do {
    draw_scalars(c, random, false);
  } while (routine.kind == Kind::scale && c.alpha == 1.0);
  draw_leading_dimensions(c, random, false);
  if (routine.takes("incx")) c.incx = random.pick({1, 1, 2});
  if (routine.takes("incy")) c.incy = random.pick({1, 1, -2});
  return c;
}

}  // namespace conformance
