// Double precision from integers, element by element against exact arithmetic.
#include <span>

#include "exact_sum.h"
#include "on_device.h"
#include "resident/blas.h"
#include "support/catch.h"

namespace ferryblas::stream {
namespace {

using Element = std::function<double(Index, Index)>;

struct Dense : Matrix<double> {
  std::vector<double> elements;

  Dense(Index height, Index width, const Element& element)
      : Matrix<double>{nullptr, height, width, 1, height}, elements(height * width) {
    data = elements.data();
    for (Index e = 0; e < height * width; ++e) elements[e] = element(e % height, e / height);
  }
  Dense(const Dense&) = delete;
};

class Draws {
 public:
  double normal() { return normal_(random_); }
  int whole(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }

  // Normal numbers times the power of two that `exponent` gives for their place.
  Element scaled(const std::function<Index(Index, Index)>& exponent) {
    return [=, this](Index i, Index j) {
      return std::ldexp(normal(), static_cast<int>(exponent(i, j)));
    };
  }
  Element ordinary() {
    return [this](Index, Index) { return normal(); };
  }
  Element sparse(int one_in) {
    return [=, this](Index, Index) { return whole(1, one_in) == 1 ? normal() : 0; };
  }

 private:
  std::mt19937_64 random_{7};
  std::normal_distribution<double> normal_;
};

// Runs the product from integers, and returns the share of it that the guard rejected.
template <class T>
double rejected_share(const Product<T>& product) {
  const SettingHeld integers("double", "integer");
  const resident::DoubleOperations before = resident::double_operations();
  run_on_device<T>(product);
  const resident::DoubleOperations after = resident::double_operations();
  REQUIRE(after.integer > before.integer);
  REQUIRE(after.floating == before.floating);
  return static_cast<double>(after.recomputed - before.recomputed) /
         static_cast<double>(after.integer - before.integer);
}

// The largest error of an element of c = a b, in units of (sqrt(k) + 2) 2^-53 |a||b|. A result that
// underflows is allowed half of the smallest double for each term. Elements that are
// the same in `excused` do not count.
double worst_error(const Matrix<const double>& a, const Matrix<const double>& b,
                   const Matrix<double>& c, const Matrix<double>& excused = {}) {
  long double worst = 0;
  const Dense rows(a.cols, a.rows, a.transposed()), cols(b.rows, b.cols, b);
  for (Index j = 0; j < c.cols; ++j) {
    for (Index i = 0; i < c.rows; ++i) {
      if (!(std::isfinite(c(i, j)))) FAIL("at " << i << ", " << j);
      if (!excused.empty() && c(i, j) == excused(i, j)) continue;
      ExactSum difference;
      long double size = 0;
      for (Index k = 0; k < a.cols; ++k) {
        const double x = rows.elements[k + i * a.cols], y = cols.elements[k + j * a.cols];
        difference.add(x, y);
        size += std::abs(static_cast<long double>(x) * y);
      }
      difference.add(-1, c(i, j));
      const long double bound = (std::sqrt(a.cols) + 2) * 0x1p-53L * size + 0x1p-1075L * a.cols;
      worst = std::max(worst, std::abs(difference.value()) / bound);
    }
  }
  return static_cast<double>(worst);
}

// Holds every element to the bound, and returns the share that was rejected.
double checked_product(const Matrix<const double>& a, const Matrix<const double>& b) {
  const Dense c(a.rows, b.cols, [](Index, Index) { return NAN; });
  const double share = rejected_share(Product<double>{1, a, b, 0, c});
  CHECK(worst_error(a, b, c) <= 1);
  return share;
}

constexpr Index m = 137, n = 70, k = 150;

TEST_CASE("ordinary operands pass the guard whole", "[integers]") {
  Draws draw;
  const auto share = [&](const Element& a, const Element& b, Index depth = k) {
    return checked_product(Dense(m, depth, a), Dense(depth, n, b));
  };
  CHECK(share(draw.ordinary(), draw.ordinary()) == 0);
  CHECK(share(draw.ordinary(), draw.ordinary(), 1) == 0);
  CHECK(share(draw.scaled([](Index i, Index) { return 7 * i - 500; }),
              draw.scaled([](Index, Index j) { return 480 - 14 * j; })) == 0);
  CHECK(share(draw.scaled([](Index i, Index l) { return (i + l) % 3 - 1060; }),
              draw.scaled([](Index, Index) { return 900; })) == 0);
  CHECK(share(draw.scaled([](Index, Index) { return -530; }),
              draw.scaled([](Index, Index j) { return -500 - j; })) == 0);
}

TEST_CASE("zeros by structure do not send a product back", "[integers]") {
  Draws draw;
  const Element lower = [&](Index i, Index j) { return i >= j ? draw.normal() : 0; };
  const Element blocks = [&](Index i, Index j) { return i / 40 == j / 40 ? draw.normal() : 0; };
  for (const Element& element : {lower, blocks, draw.sparse(20)}) {
    CHECK(checked_product(Dense(m, k, element), Dense(k, m, element)) < 0.01);
  }

  // What a triangle does not store is never read, and here it is NaN.
  Dense triangle(300, 300, [&](Index i, Index j) { return i <= j ? draw.normal() : NAN; });
  triangle.band = upper_triangle;
  const Dense b(300, 9, draw.ordinary());
  const Dense c(300, 9, static_cast<const Matrix<double>&>(b));
  CHECK(rejected_share(Product<double>{1, triangle, c, 0, c}) == 0);
  CHECK(worst_error(triangle, b, c) <= 1);
}

TEST_CASE("small elements beside large ones keep their digits", "[integers]") {
  Draws draw;
  const auto needs_the_guard = [&](const Element& a, const Element& b) {
    return checked_product(Dense(m, k, a), Dense(k, n, b)) > 0;
  };
  SECTION("a Gaussian kernel matrix") {
    const Element kernel = [](Index i, Index j) {
      return std::exp(-0.02 * static_cast<double>((i - j) * (i - j)));
    };
    CHECK(needs_the_guard(kernel, kernel));
  }
  SECTION("exponents from all over the range") {
    const Element wild = draw.scaled([&](Index, Index) { return draw.whole(-500, 500); });
    CHECK(needs_the_guard(wild, wild));
  }
  SECTION("a tiny common pair among zeros") {
    const auto hidden = [&](Index parity) -> Element {
      return [&, parity](Index i, Index j) {
        const Index l = parity == 0 ? j : i;
        return l == 77 ? 0x1p-200 * draw.normal() : l % 2 == parity ? draw.normal() : 0;
      };
    };
    CHECK(needs_the_guard(hidden(0), hidden(1)));
  }
  SECTION("cyclic shifts of x D and x / D") {
    const Dense x(k, 1, [&](Index, Index) { return 1 + draw.whole(0, 1 << 30) / 3e9; });
    const auto graded = [&](Index at, int sign) {
      return std::ldexp(x(at % k, 0), sign * static_cast<int>(at % k - k / 2));
    };
    CHECK(needs_the_guard([&](Index i, Index l) { return graded(i + l, 1); },
                          [&](Index l, Index j) { return graded(j + l, -1); }));
  }
  SECTION("subnormal numbers beside normal ones") {
    CHECK(needs_the_guard(draw.scaled([](Index, Index l) { return l == 0 ? 0 : -1050; }),
                          draw.scaled([](Index l, Index) { return l == 0 ? -1050 : 100; })));
  }
  SECTION("one bad row, whose elements are recomputed one by one") {
    const double share = checked_product(
        Dense(m, k, draw.scaled([](Index i, Index l) { return i == 5 && l == 0 ? 90 : 0; })),
        Dense(k, n, draw.scaled([](Index l, Index) { return l == 0 ? -90 : 0; })));
    CHECK(share == 1.0 / m);
  }
}

// The rest of a tile is multiplied too, from whatever an earlier call has left there.
TEST_CASE("stale bytes past the last column do not sway the guard", "[integers]") {
  Draws draw;
  constexpr Index cols = 75;
  const Dense a(m, k, draw.scaled([](Index, Index l) { return l % 2 * 300; }));
  const Dense b(k, cols, draw.scaled([](Index l, Index) { return (l + 1) % 2 * 300; }));
  const Dense c(m, cols, draw.ordinary());
  const SettingHeld integers("double", "integer");
  runtime::Job job(runtime::Context::serving(Type::d));
  const auto& multiplier = resident::multiplier_for(job, Type::d, {m, cols, k});
  job.run([&] {
    const auto left = job.upload<double>(a), right = job.upload<double>(b);
    const auto product = job.allocate<double>(m, cols);
    {
      const Index count = multiplier.prepared_bytes(resident::Side::right, cols, {k}) / 8;
      const auto stale = std::bit_cast<double>(0x8080'8080'8080'8080);
      const std::array freed{job.allocate<double>(count), job.allocate<double>(count),
                             job.allocate<double>(count), job.allocate<double>(count)};
      for (const auto& memory : freed) resident::fill(job, stale, stale, memory);
    }
    resident::gemm<double>(job, multiplier, 1, left, right, 0, product);
    job.download(product, c);
  });
  CHECK(worst_error(a, b, c) <= 1);
}

// Floating point itself can miss the bound here, as it adds many small terms to a large one.
TEST_CASE(
    "on either side of the guard's limit, an element is within the bound or is floating point's",
    "[integers]") {
  Draws draw;
  for (const int spread : {4, 10, 12, 14, 16, 30}) {
    const Element peaked = draw.scaled([=](Index i, Index j) { return i == j ? spread : 0; });
    const Dense a(n, k, peaked), b(k, n, peaked), c(n, n, peaked), native(n, n, peaked);
    const double share = rejected_share(Product<double>{1, a, b, 0, c});
    const SettingHeld floating_point("double", "native");
    run_on_device<double>(Product<double>{1, a, b, 0, native});
    CAPTURE(spread, share);
    CHECK(worst_error(a, b, c, native) <= 1);
    CHECK((spread == 4 ? share == 0 : spread < 30 || share > 0.9));
  }
}

TEST_CASE("a sum of more terms than 32 bits can count is within the bound", "[integers]") {
  Draws draw;
  constexpr Index deep = (Index{1} << 17) + 1000;
  const Element constant = [](Index, Index) { return 1.0 / 3; };
  for (const Element& element : {draw.ordinary(), constant}) {
    CHECK(checked_product(Dense(2, deep, element), Dense(deep, 3, element)) == 0);
  }
}

TEST_CASE("whole numbers come out exact", "[integers]") {
  Draws draw;
  const Element whole = [&](Index, Index) { return draw.whole(-(1 << 22), 1 << 22); };
  Dense a(m, k, whole), b(k, n, whole);
  for (Index i = 0; i < m; ++i) *a.address(i, 0) = std::ldexp(1, static_cast<int>(i));
  for (Index j = 0; j < n; ++j) *b.address(0, j) = 0;
  for (Index l = 1; l < k; ++l) {  // a sum whose bound allows an error of several units
    *a.address(63, l) = l == 1 ? 0x1p52 : l == 2 ? 3 : 0;
    for (Index j = 0; j < n; ++j) *b.address(l, j) = l <= 2 ? 1 : b(l, j);
  }
  const Dense c(m, n, [](Index, Index) { return 0; });
  const Product<double> product{1, a, b, 0, c};
  const std::vector<double> wanted = expected(product);
  CHECK(rejected_share(product) < 0.6);
  CHECK((c.elements == wanted));
}

TEST_CASE("NaN and Inf stay in their rows and columns, and each call gives the same bits",
          "[integers]") {
  Draws draw;
  const Dense a(m, k, draw.ordinary()), b(k, n, draw.ordinary());
  const auto product = [&] {
    const Dense c(m, n, [](Index, Index) { return 0; });
    rejected_share(Product<double>{1, a, b, 0, c});
    return c.elements;
  };
  const std::vector<double> clean = product();
  *a.address(3, 9) = NAN;
  *b.address(20, 5) = INFINITY;
  const std::vector<double> spoilt = product();
  for (Index e = 0; e < m * n; ++e) {
    const Index i = e % m, j = e / m;
    const double wanted = j == 5 ? a(i, 20) * INFINITY : clean[e];
    if (!(i == 3 ? std::isnan(spoilt[e]) : spoilt[e] == wanted)) FAIL("at " << i << ", " << j);
  }
  const std::vector<double> again = product();
  CHECK(std::ranges::equal(std::as_bytes(std::span(again)), std::as_bytes(std::span(spoilt))));
}

TEST_CASE("complex products hold each part to the bound", "[integers]") {
  Draws draw;
  const bool is_real = GENERATE(false, true);  // then every imaginary part is zero by structure
  const Element part = [&](Index i, Index) { return is_real && i % 2 == 1 ? 0 : draw.normal(); };
  const Dense a(2 * m, k, part), b(2 * k, n, part), c(2 * m, n, [](Index, Index) { return NAN; });
  const auto complex = [](const Dense& x) {
    return Matrix<Complex128>{reinterpret_cast<Complex128*>(x.data), x.rows / 2, x.cols, 1,
                              x.rows / 2};
  };
  CHECK(rejected_share(Product<Complex128>{1, complex(a), complex(b), 0, complex(c)}) == 0);
  const Dense as_real(2 * m, 2 * k, [&](Index i, Index l) {
    return l % 2 == 0 ? a(i, l / 2) : i % 2 == 0 ? -a(i + 1, l / 2) : a(i - 1, l / 2);
  });
  CHECK(worst_error(as_real, b, c) <= 1);
}

}  // namespace
}  // namespace ferryblas::stream
