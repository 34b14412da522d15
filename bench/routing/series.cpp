// Auto beside OpenBLAS and the device over whole series of calls, with its first calls and its
// trials: after large products, from a thread on every core, and while another process loads the
// cores. Each run is a new process, which has learnt nothing, and the figures are medians. The
// fixed routes have nothing to learn, so their series are a quarter as long.
//   routing_series [SECONDS [RUNS]], for each of auto's series (1) and of the whole (3)
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <optional>
#include <span>

#include "callers.h"

namespace routing {
namespace {

enum Condition : unsigned char { after_large, every_core, loaded };
constexpr std::array conditions{"after large", "every core", "loaded"};

const std::array<Case, 7> cases{{{"dgemm", 128, 128, 128},
                                 {"dgemm", 192, 192, 192},
                                 {"dgemm", 256, 256, 256},
                                 {"dgemm", 384, 384, 384},
                                 {"dgemm", 1024, 1024, 1024},
                                 {"dsymm", 696, 60, 696},
                                 {"ddot", 1, 1, 250000}}};

// Microseconds a call each way, and the percentage of auto's calls that went to the device.
enum Figure : unsigned char { automatic, on_device, alone, share };
using Times = std::array<std::array<std::array<double, 4>, cases.size()>, conditions.size()>;

// A process with a spinning thread for every core.
class Load {
 public:
  Load() : pid_(fork()) {
    if (pid_ < 0) fail("cannot start a process");
    if (pid_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const auto spin = [] {
      for (std::atomic<long> turns = 0;;) ++turns;
    };
    for (int core = 1; core < all_cores(); ++core) std::thread(spin).detach();
    spin();
  }
  ~Load() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  Load(const Load&) = delete;
  Load& operator=(const Load&) = delete;

 private:
  pid_t pid_;
};

std::pair<double, double> calls_so_far(const Blas& ours, const Case& which) {
  const auto count = FUNCTION(ours, ferryblas_count);
  return {count(which.routine.c_str(), FERRYBLAS_ROUTE_HOST).calls,
          count(which.routine.c_str(), FERRYBLAS_ROUTE_DEVICE).calls};
}

void run(Times& times, double seconds, bool is_first) {
  const Blas ours = load_ferryblas();
  if (FUNCTION(ours, ferryblas_open_device)("d") != 0) fail("no device");
  if (is_first) std::printf("device: %s\n", FUNCTION(ours, ferryblas_device_name)());
  const int host_threads = openblas_get_num_threads();
  Caller large(ours, {"dgemm", 2048, 2048, 2048});
  for (const Condition condition : {after_large, every_core, loaded}) {
    std::optional<Load> load;
    if (condition == loaded) load.emplace();
    openblas_set_num_threads(condition == every_core ? 1 : host_threads);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      for (const Figure way : {automatic, on_device, alone}) {
        FUNCTION(ours, ferryblas_set)("mode", "auto");
        for (int turn = 0; condition == after_large && turn < 5; ++turn) large.call();
        if (way == on_device) FUNCTION(ours, ferryblas_set)("mode", "device");
        const auto [host_before, device_before] = calls_so_far(ours, cases[i]);
        times[condition][i][way] = time_calls(way == alone ? Blas{} : ours, cases[i],
                                              condition == every_core ? all_cores() : 1,
                                              way == automatic ? seconds : seconds / 4);
        const auto [host, device] = calls_so_far(ours, cases[i]);
        if (way == automatic) {
          times[condition][i][share] =
              100 * (device - device_before) / (host - host_before + device - device_before);
        }
      }
    }
  }
}

void print(std::span<const Times> runs) {
  std::printf("%-34s %10s %10s %10s %6s %10s\n", "microseconds", "OpenBLAS", "device", "auto",
              "ratio", "on device");
  for (std::size_t condition = 0; condition < conditions.size(); ++condition) {
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const auto time = [&](Figure figure) {
        std::vector<double> each;
        for (const Times& times : runs) each.push_back(times[condition][i][figure]);
        return median(each);
      };
      std::printf("%-12s %-21s %10.1f %10.1f %10.1f %6.2f %9.0f%%\n", conditions[condition],
                  cases[i].name().c_str(), time(alone), time(on_device), time(automatic),
                  time(automatic) / std::min(time(alone), time(on_device)), time(share));
    }
  }
}

}  // namespace
}  // namespace routing

int main(int argc, char** argv) {
  using namespace routing;
  const double seconds = argc > 1 ? std::atof(argv[1]) : 1;
  const int count = argc > 2 ? std::atoi(argv[2]) : 3;
  if (argc > 3 || !(seconds > 0) || count < 1) fail("Usage: routing_series [SECONDS [RUNS]]");
  void* shared = mmap(nullptr, count * sizeof(Times), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) fail("too many runs");
  const std::span runs(static_cast<Times*>(shared), count);
  print_host();
  std::fflush(stdout);
  for (Times& times : runs) {
    if (fork() == 0) {
      run(times, seconds, &times == runs.data());
      return EXIT_SUCCESS;
    }
    if (int status = 1; wait(&status) < 0 || status != 0) return EXIT_FAILURE;
  }
  print(runs);
}
