// Products that outgrow the memory cap, 32-bit indices and the GPU, and many at once: their time,
// and what they add to the process's resident memory. Every element of every result is checked.
//
//   bench_memory [DIVISOR]    divides each extent, for a small machine; the default needs 16 GiB
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <functional>
#include <thread>

#include "cblas.h"
#include "core/text.h"
#include "device/queue.h"
#include "ferryblas.h"
#include "process/cores.h"

namespace {

using namespace ferryblas;  // NOLINT(google-build-using-namespace)
using Clock = std::chrono::steady_clock;

constexpr Index mib = Index{1} << 20;

void on_threads(Index count, const std::function<void(Index)>& body) {
  std::vector<std::jthread> threads;
  for (Index thread = 0; thread < count; ++thread) threads.emplace_back(body, thread);
}

void in_parallel(Index size, const std::function<void(Range)>& body) {
  const Index cores = available_cores();
  on_threads(cores, [&](Index i) { body({size * i / cores, size * (i + 1) / cores}); });
}

// From -4 to 3, so that sums are exact.
int whole_number(std::uint64_t position) {
  position *= 0x9e37'79b9'7f4a'7c15;
  return static_cast<int>((position ^ position >> 32) * 0xff51'afd7'ed55'8ccd >> 61) - 4;
}

template <class T>
struct Operand {
  Operand(Index rows, Index cols, Index seed) : rows(rows), cols(cols), data(new T[rows * cols]) {
    in_parallel(rows * cols, [&](Range part) {
      for (Index i = part.begin; i < part.end; ++i) data[i] = whole_number(i + (seed << 40));
    });
  }

  // x' times this matrix.
  std::vector<double> weighed(const std::vector<double>& x) const {
    std::vector<double> sums(cols);
    in_parallel(cols, [&](Range part) {
      for (Index j = part.begin; j < part.end; ++j) {
        for (Index i = 0; i < rows; ++i) sums[j] += x[i] * data[i + j * rows];
      }
    });
    return sums;
  }

  Index rows;
  Index cols;
  std::unique_ptr<T[]> data;
};

template <class T>
struct Gemm {
  Gemm(Index m, Index n, Index k, Index seed)
      : a(m, k, 3 * seed), b(k, n, 3 * seed + 1), c(m, n, 3 * seed + 2) {}

  void operator()() {
    const auto call = [&](auto gemm) {
      gemm(CblasColMajor, CblasNoTrans, CblasNoTrans, c.rows, c.cols, a.cols, 1, a.data.get(),
           a.rows, b.data.get(), b.rows, 0, c.data.get(), c.rows);
    };
    if constexpr (std::is_same_v<T, float>) {
      call(cblas_sgemm);
    } else {
      call(cblas_dgemm);
    }
  }

  // Freivalds' check, with no weight zero.
  bool is_right() const {
    std::vector<double> x(c.rows);
    for (Index i = 0; i < c.rows; ++i) x[i] = 1 + i % 251;
    return c.weighed(x) == b.weighed(a.weighed(x));
  }

  Operand<T> a, b, c;
};

Index resident_bytes() {
  Index pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

// The same product on each of `threads` threads, with numbers of its own.
template <class T>
bool measure(const char* name, Index m, Index n, Index k, Index threads = 1) {
  Gemm<T>(16, 16, 16, 0)();  // loads the driver and the kernels, which are not our buffers
  std::vector<Gemm<T>> products;
  for (Index seed = 0; seed < threads; ++seed) products.emplace_back(m, n, k, seed);
  const Index before = resident_bytes();
  Index peak = before;
  std::jthread watcher([&](const std::stop_token& token) {
    for (; !token.stop_requested(); usleep(5000)) peak = std::max(peak, resident_bytes());
  });
  ferryblas_reset_counts();
  const auto start = Clock::now();
  on_threads(threads, [&](Index thread) { products[thread](); });
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  watcher = {};
  peak = std::max(peak, resident_bytes());

  const bool on_device = ferryblas_count(nullptr, FERRYBLAS_ROUTE_HOST).calls == 0;
  const bool is_right = on_device && std::ranges::all_of(products, &Gemm<T>::is_right);
  std::printf("%-22s %cgemm %6ld %6ld %6ld %9ld %9.0f %8.2f %10ld  %s\n", name, letter(type_of<T>),
              m, n, k, threads * (m * k + k * n + m * n) * Index{sizeof(T)} / mib, seconds * 1e3,
              2e-12 * static_cast<double>(threads * m * n * k) / seconds, (peak - before) / mib,
              is_right ? "right" : "WRONG");
  return is_right;
}

// Each case has a process of its own, so that it pays for all its buffers.
pid_t start(const std::function<bool()>& body) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) std::exit(body() ? 0 : 1);
  return child;
}

bool succeeds(const std::function<bool()>& body) {
  int status = -1;
  waitpid(start(body), &status, 0);
  return status == 0;
}

// Takes the device's memory but for about `spared` bytes, and stops until it is continued.
bool hold_memory(Index spared) {
  constexpr Index piece = 128 * mib;
  if (device::chosen(/*needs_double=*/true).shares_host_memory) return false;
  const device::Device gpu(device::chosen(/*needs_double=*/true));
  const device::Queue queue(gpu);
  std::vector<device::Buffer> held;
  try {
    while (std::ssize(held) < gpu.description().memory / piece)
      held.push_back(queue.allocate(piece));
  } catch (const Error& full) {
    std::printf("another process took %ld MiB, until %s\n", std::ssize(held) * piece / mib,
                full.what());
  }
  held.resize(std::max<Index>(std::ssize(held) - spared / piece, 0));
  std::fflush(stdout);
  return raise(SIGSTOP) == 0;
}

bool succeeds_beside_a_hoarder(Index spared, const std::function<bool()>& body) {
  const pid_t hoarder = start([&] { return hold_memory(spared); });
  int status = 0;
  waitpid(hoarder, &status, WUNTRACED);
  if (!WIFSTOPPED(status)) {
    std::printf("no other process holds the device: its memory is the host's, or it failed\n");
    return WIFEXITED(status);
  }
  const bool result = succeeds(body);
  kill(hoarder, SIGCONT);
  waitpid(hoarder, &status, 0);
  return result;
}

}  // namespace

