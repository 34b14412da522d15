#include "route/routine.h"

#include "core/fork.h"
#include "core/settings.h"
#include "route/untouched.h"

namespace ferryblas::route {
namespace {

constinit std::atomic<Routine*> newest{nullptr};

}  // namespace

void Routine::enlist(const char* name) {
  const char* unnamed = nullptr;
  if (name_ != nullptr || !name_.compare_exchange_strong(unnamed, name)) return;
  next_ = newest;
  while (!newest.compare_exchange_weak(next_, this)) {
  }
}

Routine* Routine::first() { return newest; }

void Routine::check_caller(host::Family family, const void* caller) {
  if (family != host::Family::plain || caller_checked_) return;
  const KeepErrno keep_errno;
  const ForkDeferred deferred;
  host::refuse_wide_caller(caller);
  caller_checked_ = true;
}

const host::Library* Routine::bind(const char* name, host::Family family, const void* caller) {
  Binding& binding = bindings_[static_cast<int>(family)];
  if (binding.library != nullptr && !settings().forbids_host_blas()) return binding.library;

  const KeepFloatingPoint keep;  // loading a library runs its constructors
  const ForkDeferred deferred;
  enlist(name);
  check_caller(family, caller);
  const host::Library* library = host::library(family);
  if (library != nullptr) {
    binding.fortran = library->fortran(name);
    binding.cblas = library->cblas(name);
    binding.library = library;
  }
  return library;
}

void Routine::Line::count_stranger(std::uintptr_t thread) {
  std::uintptr_t nobody = 0;
  if (owner == 0) owner.compare_exchange_strong(nobody, thread);
  ++by_others;
}

std::uint64_t Routine::small_calls() const {
  std::uint64_t calls = 0;
  for (const Line& line : small_calls_) calls += line.by_owner + line.by_others;
  return calls;
}

void Routine::count(Route route, std::uint64_t nanoseconds, std::uint64_t operations) {
  Totals& totals = totals_[static_cast<int>(route)];
  totals.calls += 1;
  totals.nanoseconds += nanoseconds;
  totals.operations += operations;
}

Counts Routine::counts(Route route) const {
  const Totals& totals = totals_[static_cast<int>(route)];
  Counts counts{totals.calls, totals.nanoseconds, totals.operations};
  const std::uint64_t forgotten = small_calls_at_reset_;
  if (route == Route::host) counts.calls += small_calls() - forgotten;
  return counts;
}

void Routine::reset_counts() {
  for (Totals& totals : totals_) totals.calls = totals.nanoseconds = totals.operations = 0;
  small_calls_at_reset_ = small_calls();
}

}  // namespace ferryblas::route
