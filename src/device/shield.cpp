#include "device/shield.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <exception>

#include "core/registry.h"
#include "device/driver_use.h"
#include "process/fork.h"
#include "process/image.h"
#include "process/loader_lock.h"
#include "process/thread.h"

// glibc's longjmp runs the handlers of this older interface for the frames that it leaves.
extern "C" void _pthread_cleanup_push(_pthread_cleanup_buffer*, void (*)(void*), void*) noexcept;
extern "C" void _pthread_cleanup_pop(_pthread_cleanup_buffer*, int execute) noexcept;

namespace ferryblas::device {
namespace {

bool is_in_module_that_jumps(const void* handler) {
  struct Known {
    const void* handler;
    bool may_jump;
  };
  static constinit Registry<Known> known;
  const auto examine = [&] {
    const ForkDeferred deferred;
    const auto module = Image::holding(handler);
    const auto imports = [&](const char* name) { return module && module->has_slot_for(name); };
    constexpr std::array jumps{"siglongjmp", "longjmp", "_longjmp", "__longjmp_chk"};
    return Known{handler, std::ranges::any_of(jumps, imports)};
  };
  return known.find_or_add([&](const Known& k) { return k.handler == handler; }, examine).may_jump;
}

// Each look is a system call, so these are just the signals of time limits and interruptions.
bool may_a_handler_jump() {
  return std::ranges::any_of(std::array{SIGALRM, SIGVTALRM, SIGINT, SIGTERM}, [](int signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
           is_in_module_that_jumps(reinterpret_cast<const void*>(action.sa_handler));
  });
}

struct Errand {
  const std::function<void()>& work;
  std::exception_ptr failure;
};

// A thread that works for one caller at a time. The caller may be interrupted between any two
// instructions, so it holds no lock. Nor can it block signals: one for the process would then go to
// another thread, such as the host BLAS's, and jump from there.
class Deputy {
 public:
  static void run(Errand& errand) {
    // A forked child has none of its parent's threads.
    Deputy& deputy = deputies_.find_or_add(
        [&](const Deputy& d) { return d.process_ == getpid() && d.claim_for(errand); },
        [&] { return Deputy(errand); });
    if (!deputy.has_thread_) {
      start_thread("ferryblas call", [&deputy] { deputy.serve(); }).detach();
      deputy.has_thread_ = true;
    }
    deputy.is_busy_ = 1;
  }

  // Waits for the errand if it has been given out, and frees its deputy. It may be repeated.
  static void finish(void* errand) {
    deputies_.for_each([&](const Deputy& deputy) {
      if (deputy.errand_ != errand) return;
      deputy.wake();
      deputy.wait_while(1);
      deputy.errand_ = nullptr;
    });
  }

 private:
  explicit Deputy(Errand& first) : errand_(&first) {}

  bool claim_for(Errand& errand) const {
    Errand* none = nullptr;
    return errand_.compare_exchange_strong(none, &errand);
  }

  void wake() const { syscall(SYS_futex, &is_busy_, FUTEX_WAKE_PRIVATE, 2, nullptr); }

  void wait_while(int state) const {
    while (is_busy_ == state) syscall(SYS_futex, &is_busy_, FUTEX_WAIT_PRIVATE, state, nullptr);
  }

  [[noreturn]] void serve() {
    while (true) {
      wait_while(0);
      try {
        errand_.load()->work();
      } catch (...) {
        errand_.load()->failure = std::current_exception();
      }
      is_busy_ = 0;
      wake();
    }
  }

  static Registry<Deputy> deputies_;
  pid_t process_ = getpid();
  mutable std::atomic<Errand*> errand_;
  std::atomic<int> is_busy_{0};
  bool has_thread_ = false;
};

constinit Registry<Deputy> Deputy::deputies_;

}  // namespace

void run_shielded(const std::function<void()>& work) {
  // During exit and dlopen, the driver's guards must know the calling thread.
  if (!may_a_handler_jump() || is_thread_ours() || is_thread_exiting() || holds_loader_lock())
    return work();
  Errand errand{work, nullptr};
  _pthread_cleanup_buffer on_jump{};
  _pthread_cleanup_push(&on_jump, Deputy::finish, &errand);
  bool has_deputy = true;
  try {
    Deputy::run(errand);
  } catch (const std::exception&) {
    has_deputy = false;
  }
  Deputy::finish(&errand);
  _pthread_cleanup_pop(&on_jump, 0);
  if (!has_deputy) work();
  if (errand.failure) std::rethrow_exception(errand.failure);
}

}  // namespace ferryblas::device
