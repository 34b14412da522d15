// Auto beside OpenBLAS and the device, over all three levels, with the device already open.
// Usage: routing_sweep [LARGEST], for sizes up to LARGEST (8192).
#include <array>
#include <cmath>
#include <functional>

#include "pair.h"

namespace routing {
namespace {

// Elements of `a` are tiny, so a triangle with a unit diagonal can be applied again and again.
template <class Real>
struct Arrays {
  explicit Arrays(std::size_t size) : a(size), b(size), c(size) {
    for (std::size_t i = 0; i < size; ++i) {
      a[i] = static_cast<Real>(static_cast<int>(i * 7919 % 2003) - 1001) / Real{1e9};
      b[i] = static_cast<Real>(static_cast<int>(i * 104729 % 1999) - 999) / 999;
    }
  }
  std::vector<Real> a, b, c;
};

struct Row {
  std::string name;
  std::array<double, 3> seconds;  // OpenBLAS, the device, auto
  const char* first_route;        // that auto took
  const char* last_route;

  double ratio() const { return (seconds[2] - 25e-9) / std::min(seconds[0], seconds[1]); }

  void print() const {
    std::printf("%-28s %11.2f %11.2f %11.2f  %-6s %-6s %5.2f\n", name.c_str(), 1e6 * seconds[0],
                1e6 * seconds[1], 1e6 * seconds[2], first_route, last_route, ratio());
  }
};

class Sweep {
 public:
  Sweep() {
    if (FUNCTION(ours_, ferryblas_open_device)("sdz") != 0) fail("no device");
    print_host();
    std::printf("device: %s\n", FUNCTION(ours_, ferryblas_device_name)());
    print_heading();
  }

  // call(function) makes the call, and writes to the first `written` elements of arrays.c.
  template <class Function, class Real, class Call>
  void time(const char* symbol, const std::string& shape, Arrays<Real>& arrays, long written,
            Call call) {
    Function* theirs = Blas{}.find<Function>(symbol);
    Function* ours = ours_.find<Function>(symbol);
    const std::string name = std::string(symbol).substr(sizeof "cblas") + ' ' + shape;
    std::vector<Real> expected;
    const auto reset = [&] { std::copy_n(arrays.b.begin(), written, arrays.c.begin()); };
    const auto check = [&] {
      const std::ptrdiff_t step = 1 + 2 * (written >> 20);
      double error = 0;
      double size = 0;
      for (std::ptrdiff_t i = 0; i < written; i += step) {
        if (std::ssize(expected) == i / step) expected.push_back(arrays.c[i]);
        error += std::abs(arrays.c[i] - expected[i / step]);
        size += std::abs(expected[i / step]);
      }
      if (!(error <= 1e4 * std::numeric_limits<Real>::epsilon() * size)) fail(name + " is wrong");
    };
    measure(name, reset, check, [&](int way, long count) {
      Function* function = way == 0 ? theirs : ours;
      return seconds_each(count, [&] { call(function); });
    });
  }

  void print_worst() {
    std::ranges::sort(rows_, std::ranges::greater{}, &Row::ratio);
    const auto over = std::ranges::count_if(rows_, [](const Row& r) { return r.ratio() > 1.1; });
    std::printf("\n%td of %zu calls take more than 1.1 times the better route. The worst:\n", over,
                rows_.size());
    print_heading();
    for (std::size_t i = 0; i < std::min<std::size_t>(rows_.size(), 20); ++i) rows_[i].print();
  }

 private:
  static void print_heading() {
    std::printf("%-28s %11s %11s %11s  %-6s %-6s %5s\n", "microseconds", "OpenBLAS", "device",
                "auto", "first", "last", "ratio");
  }

  // The ways take turns, for longer while auto lags, so as to tell a wrong route from a noisy
  // machine. Each turn has a median, and a way's best turn counts.
  // The device leaves the caches cold, so OpenBLAS and auto follow it alternately.
  void measure(const std::string& name, const std::function<void()>& reset,
               const std::function<void()>& check, const std::function<double(int, long)>& run) {
    const auto enter = [&](int way) { set_("mode", way == 1 ? "device" : "auto"); };
    const auto route_of_one_call = [&](double& seconds) {
      const auto before = count_(nullptr, FERRYBLAS_ROUTE_DEVICE).calls;
      seconds = std::min(seconds, run(2, 1));
      return count_(nullptr, FERRYBLAS_ROUTE_DEVICE).calls > before ? "device" : "host";
    };
    Row row{name, {HUGE_VAL, HUGE_VAL, HUGE_VAL}, "", ""};
    std::array<double, 3> rough = row.seconds;
    for (int way = 0; way < 3; ++way) {
      enter(way);
      reset();
      if (way == 2) row.first_route = route_of_one_call(rough[2]);
      if (way != 2) rough[way] = run(way, 1);
      check();
    }
    rough[1] = (enter(1), run(1, 1));  // the first may have built kernels
    const auto has_time = [&, start = std::chrono::steady_clock::now()] {
      const std::chrono::milliseconds allowed(row.ratio() > 1.1 ? 3000 : 200);
      return std::chrono::steady_clock::now() < start + allowed;
    };
    for (int round = 0; round < 4 || has_time(); ++round) {
      for (const int way : {1, round % 2 * 2, 2 - round % 2 * 2}) {
        const bool is_hopeless = rough[way] > 2e-3 && rough[way] > 3 * std::min(rough[0], rough[1]);
        if (way != 2 && is_hopeless) {
          row.seconds[way] = rough[way];
          continue;
        }
        enter(way);
        const long count = std::clamp(std::lround(2e-4 / rough[way]), 1L, 2000L);
        std::vector<double> turn(rough[way] > 0.02 ? 2 : 5);
        for (double& seconds : turn) seconds = run(way, count);
        rough[way] = median(turn);
        row.seconds[way] = std::min(row.seconds[way], rough[way]);
      }
    }
    row.last_route = route_of_one_call(rough[2]);
    row.print();
    rows_.push_back(row);
  }

