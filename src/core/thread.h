// Threads of our own, in a process that is not.
#pragma once

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

namespace ferryblas {

// Threads that start in this scope, a driver's too, never take a signal meant for the program.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &former_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &former_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t former_{};
};

template <class Body>
std::thread start_thread(const char* name, Body&& body) {
  const SignalsBlocked inherited;
  std::thread thread(std::forward<Body>(body));
  pthread_setname_np(thread.native_handle(), name);
  return thread;
}

// For the rare waits around fork and exit, where a lock might be left held.
template <class Condition>
void poll_until(std::chrono::steady_clock::time_point deadline, Condition condition) {
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace ferryblas
