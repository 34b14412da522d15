// What LAPACK's routines promise their process: a failing device, memory, threads and fork.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cfenv>
#include <cmath>
#include <fstream>
#include <map>
#include <optional>
#include <thread>

#include "support/problem.h"
#include "support/scenario.h"
#include "support/shim.h"

using Int = const int*;
using Letter = const char*;
extern "C" {
void dgetrf_(Int, Int, double*, Int, int*, int*);
void dgetrs_(Letter, Int, Int, double*, Int, int*, double*, Int, int*);
void dgesv_(Int, Int, double*, Int, int*, double*, Int, int*);
void dgetri_(Int, double*, Int, int*, double*, Int, int*);
void dgecon_(Letter, Int, double*, Int, const double*, double*, double*, int*, int*);
void dpotrf_(Letter, Int, double*, Int, int*);
void dpotrs_(Letter, Int, Int, double*, Int, double*, Int, int*);
void dposv_(Letter, Int, Int, double*, Int, double*, Int, int*);
void dpotri_(Letter, Int, double*, Int, int*);
void dpocon_(Letter, Int, double*, Int, const double*, double*, double*, int*, int*);
void dtrtrs_(Letter, Letter, Letter, Int, Int, double*, Int, double*, Int, int*);
void dtrtri_(Letter, Letter, Int, double*, Int, int*);
void dtrcon_(Letter, Letter, Letter, Int, double*, Int, double*, double*, int*, int*);
void dgels_(Letter, Int, Int, Int, double*, Int, double*, Int, double*, Int, int*);
void dsyev_(Letter, Letter, Int, double*, Int, double*, double*, Int, int*);
void dsysv_(Letter, Int, Int, double*, Int, int*, double*, Int, double*, Int, int*);
void dgeqp3_(Int, Int, double*, Int, int*, double*, double*, Int, int*);
void dtrsyl_(Letter, Letter, Int, Int, Int, double*, Int, const double*, Int, double*, Int, double*,
             int*);
void dgeev_(Letter, Letter, Int, double*, Int, double*, double*, double*, Int, double*, Int,
            double*, Int, int*);
}

namespace guest {
namespace {

constexpr std::int64_t mib = 1 << 20;

// Its heavy diagonal makes the matrix serve as any routine's input, factors included.
struct System {
  System(int order, int seed) : n(order), a(std::size_t{1} * n * n), b(n), pivots(n) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = std::sin(1.0 * (seed + i * i % 1009)) / n;
    for (int i = 0; i < n; ++i) a[i + std::size_t{1} * i * n] = b[i] = 2 + (i + seed) % 3;
    for (int i = 0; i < n; ++i) pivots[i] = std::min(i + 1 + i % 2, n);
  }

  // Returns the message of an Error.
  std::optional<std::string> solve(const std::string& routine) try {
    const int one = 1;
    const double norm = 5;
    Numbers work(std::size_t{4} * n);
    std::vector<int> integers(n);
    double* const x = a.data();
    int info = -1;
    if (routine == "dgetrf") dgetrf_(&n, &n, x, &n, pivots.data(), &info);
    if (routine == "dgetrs") dgetrs_("T", &n, &one, x, &n, pivots.data(), b.data(), &n, &info);
    if (routine == "dgesv") dgesv_(&n, &one, x, &n, pivots.data(), b.data(), &n, &info);
    if (routine == "dgetri") dgetri_(&n, x, &n, pivots.data(), work.data(), &n, &info);
    if (routine == "dgecon")
      dgecon_("1", &n, x, &n, &norm, &rcond, work.data(), integers.data(), &info);
    if (routine == "dpotrf") dpotrf_("L", &n, x, &n, &info);
    if (routine == "dpotrs") dpotrs_("U", &n, &one, x, &n, b.data(), &n, &info);
    if (routine == "dposv") dposv_("U", &n, &one, x, &n, b.data(), &n, &info);
    if (routine == "dpotri") dpotri_("L", &n, x, &n, &info);
    if (routine == "dpocon")
      dpocon_("L", &n, x, &n, &norm, &rcond, work.data(), integers.data(), &info);
    if (routine == "dtrtrs") dtrtrs_("U", "N", "N", &n, &one, x, &n, b.data(), &n, &info);
    if (routine == "dtrtri") dtrtri_("L", "N", &n, x, &n, &info);
    if (routine == "dtrcon")
      dtrcon_("I", "U", "N", &n, x, &n, &rcond, work.data(), integers.data(), &info);
    if (const int length = 4 * n; routine == "dsyev") {
      dsyev_("N", "U", &n, x, &n, b.data(), work.data(), &length, &info);
      std::ranges::fill(a, 0);  // a host destroys it
    }
    if (const int length = 4 * n; routine == "dgels") {
      dgels_("N", &n, &n, &one, x, &n, b.data(), &n, work.data(), &length, &info);
    }
    if (routine == "dsysv") {
      dsysv_("U", &n, &one, x, &n, pivots.data(), b.data(), &n, work.data(), &n, &info);
    }
    if (const int length = 4 * n; routine == "dgeqp3") {
      dgeqp3_(&n, &n, x, &n, integers.data(), b.data(), work.data(), &length, &info);
    }
    if (routine == "dtrsyl") {
      const int order = 2;  // so that the matrix is a quasi-triangle
      dtrsyl_("N", "N", &one, &order, &one, x, &n, &norm, &one, b.data(), &n, work.data(), &info);
    }
    if (const int length = 4 * n, order = 12; routine == "dgeev") {
      Numbers imaginary(n);
      dgeev_("N", "N", &order, x, &n, b.data(), imaginary.data(), x, &n, x, &n, work.data(),
             &length, &info);
      std::ranges::sort(b);
      std::ranges::fill(a, 0);
    }
    EXPECT(info == 0);
    return std::nullopt;
  } catch (const ferryblas::Error& error) {
    return error.what();
  }