int main(int argc, char** argv) {
  const Index d = argc == 2 ? parse_number<Index>(argv[1]).value_or(0) : 1;
  if (argc > 2 || d < 1 || d > 64)
    return std::puts("usage: bench_memory [DIVISOR from 1 to 64]"), 2;
  ferryblas_set("mode", "device");
  bool passed = succeeds([] {
    return std::printf("device: %s\n", device::chosen(/*needs_double=*/true).name.c_str());
  });
  std::printf("%-22s %5s %6s %6s %6s %9s %9s %8s %10s\n", "", "", "m", "n", "k", "MiB", "ms",
              "TFLOP/s", "MiB added");

  const std::string cap = std::to_string(std::max<Index>(256 / (d * d), 1)) + "M";
  for (const Index n : {5376 / d, 10752 / d, 21504 / d}) {
    passed &= succeeds([&] {
      ferryblas_set("device_memory", cap.c_str());
      return measure<double>(("a cap of " + cap).c_str(), n, n, n);
    });
  }
  passed &= succeeds([&] { return measure<float>("a long A", 65536 / d, 512 / d, 33000 / d); });
  passed &= succeeds([&] { return measure<float>("a long C", 46400 / d, 46400 / d, 64 / d); });
  passed &=
      succeeds([&] { return measure<double>("64 threads", 2048 / d, 2048 / d, 2048 / d, 64); });
  const Index n = 16384 / d;
  passed &= succeeds([&] { return measure<double>("a free device", n, n, n); });
  passed &= succeeds_beside_a_hoarder(
      1536 * mib, [&] { return measure<double>("1.5 GiB left free", n, n, n); });
  return passed ? 0 : 1;
}
