// The routines that take no array, and so are not in the table.

#include <cmath>
#include <limits>

#include "harness/libraries.h"
#include "harness/random.h"
#include "support/catch.h"

using namespace conformance;

namespace {

using Wide = long double;
using WideComplex = std::complex<Wide>;

template <class Real>
constexpr Wide epsilon = std::numeric_limits<Real>::epsilon();

template <class Real>
std::string name_of(const char* stem, bool fortran, bool is_complex = false) {
  const char letter = (is_complex ? "cz" : "sd")[sizeof(Real) == 8];
  return (fortran ? "" : "cblas_") + (letter + std::string(stem)) + (fortran ? "_" : "");
}

// Both signs of zero, of ordinary numbers, and of those whose squares overflow or underflow.
template <class Real>
std::vector<Real> magnitudes() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> all;
  for (const Real x : {Real(0), Real(1), Real(0.3), Real(4), Limits::max() / 4, Limits::min() * 3,
                       std::sqrt(Limits::max()) * 3, std::sqrt(Limits::min()) / 3}) {
    all.insert(all.end(), {x, -x});
  }
  return all;
}

template <class Real>
bool is_near(WideComplex got, WideComplex right) {
  return abs(got - right) <= 8 * epsilon<Real> * abs(right) + std::numeric_limits<Real>::min();
}

}  // namespace

TEMPLATE_TEST_CASE("Real rotg is the reference's, at any scale", "[scalars]", float, double) {
  using Real = TestType;
  const std::string name = name_of<Real>("rotg", GENERATE(false, true));
  for (const Real a : magnitudes<Real>()) {
    for (const Real b : magnitudes<Real>()) {
      Real got[4] = {a, b}, right[4] = {a, b};
      using Rotg = void(Real*, Real*, Real*, Real*);
      subject().function<Rotg>(name)(got, got + 1, got + 2, got + 3);
      reference().function<Rotg>(name)(right, right + 1, right + 2, right + 3);
      CAPTURE(name, a, b, got, right);
      CHECK(is_near<Real>(std::abs(got[0]), std::hypot(Wide{a}, Wide{b})));
      for (int i = 0; i < 4; ++i) CHECK((got[i] == right[i] || is_near<Real>(got[i], right[i])));
    }
  }
}

TEMPLATE_TEST_CASE("Complex rotg meets its definition, at any scale", "[scalars]", float, double) {
  using Real = TestType;
  using Complex = std::complex<Real>;
  const std::string name = name_of<Real>("rotg", GENERATE(false, true), true);
  const std::vector<Real> parts = magnitudes<Real>();
  Random random(1);
  const auto part = [&] { return parts[random.below(static_cast<Index>(parts.size()))]; };
  for (int trial = 0; trial < 3000; ++trial) {
    const Complex a{part(), part()}, b{part(), part()};
    Complex r = a, unchanged = b, s = NAN;
    Real c = NAN;
    subject().function<void(Complex*, Complex*, Real*, Complex*)>(name)(&r, &unchanged, &c, &s);

    const WideComplex f = a, g = b, phase = a == Complex{} ? 1 : f / abs(f);
    const Wide norm = std::hypot(abs(f), abs(g));
    CAPTURE(name, a, b, r, c, s);
    REQUIRE(is_near<Real>(r, phase * norm));
    REQUIRE(is_near<Real>(c, b == Complex{} ? 1 : abs(f) / norm));
    REQUIRE(is_near<Real>(s, b == Complex{} ? 0 : phase * conj(g) / norm));
    REQUIRE(unchanged == b);
  }
}

// H (x, y) = (x', 0), and H' diag(d1', d2') H = diag(d1, d2).
TEMPLATE_TEST_CASE("rotmg meets its defining equations", "[scalars]", float, double) {
  using Real = TestType;
  const bool fortran = GENERATE(false, true);
  const auto rotmg = [&](Real& d1, Real& d2, Real& x, Real y) {
    std::array<Real, 5> p = {NAN, NAN, NAN, NAN, NAN};
    const std::string name = name_of<Real>("rotmg", fortran);
    fortran ? subject().function<void(Real*, Real*, Real*, Real*, Real*)>(name)(&d1, &d2, &x, &y,
                                                                                p.data())
            : subject().function<void(Real*, Real*, Real*, Real, Real*)>(name)(&d1, &d2, &x, y,
                                                                               p.data());
    if (p[0] == -2) return std::array<Wide, 4>{1, 0, 0, 1};
    if (p[0] == 0) return std::array<Wide, 4>{1, p[3], p[2], 1};
    if (p[0] == 1) return std::array<Wide, 4>{p[1], 1, -1, p[4]};
    REQUIRE(p[0] == -1);
    return std::array<Wide, 4>{p[1], p[3], p[2], p[4]};
  };
  const auto adds_up = [](Wide a, Wide b, Wide sum) {
    return std::abs(a + b - sum) <= 16 * epsilon<Real> * (std::abs(a) + std::abs(b));
  };

  for (const Real d1 : {1e20, 3e7, 2.0, 1e-9}) {
    for (const Real d2 : {1e15, 0.7, 1e-9, 0.0}) {
      for (const auto& [x, y] : {std::pair<Real, Real>{2, 3}, {-5, 0.25}, {0, 1}, {1, 0}}) {
        Real e1 = d1, e2 = d2, rotated = x;
        const auto h = rotmg(e1, e2, rotated, y);
        CAPTURE(d1, d2, x, y, e1, e2, rotated, h);
        CHECK(adds_up(h[0] * x, h[1] * y, rotated));
        CHECK((d2 == 0 || adds_up(h[2] * x, h[3] * y, 0)));
        CHECK(adds_up(e1 * h[0] * h[0], e2 * h[2] * h[2], d1));
        CHECK(adds_up(e1 * h[1] * h[1], e2 * h[3] * h[3], d2));
        CHECK(adds_up(e1 * h[0] * h[1], e2 * h[2] * h[3], 0));
      }
    }
  }

  Real d1 = -1, d2 = 2, x = 3;  // a negative weight has no rotation
  CHECK(rotmg(d1, d2, x, 4) == std::array<Wide, 4>{});
  CHECK((d1 == 0 && d2 == 0 && x == 0));
}

TEMPLATE_TEST_CASE("cabs1 adds the magnitudes of the parts", "[scalars]", float, double) {
  const TestType z[] = {-3, 4.5};
  const std::string name = name_of<TestType>("cabs1", GENERATE(false, true));
  CHECK(subject().function<TestType(const TestType*)>(name)(z) == 7.5);
}

TEST_CASE("lsame ignores the case of letters, and of nothing else", "[scalars]") {
  using Lsame = int(const char*, const char*, std::size_t, std::size_t);
  const auto ours = subject().function<Lsame>("lsame_");
  const auto theirs = reference().function<Lsame>("lsame_");
  int differences = 0;
  for (char a = 1; a < 127; ++a) {
    for (char b = 1; b < 127; ++b) differences += ours(&a, &b, 1, 1) != theirs(&a, &b, 1, 1);
  }
  CHECK(differences == 0);
}
