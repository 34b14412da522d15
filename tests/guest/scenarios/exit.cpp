#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "support/problem.h"
#include "support/scenario.h"
#include "support/shim.h"

namespace guest {
namespace {

using namespace std::chrono_literals;

// What other threads use while the process ends must not be destroyed.
template <class T>
const T& forever(T value) {
  return *new T(std::move(value));
}

void solve_all() {
  for (const Problem& problem : assortment(140)) EXPECT(problem.is_solved());
}

void call_forever(const Problem& problem) {
  std::thread([&kept = forever(problem)] {
    while (true) EXPECT(kept.is_solved());
  }).detach();
}

// So that the driver has to run its compiler.
void with_cold_caches(const Body& body) {
  const Scratch cache;
  in_child([&] {
    for (const char* variable : {"XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"}) {
      setenv(variable, cache.path().c_str(), 1);
    }
    body();
  });
}

// Stands for a program with much to tidy up: other threads run on after the driver has ended.
void linger_at_exit() {
  std::atexit([] { std::this_thread::sleep_for(300ms); });
}

SCENARIO(exit_handlers_may_make_the_first_call) {
  std::atexit([] { EXPECT(is_solved_by_kernels(dot(1000))); });
}

SCENARIO(exit_handlers_newer_than_the_driver_use_the_device) {
  EXPECT(is_solved_by_kernels(dot(1000)));
  std::atexit([] { EXPECT(is_solved_by_kernels(dot(1000))); });
}

SCENARIO(exit_handlers_older_than_the_driver_get_answers) {
  with_cold_caches([] {
    std::atexit(solve_all);
    EXPECT(is_solved_by_kernels(dot(1000)));
  });
}

SCENARIO(exit_handlers_without_a_host_blas_reuse_kernels_or_get_an_error) {
  set("host_blas", "none");
  with_cold_caches([] {
    std::atexit([] {
      EXPECT(is_solved_by_kernels(dot(1000)));
      try {
        axpy(1000).is_solved();
      } catch (const ferryblas::Error& error) {
        return EXPECT(contains(error.what(), "exiting"));
      }
      fail("an Error");
    });
    EXPECT(is_solved_by_kernels(dot(1000)));
  });
}

SCENARIO(exit_of_a_thread_may_call_from_its_destructors) {
  struct CallsWhenDestroyed {
    ~CallsWhenDestroyed() { solve_all(); }
  };
  std::thread([] {
    thread_local const CallsWhenDestroyed object;
    pthread_key_t key = 0;
    pthread_key_create(&key, [](void*) { solve_all(); });
    pthread_setspecific(key, &object);
    solve_all();
  }).join();
  EXPECT(calls_on(FERRYBLAS_ROUTE_DEVICE) == 15);
}

SCENARIO(exit_while_other_threads_call) {
  for (const char* host : {"", "none"}) {
    set_context(std::string("host BLAS: ") + host);
    in_child([&] {
      if (*host != '\0') set("host_blas", host);
      linger_at_exit();
      for (const Problem& problem : assortment(140)) call_forever(problem);
      wait_until([] { return calls_on(FERRYBLAS_ROUTE_DEVICE) > 20; });
    });
  }
}

SCENARIO(exit_while_another_thread_opens_the_device) {
  for (const char* moment : {"clGetDeviceIDs", "clBuildProgram", "clEnqueueNDRangeKernel"}) {
    set_context(moment);
    with_cold_caches([&] {
      static std::atomic<bool> has_come = false;
      static const shim::Intercept& hook = *new shim::Intercept([=](std::string_view call) {
        if (call == moment) has_come = true;
        return 0;
      });
      static_cast<void>(hook);
      linger_at_exit();
      call_forever(dot(1000));
      wait_until([] { return has_come.load(); });
      std::this_thread::sleep_for(30ms);
    });
  }
}

SCENARIO(exit_handlers_may_join_a_thread_that_calls) {
  static std::atomic<int> calls_left = -1;
  static std::thread caller;
  std::atexit([] {
    calls_left = 3;
    caller.join();
  });
  caller = std::thread([problem = gemm(140, 140, 140)] {
    while (calls_left-- != 0) EXPECT(problem.is_solved());
  });
  wait_until([] { return calls_on(FERRYBLAS_ROUTE_DEVICE) > 0; });
}

// The process must outlast the program's last thread, and no longer.
SCENARIO(exit_follows_the_last_thread_when_main_leaves_by_pthread_exit) {
  for (const bool main_calls : {true, false}) {
    const std::string printed = output_of(STDOUT_FILENO, [&] {
      in_child([&] {
        set("threads", "4");
        if (main_calls) EXPECT(is_solved_by_kernels(gemm(300, 300, 100)));
        std::atexit([] { dprintf(STDOUT_FILENO, "handler\n"); });
        std::thread([] {
          std::this_thread::sleep_for(300ms);
          EXPECT(is_solved_by_kernels(gemm(300, 300, 100)));
          dprintf(STDOUT_FILENO, "thread\n");
        }).detach();
        pthread_exit(nullptr);
      });
    });
    EXPECT(printed == "thread\nhandler\n");
  }
}

SCENARIO(exit_from_a_signal_handler_in_the_middle_of_a_call) {
  const Problem problem = gemm(140, 140, 140);
  EXPECT(is_solved_by_kernels(problem));
  std::signal(SIGTERM, [](int) { std::exit(0); });
  const shim::Intercept hook([](std::string_view call) {
    if (call != "clEnqueueReadBuffer") return 0;
    alarm(20);  // sooner than exit would give up waiting for this very call
    return raise(SIGTERM);
  });
  problem.is_solved();
  fail("the process to end");
}

}  // namespace
}  // namespace guest
