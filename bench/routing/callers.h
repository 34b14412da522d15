// One call, made over and over by several threads, each on arrays of its own.
#pragma once

#include <atomic>
#include <barrier>
#include <thread>

#include "pair.h"

extern "C" void openblas_set_num_threads(int count);

namespace routing {

// An m x k matrix times a k x n one. In dsymm the first is symmetric, and in ddot both are vectors.
struct Case {
  std::string routine;
  int m, n, k;

  std::string name() const {
    return routine + ' ' + std::to_string(m) + 'x' + std::to_string(n) + 'x' + std::to_string(k);
  }
};

class Caller {
 public:
  Caller(const Blas& blas, const Case& which)
      : case_(which),
        gemm_(FUNCTION(blas, cblas_dgemm)),
        symm_(FUNCTION(blas, cblas_dsymm)),
        dot_(FUNCTION(blas, cblas_ddot)),
        a_(std::size_t{1} * which.m * which.k, 2),
        b_(std::size_t{1} * which.k * which.n, 3),
        c_(std::size_t{1} * which.m * which.n) {}

  void call() {
    const auto& [routine, m, n, k] = case_;
    const double *a = a_.data(), *b = b_.data();
    c_.back() = 0;
    if (routine == "dgemm") {
      gemm_(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, m, b, k, 0, c_.data(), m);
    } else if (routine == "dsymm") {
      symm_(CblasColMajor, CblasLeft, CblasUpper, m, n, 1, a, m, b, k, 0, c_.data(), m);
    } else {
      c_.back() = dot_(k, a, 1, b, 1);
    }
    if (c_.back() != 6 * k) fail(case_.name() + " is wrong");
  }

  void check_all() const {
    if (std::ranges::count(c_, 6 * case_.k) != std::ssize(c_)) fail(case_.name() + " is wrong");
  }

 private:
  Case case_;
  decltype(&cblas_dgemm) gemm_;
  decltype(&cblas_dsymm) symm_;
  decltype(&cblas_ddot) dot_;
  std::vector<double> a_, b_, c_;
};

inline int all_cores() { return static_cast<int>(std::thread::hardware_concurrency()); }

// Microseconds a call over all threads, from the first call to the last.
inline double time_calls(const Blas& blas, const Case& which, int threads, double seconds) {
  using Clock = std::chrono::steady_clock;
  std::atomic<long> calls = 0;
  std::vector<Clock::time_point> times;
  std::barrier together(threads, [&]() noexcept { times.push_back(Clock::now()); });
  const auto work = [&] {
    Caller caller(blas, which);
    together.arrive_and_wait();
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    do {
      caller.call();
      ++calls;
    } while (Clock::now() < end);
    together.arrive_and_wait();
    caller.check_all();
  };
  std::vector<std::thread> others(threads - 1);
  for (std::thread& thread : others) thread = std::thread(work);
  work();
  for (std::thread& thread : others) thread.join();
  const std::chrono::duration<double, std::micro> elapsed = times[1] - times[0];
  return elapsed.count() / static_cast<double>(calls);
}

}  // namespace routing