  System solved_by_host(const std::string& routine) const {
    System answer = *this;
    set("mode", "host");
    EXPECT(!answer.solve(routine));
    set("mode", "device");
    return answer;
  }

  // Two estimates of a condition may take different paths.
  bool is_near(const System& other) const {
    const auto near = [](double x, double y) { return std::abs(x - y) < 1e-12; };
    return std::ranges::equal(a, other.a, near) && std::ranges::equal(b, other.b, near) &&
           pivots == other.pivots && std::abs(rcond - other.rcond) <= other.rcond / 2;
  }

  bool has_arrays_of(const System& other) const {
    return a == other.a && b == other.b && pivots == other.pivots;
  }

  int n;
  Numbers a;
  Numbers b;
  std::vector<int> pivots;
  double rcond = 0;
};

// How often a routine makes each OpenCL call, once the device is open and its kernels are checked.
std::map<std::string, int> calls_of(const std::string& routine, System system) {
  EXPECT(!System(system).solve(routine));
  std::map<std::string, int> calls;
  const shim::Intercept count([&](std::string_view call) { return ++calls[std::string(call)], 0; });
  EXPECT(!system.solve(routine));
  return calls;
}

// The two systems take turns, so that what one leaves on the device cannot help the other.
void fail_calls_of(const std::string& routine) {
  const std::array starts{System(131, 1), System(131, 2)};
  const std::array answers{starts[0].solved_by_host(routine), starts[1].solved_by_host(routine)};
  int errors = 0;
  for (const auto& [call, count] : calls_of(routine, starts[1])) {
    const std::string message_start = std::string(routine).append("_: ").append(call);
    // Launches are many and alike, so those in the middle are sampled.
    for (int nth = 0; nth < count; nth += nth + 3 >= count ? 1 : (count - nth) / 2) {
      for (const bool throws : {true, false}) {
        set("on_error", throws ? "throw" : "host");
        set_context(message_start + " number " + std::to_string(nth));
        System system = starts[throws];
        std::optional<std::string> error;
        {
          int left = nth;
          const shim::Intercept fault([&, &wanted = call](std::string_view made) {
            return made == wanted && left-- == 0 ? shim::out_of_resources : 0;
          });
          error = system.solve(routine);
        }
        EXPECT(error ? throws && system.has_arrays_of(starts[throws])
                     : system.is_near(answers[throws]));
        EXPECT(!error || error->starts_with(message_start));
        errors += error ? 1 : 0;
      }
      // Or the device would be given up.
      EXPECT(is_solved_by_kernels(dot(10)));
    }
  }
  EXPECT(errors >= 4);
  dprintf(STDOUT_FILENO, "%s: %d faults were thrown, and made good\n", routine.c_str(), errors);
}

SCENARIO(faults_leave_the_arrays_whole_for_the_host) {
  for (const char* routine : {"dgetrf", "dgetrs", "dgesv", "dgetri", "dgecon", "dpotrf", "dpotrs",
                              "dposv", "dpotri", "dpocon", "dtrtrs", "dtrtri", "dtrcon", "dsyev",
                              "dgels", "dsysv", "dgeqp3", "dtrsyl", "dgeev"}) {
    fail_calls_of(routine);
  }
}

// From the nth read on, `failures` of them fail. Returns whether the call threw.
bool throws_when_reads_fail(const System& start, const System& answer, int nth, int failures) {
  System system = start;
  const shim::Intercept fault([&](std::string_view call) {
    return call == "clEnqueueReadBuffer" && nth-- <= 0 && failures-- > 0 ? shim::out_of_resources
                                                                         : 0;
  });
  const bool has_thrown = system.solve("dgesv").has_value();
  EXPECT(has_thrown ? !system.has_arrays_of(start) : system.is_near(answer));
  return has_thrown;
}

SCENARIO(faults_on_the_way_back_are_retried_and_throw_once_the_input_is_lost) {
  const System start(2100, 1);  // more than the ring holds, so that a part is back before the end
  const System answer = start.solved_by_host("dgesv");
  const int reads = calls_of("dgesv", start)["clEnqueueReadBuffer"];
  EXPECT(!throws_when_reads_fail(start, answer, reads - 1, 1));
  set("on_error", "host");
  EXPECT(!throws_when_reads_fail(start, answer, 0, 1000));
  EXPECT(throws_when_reads_fail(start, answer, reads - 1, 1000));
}

SCENARIO(faults_late_in_a_large_factorization_leave_the_arrays_whole) {
  for (const char* routine : {"dgetrf", "dpotrf"}) {
    const System start(1100, 1);
    const System answer = start.solved_by_host(routine);
    const int launches = calls_of(routine, start)["clEnqueueNDRangeKernel"];
    for (const char* policy : {"host", "throw"}) {
      set("on_error", policy);
      System system = start;
      EXPECT(!system.solve(routine) && system.is_near(answer));
      system = start;
      const shim::Intercept fault([left = launches - 2](std::string_view call) mutable {
        return call == "clEnqueueNDRangeKernel" && left-- == 0 ? shim::out_of_resources : 0;
      });
      const auto error = system.solve(routine);
      EXPECT(policy == std::string("host") ? !error && system.is_near(answer)
                                           : error && system.has_arrays_of(start));
    }
  }
}

SCENARIO(memory_that_another_process_holds_leaves_the_call_to_the_host) {
  System system(700, 1);
  const System answer = system.solved_by_host("dgesv");
  EXPECT(!System(8, 1).solve("dgesv"));
  shim::leave_free(shim::device_bytes() + mib);
  ferryblas_reset_counts();
  EXPECT(!system.solve("dgesv") && system.is_near(answer));
  EXPECT(shim::refused_allocations() > 0 &&
         ferryblas_count("dgesv", FERRYBLAS_ROUTE_HOST).calls == 1);
}

SCENARIO(threads_may_make_their_first_calls_together) {
  std::vector<std::function<void()>> calls;
  for (const char* routine : {"dgesv", "dposv", "dgetri", "dgecon", "dgesv", "dposv"}) {
    const System start(140, static_cast<int>(calls.size()));
    calls.emplace_back([routine, system = start, answer = start.solved_by_host(routine)]() mutable {
      EXPECT(!system.solve(routine) && system.is_near(answer));
    });
  }
  std::vector<std::jthread>(calls.begin(), calls.end()).clear();
  EXPECT(calls_on(FERRYBLAS_ROUTE_DEVICE) == calls.size());
}

SCENARIO(fork_leaves_the_child_its_host) {
  System system(140, 1);
  const System answer = system.solved_by_host("dgesv");
  EXPECT(!System(8, 1).solve("dgesv") && ferryblas_kernel_launches() > 0);
  in_child([&] {
    ferryblas_reset_counts();
    EXPECT(!system.solve("dgesv") && system.is_near(answer) && ferryblas_kernel_launches() == 0);
  });
}

// The estimate of a condition does some of its arithmetic on the host.
SCENARIO(process_keeps_its_flags_and_errno) {
  System system(140, 1);
  for (const char* routine : {"dgesv", "dgecon"}) {
    std::feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;
    EXPECT(!system.solve(routine));
    EXPECT(errno == EDOM && std::fetestexcept(FE_ALL_EXCEPT) == 0);
  }
  EXPECT(calls_on(FERRYBLAS_ROUTE_DEVICE) == 2);
}

std::int64_t resident_bytes() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

// A CPU device's memory is the host's, so what the device holds is taken off.
SCENARIO(memory_on_the_host_does_not_grow_with_the_matrix) {
  set("device_memory", "2G");
  const int m = 8;
  const int n = 5'000'000;
  Numbers a(std::size_t{1} * m * n, 1);
  std::array<int, m> pivots{};
  int info = 0;
  dgetrf_(&m, &m, a.data(), &m, pivots.data(), &info);
  const std::int64_t before = resident_bytes();
  std::int64_t most = 0;
  const shim::Intercept watch([&](std::string_view) {
    most = std::max({most, resident_bytes() - before - shim::device_bytes(), shim::pinned_bytes()});
    return 0;
  });
  dgetrf_(&m, &n, a.data(), &m, pivots.data(), &info);
  EXPECT(a.back() == 0 && calls_on(FERRYBLAS_ROUTE_DEVICE) == 2);
  EXPECT(0 < most && most <= 256 * mib);
}

}  // namespace
}  // namespace guest
