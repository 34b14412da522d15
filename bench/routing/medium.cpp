// Medium products from every core at once, each thread on one BLAS thread: OpenBLAS against auto.
//   routing_medium [SECONDS]
#include <array>
#include <atomic>
#include <thread>

#include "pair.h"

extern "C" void openblas_set_num_threads(int count);

namespace {

using namespace routing;
using Shape = std::array<int, 3>;  // m, n and k

// Microseconds a call, over all threads.
double time_calls(decltype(cblas_dgemm)* multiply, Shape shape, double seconds) {
  std::atomic<long> calls = 0;
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const auto work = [&] {
    const auto [m, n, k] = shape;
    const std::vector<double> a(std::size_t{1} * m * k, 2), b(std::size_t{1} * k * n, 3);
    std::vector<double> c(std::size_t{1} * m * n);
    do {
      c.back() = 0;
      multiply(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a.data(), m, b.data(), k, 0,
               c.data(), m);
      if (c.back() != 6 * k) fail("a product is wrong");
      ++calls;
    } while (elapsed() < seconds);
    if (std::ranges::count(c, 6 * k) != std::ssize(c)) fail("a product is wrong");
  };
  std::vector<std::thread> threads(std::thread::hardware_concurrency());
  for (std::thread& thread : threads) thread = std::thread(work);
  for (std::thread& thread : threads) thread.join();
  return 1e6 * elapsed() / static_cast<double>(calls);
}

}  // namespace

int main(int argc, char** argv) {
  const double seconds = argc > 1 ? std::atof(argv[1]) : 1;
  if (argc > 2 || !(seconds > 0)) fail("Usage: routing_medium [SECONDS]");
  openblas_set_num_threads(1);
  const Blas ours = load_ferryblas();
  if (FUNCTION(ours, ferryblas_open_device)("d") != 0) return EXIT_FAILURE;
  print_host();
  std::printf("device: %s\n", FUNCTION(ours, ferryblas_device_name)());
  std::printf("     m     n     k  OpenBLAS us ferryblas us     gain\n");
  for (const Shape shape : {Shape{256, 256, 256}, Shape{256, 1000, 256}, Shape{256, 256, 784},
                            Shape{600, 64, 600}, Shape{512, 512, 512}}) {
    std::vector<double> alone, routed;
    for (int turn = 0; turn < 3; ++turn) {
      alone.push_back(time_calls(cblas_dgemm, shape, seconds / 3));
      routed.push_back(time_calls(FUNCTION(ours, cblas_dgemm), shape, seconds / 3));
    }
    std::printf("%6d%6d%6d %12.1f %12.1f %8.2f\n", shape[0], shape[1], shape[2], median(alone),
                median(routed), median(alone) / median(routed));
  }
}
