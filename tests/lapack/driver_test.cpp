// What all drivers use: uploads in any order, and the search for NaN and Inf.
#include "lapack/driver.h"

#include "lapack/finite.h"
#include "support/catch.h"

namespace ferryblas::lapack {
namespace {

// By columns, by rows, and both from the far end.
template <class View>
std::array<View, 4> in_each_order(const View& columns) {
  View rows = columns;
  rows.row_stride = columns.cols;
  rows.col_stride = 1;
  return {columns, rows, columns.reversed(), rows.reversed()};
}

TEST_CASE("an upload gives the values that a view stands for, in any two orders") {
  using T = Complex128;
  // The last has several pieces.
  const auto [m, n] = GENERATE(table<Index, Index>({{1, 7}, {7, 1}, {37, 45}, {900, 700}}));
  const Band band = GENERATE(Band{}, upper_triangle);
  const bool conjugates = m == 37;
  std::vector<T> elements(m * n);
  for (Index e = 0; e < m * n; ++e) elements[e] = {static_cast<double>(e), 1};

  on_device<T>([&, m = m, n = n](Job& job) {
    const auto memory = job.allocate<T>(m, n), result = job.allocate<T>(m, n);
    for (const auto& order : in_each_order(Matrix<const T>{elements.data(), m, n, 1, m})) {
      const auto host = with_band(order, band).conjugated_if(conjugates);
      for (const auto& target : in_each_order<Resident<T>>(memory)) {
        const Resident<T> to = dense(target);
        fill(job, -1, -1, memory);
        upload(job, host, to);
        copy(job, with_band(to, band), result);
        const std::vector<T> found = job.read(result);
        Index wrong = 0;
        for (Index e = 0; e < m * n; ++e) wrong += found[e] != host(e % m, e / m) ? 1 : 0;
        CAPTURE(m, n, host.row_stride, to.row_stride);
        CHECK(wrong == 0);
      }
    }
  });
}

TEST_CASE("NaN and Inf are found wherever a view stores them, and nowhere else") {
  using T = Complex64;
  constexpr float inf = std::numeric_limits<float>::infinity();
  const auto [m, n] =
      GENERATE(table<Index, Index>({{1, 1}, {1, 5000}, {5000, 1}, {3, 3001}, {97, 131}}));
  const T bad = GENERATE(as<T>{}, T(-inf, 0), T(0, inf), T(NAN, 0));

  on_device<T>([&, m = m, n = n](Job& job) {
    const auto memory = job.allocate<T>(m, n);
    for (const auto& order : in_each_order<Resident<T>>(memory)) {
      const Resident<T> a = dense(order);
      for (const Index e : {Index{0}, m * n / 3, m * n - 1}) {
        const Index i = e % m, j = e / m;
        const T huge(std::numeric_limits<float>::max(), std::numeric_limits<float>::max());
        CAPTURE(m, n, a.row_stride, i, j);
        fill(job, huge, huge, a);
        CHECK(decline_unless_finite(job, a));
        fill(job, bad, bad, a.block({i, i + 1}, {j, j + 1}));
        CHECK(!decline_unless_finite(job, a.block({}, {}), a));
        CHECK(decline_unless_finite(job, strictly_lower(a)) == (i <= j));
      }
    }
  });
}

}  // namespace
}  // namespace ferryblas::lapack
