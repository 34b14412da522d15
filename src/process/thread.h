// Threads of our own, in a process that is not.
#pragma once

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

namespace ferryblas {

// Threads that start in this scope, a driver's too, never take a signal meant for the program, and
// count as ours.
class SignalsBlocked {
 public:
  SignalsBlocked();
  ~SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t former_{};
  int former_policy_ = 0;
};

template <class Body>
std::thread start_thread(const char* name, Body&& body) {
  const SignalsBlocked inherited;
  std::thread thread(std::forward<Body>(body));
  pthread_setname_np(thread.native_handle(), name);
  return thread;
}

// Whether this thread started in such a scope, or is in one.
bool is_thread_ours();

// Call on the main thread. If that leaves by pthread_exit, the process then exits with the last of
// the program's threads, as it would if there were none of ours.
void never_outlive_the_program();

// A pause in a spin loop, which leaves the core to its other hyperthread.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#endif
}

// For the rare waits around fork and exit, where a lock might be left held.
template <class Condition>
void poll_until(std::chrono::steady_clock::time_point deadline, Condition condition) {
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace ferryblas
