// Says for each kind of caller whether a call on a failing device threw, or was finished.
#include <cblas.h>

#include <cstdio>
#include <string>
#include <thread>

namespace {

const char* outcome;

void call() {
  const double x = 3;
  outcome = cblas_ddot(1, &x, 1, &x, 1) == 9 ? "finished" : "wrong";
}

template <class Handled, class Work>
[[gnu::noinline]] void catching(Work work) {
  try {
    work();
  } catch (const Handled&) {
    outcome = "caught";
  }
}

[[gnu::noinline]] void call_without_exceptions() noexcept { call(); }

void call_in_parallel_region() {
#pragma omp parallel num_threads(1)
  call();
}

void report(const char* caller) { std::printf("%s: %s\n", caller, outcome); }

}  // namespace

// In the second round, the device has been given up.
int main() {
  for (int round = 0; round < 2; ++round) {
    catching<ferryblas::Error>(call);
    report("Error");
    catching<std::exception>(call);
    report("std::exception");
    try {
      call();
    } catch (...) {
      outcome = "caught";
    }
    report("anything");
    catching<ferryblas::Error>([] {
      const std::string with_destructor(100, 'x');
      catching<std::logic_error>(call);
    });
    report("Error beyond another type and a destructor");

    call();
    report("no handler");
    catching<std::logic_error>(call);
    report("another type");
    catching<ferryblas::Error>(call_without_exceptions);
    report("noexcept");
    catching<ferryblas::Error>(call_in_parallel_region);
    report("OpenMP");
    std::thread(call).join();
    report("thread");
  }
}