  Blas ours_ = load_ferryblas();
  decltype(&ferryblas_set) set_ = FUNCTION(ours_, ferryblas_set);
  decltype(&ferryblas_count) count_ = FUNCTION(ours_, ferryblas_count);
  std::vector<Row> rows_;
};

std::string shape(std::initializer_list<int> extents) {
  std::string text;
  for (const int extent : extents) text += (text.empty() ? "" : "x") + std::to_string(extent);
  return text;
}

#define TIME(function, extents, written, call) \
  sweep.time<decltype(function)>(#function, shape extents, arrays, written, [&](auto f) { call; })

constexpr auto cols = CblasColMajor;
constexpr auto plain = CblasNoTrans;
constexpr auto lower = CblasLower;

void sweep_doubles(Sweep& sweep, int top) {
  Arrays<double> arrays(1L * top * top);
  const double* a = arrays.a.data();
  const double* b = arrays.b.data();
  double* c = arrays.c.data();
  const auto up_to_top = [&](std::vector<int> sizes) {
    std::erase_if(sizes, [&](int n) { return n > top; });
    return sizes;
  };
  const auto gemm = [&](int m, int n, int k, double beta) {
    TIME(cblas_dgemm, ({m, n, k}), 1L * m * n,
         f(cols, plain, plain, m, n, k, 1, a, m, b, k, beta, c, m));
  };
  const auto gemv = [&](int m, int n) {
    TIME(cblas_dgemv, ({m, n}), m, f(cols, plain, m, n, 1, a, m, b, 1, 0, c, 1));
  };
  for (const int n : {1, 64, top, top * top / 64, top * top / 8}) {
    TIME(cblas_ddot, ({n}), 1, *c = f(n, b, 1, b, 1));
    TIME(cblas_dnrm2, ({n}), 1, *c = f(n, b, 1));
    TIME(cblas_idamax, ({n}), 1, *c = static_cast<double>(f(n, b, 1)));
    TIME(cblas_daxpy, ({n}), n, f(n, 2, a, 1, c, 1));
  }
  for (const int n : up_to_top({1, 32, 512, 2048, 8192})) {
    gemv(n, n);
    TIME(cblas_dsymv, ({n}), n, f(cols, lower, n, 1, a, n, b, 1, 0, c, 1));
    TIME(cblas_dtrsv, ({n}), n, f(cols, lower, plain, CblasUnit, n, a, n, c, 1));
    TIME(cblas_dger, ({n, n}), 1L * n * n, f(cols, n, n, 1, a, 1, b, 1, c, n));
  }
  gemv(top, 64);
  gemv(64, top);
  for (const int n : up_to_top(
           {1, 4, 16, 32, 64, 96, 128, 192, 256, 320, 384, 512, 768, 1024, 2048, 4096, 8192})) {
    gemm(n, n, n, 0);
  }
  for (const int thin : up_to_top({8, 64, 256})) {
    gemm(top, top, thin, 1);
    gemm(top / 4, top / 4, thin, 1);
    gemm(top, thin, top, 0);
    gemm(top, thin, thin, 0);
    gemm(thin, thin, top, 0);
  }
  for (const int n : up_to_top({8, 128, 256, 512, 1024, 4096})) {
    const long all = 1L * n * n;
    TIME(cblas_dsyrk, ({n, n}), all, f(cols, lower, plain, n, n, 1, b, n, 0, c, n));
    TIME(cblas_dsymm, ({n, n}), all, f(cols, CblasLeft, lower, n, n, 1, a, n, b, n, 0, c, n));
    TIME(cblas_dtrmm, ({n, n}), all,
         f(cols, CblasLeft, lower, plain, CblasUnit, n, n, 1, a, n, c, n));
    TIME(cblas_dtrsm, ({n, n}), all,
         f(cols, CblasLeft, lower, plain, CblasUnit, n, n, 1, a, n, c, n));
  }
  for (const auto& extents : {std::array{top, 64}, std::array{64, top}}) {
    const int m = extents[0];
    const int n = extents[1];
    TIME(cblas_dtrsm, ({m, n}), 1L * m * n,
         f(cols, CblasLeft, lower, plain, CblasUnit, m, n, 1, a, m, c, m));
  }
  const std::array<double, 2> one{1, 0};
  const std::array<double, 2> zero{};
  for (int n = 32; n <= top / 4; n *= 2) {
    TIME(cblas_zgemm, ({n, n, n}), 2L * n * n,
         f(cols, plain, plain, n, n, n, one.data(), a, n, b, n, zero.data(), c, n));
  }
}

void sweep_floats(Sweep& sweep, int top) {
  Arrays<float> arrays(1L * top * top);
  for (int n = 64; n <= top; n *= 2) {
    TIME(cblas_sgemm, ({n, n, n}), 1L * n * n,
         f(cols, plain, plain, n, n, n, 1, arrays.b.data(), n, arrays.b.data(), n, 0,
           arrays.c.data(), n));
  }
}

}  // namespace
}  // namespace routing

int main(int argc, char** argv) {
  const int top = std::max(argc == 2 ? std::stoi(argv[1]) : 8192, 64);
  routing::Sweep sweep;
  routing::sweep_doubles(sweep, top);
  routing::sweep_floats(sweep, top / 4);
  sweep.print_worst();
}
