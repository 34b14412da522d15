// Times levels 1 and 2 from host arrays to a host result, beside the rate of the link.
// The data are small whole numbers, so every result but the norm is checked exactly.
#include <cblas.h>
#include <ferryblas.h>

#include <cmath>
#include <cstdio>
#include <functional>
#include <numeric>

#include "core/text.h"
#include "stream/measure.h"

using namespace ferryblas;

namespace {

constexpr int repeats = 5;
constexpr Index mib = Index{1} << 20;
constexpr double peak = 99;  // above every other value

using Array = std::vector<double>;

double value_at(Index position) {
  return static_cast<double>((static_cast<std::uint64_t>(position) * 0x9e3779b97f4a7c15 >> 60)) - 7;
}

// The values at `count` positions from `first` on.
Array values(Index first, Index count) {
  Array array(count);
  for (Index i = 0; i < count; ++i) array[i] = value_at(first + i);
  return array;
}

template <class Predicate>
bool all_below(Index count, Predicate holds) {
  Index i = 0;
  while (i < count && holds(i)) ++i;
  return i == count;
}

class Table {
 public:
  explicit Table(Index bytes) : bytes_(static_cast<double>(bytes)) {
    runtime::Context& context = runtime::Context::serving(Type::d);
    link_ = stream::link_rate(context, runtime::up, 32 * mib);
    std::printf("%s: link %.1f GB/s; %td MiB of doubles; best of %d\n",
                context.device().description().name.c_str(), link_ / 1e9, bytes / mib, repeats);
    std::printf("%-8s %9s %8s %8s  result\n", "routine", "ms", "GB/s", "of link");
  }

  // `is_right` is asked once, after all the repeats.
  void add(const char* name, const std::function<void()>& call,
           const std::function<bool()>& is_right) {
    const auto launches = ferryblas_kernel_launches();
    const double seconds = resident::best_time(repeats, call);
    const bool right = ferryblas_kernel_launches() > launches && is_right();
    std::printf("%-8s %9.2f %8.1f %8.2f  %s\n", name, seconds * 1e3, bytes_ / seconds / 1e9,
                bytes_ / seconds / link_, right ? "right" : "WRONG");
    all_right_ = all_right_ && right;
  }

  bool all_right() const { return all_right_; }

 private:
  double bytes_;
  double link_;
  bool all_right_ = true;
};

// Two vectors take half of the elements each.
void level1(Table& table, int n) {
  Array x = values(0, n);
  const int half = n / 2;
  double* const y = x.data() + half;
  double result = 0;
  table.add(
      "dot", [&] { result = cblas_ddot(half, x.data(), 1, y, 1); },
      [&] { return result == std::inner_product(x.data(), y, y, 0.0); });
  table.add(
      "nrm2", [&] { result = cblas_dnrm2(n, x.data(), 1); },
      [&] {
        const double norm = std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0));
        return std::abs(result - norm) <= 1e-15 * norm;
      });
  table.add(
      "axpy", [&] { cblas_daxpy(half, 2, x.data(), 1, y, 1); },
      [&] {
        return all_below(half,
                         [&](Index i) { return y[i] == value_at(half + i) + 2 * repeats * x[i]; });
      });
  const std::size_t planted = x.size() - x.size() / 3;
  x[planted] = -peak;
  std::size_t found = 0;
  table.add(
      "iamax", [&] { found = cblas_idamax(n, x.data(), 1); }, [&] { return found == planted; });
}

void general(Table& table, int n) {
  Array a = values(0, Index{n} * n);
  const Array x = values(-n, n);
  Array y(n);
  for (const CBLAS_TRANSPOSE trans : {CblasNoTrans, CblasTrans}) {
    const bool plain = trans == CblasNoTrans;
    table.add(
        plain ? "gemv" : "gemv T",
        [&] {
          cblas_dgemv(CblasColMajor, trans, n, n, 1, a.data(), n, x.data(), 1, 0, y.data(), 1);
        },
        [&] {
          Array exact(n);
          for (Index j = 0; j < n; ++j) {
            for (Index i = 0; i < n; ++i) exact[plain ? i : j] += a[i + j * n] * x[plain ? j : i];
          }
          return y == exact;
        });
  }
  table.add(
      "ger", [&] { cblas_dger(CblasColMajor, n, n, 1, x.data(), 1, y.data(), 1, a.data(), n); },
      [&] {
        return all_below(n, [&](Index j) {
          return all_below(n, [&](Index i) {
            return a[i + j * n] == value_at(i + j * n) + repeats * x[i] * y[j];
          });
        });
      });
}

void symmetric(Table& table, int n) {
  const Array a = values(0, Index{n} * n);
  const Array x = values(-n, n);
  Array y(n);
  table.add(
      "symv",
      [&] {
        cblas_dsymv(CblasColMajor, CblasLower, n, 1, a.data(), n, x.data(), 1, 0, y.data(), 1);
      },
      [&] {
        Array exact(n);
        for (Index j = 0; j < n; ++j) {
          exact[j] += a[j + j * n] * x[j];
          for (Index i = j + 1; i < n; ++i) {
            exact[i] += a[i + j * n] * x[j];
            exact[j] += a[i + j * n] * x[i];
          }
        }
        return y == exact;
      });
}

}  // namespace

int main(int argc, char** argv) try {
  const int size = argc > 1 ? parse_number<int>(trimmed(argv[1])).value_or(0) : 512;
  if (argc > 2 || size < 1 || size > 8192) {
    std::fputs("Usage: bench_vectors [MiB of operands: 1 to 8192, by default 512]\n", stderr);
    return 2;
  }
  ferryblas_set("mode", "device");
  const int elements = size * static_cast<int>(mib / sizeof(double));
  Table table(size * mib);
  level1(table, elements);
  general(table, static_cast<int>(std::sqrt(elements)));
  symmetric(table, static_cast<int>(std::sqrt(2.0 * elements)));  // one triangle has them all
  return table.all_right() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
