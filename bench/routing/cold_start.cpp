// Whole programs from start to exit, with and without ferryblas preloaded.
// Usage: routing_cold_start [ORDER], where the second program makes ten products of ORDER (4096).
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "pair.h"

namespace routing {
namespace {

// The program that is timed.
int multiply(int n, int count) {
  const std::size_t size = std::size_t{1} * n * n;
  const std::vector<double> a(size, 0.5);
  std::vector<double> c(size);
  for (int i = 0; i < count; ++i) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data(), n, a.data(), n, 1,
                c.data(), n);
  }
  return std::ranges::all_of(c, [&](double x) { return x == 0.25 * n * count; }) ? 0 : 1;
}

// In milliseconds. Without a cache folder, it runs without ferryblas.
double time_program(int n, int count, const std::string& cache) {
  setenv("LD_PRELOAD", cache.empty() ? "" : ferryblas_path().c_str(), 1);
  setenv("XDG_CACHE_HOME", cache.c_str(), 1);
  setenv("CUDA_CACHE_PATH", cache.c_str(), 1);  // NVIDIA's driver keeps kernels too
  std::array<std::string, 3> words{own_path(), std::to_string(n), std::to_string(count)};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  return 1e3 * seconds_each(1, [&] {
           pid_t child = 0;
           int status = 0;
           if (posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) !=
                   0 ||
               waitpid(child, &status, 0) != child || status != 0) {
             fail("the timed program failed");
           }
         });
}

void compare(int n, int count, int rounds, const std::filesystem::path& folder) {
  std::array<std::vector<double>, 3> times;
  for (int round = 0; round < rounds; ++round) {
    std::filesystem::remove_all(folder / "empty");
    times[0].push_back(time_program(n, count, ""));
    times[1].push_back(time_program(n, count, folder / "empty"));
    times[2].push_back(time_program(n, count, folder / "warm"));
  }
  std::printf("%2d x dgemm %-9d %10.1f %12.1f %12.1f\n", count, n, median(times[0]),
              median(times[1]), median(times[2]));
}

void run(int order) {
  std::string name = std::filesystem::temp_directory_path() / "ferryblas-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("cannot make " + name);
  const std::filesystem::path folder = name;
  print_host();
  std::fflush(stdout);
  setenv("FERRYBLAS_LOG", "summary", 1);  // names the device, while the warm cache is filled
  time_program(order, 10, folder / "warm");
  unsetenv("FERRYBLAS_LOG");
  std::printf("%-20s %10s %12s %12s\n", "median ms", "OpenBLAS", "empty cache", "warm cache");
  compare(1024, 1, 15, folder);
  compare(order, 10, 3, folder);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace routing

int main(int argc, char** argv) {
  if (argc == 3) return routing::multiply(std::stoi(argv[1]), std::stoi(argv[2]));
  routing::run(argc == 2 ? std::stoi(argv[1]) : 4096);
}
