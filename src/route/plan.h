// The route of one call, and why.
#pragma once

#include "route/call.h"
#include "route/call_cost.h"
#include "route/shortcut.h"

namespace ferryblas::route {

class ColdStart;
class TimingHistory;

// Lives from the choice until the call is over. Leaves the floating-point flags alone.
class Plan {
 public:
  // May open the device, or have it opened. Throws an Error if no route is left. `library` may be
  // null.
  Plan(const Call& call, Shape shape, const CallCost& work, const host::Library* library);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  Route route() const { return verdict_.route; }
  const char* reason() const { return verdict_.reason; }

  // If not 0, the host is to take only so much of the call's depth while the device gets ready. The
  // rest then needs a plan of its own.
  Index slab() const { return slab_; }

  // What the host is expected to take, or 0 if the call was not weighed. It may raise flags.
  [[gnu::noinline]] Index nanoseconds_on_host() const;

  // Tells later plans how long this call took, or its slab.
  void learn(Index nanoseconds) const;

 private:
  struct Verdict {
    Route route;
    const char* reason;
  };
  static constexpr Verdict forked_child{Route::host, "forked child"};

  // Not inlined, so that their arithmetic stays between the guards around them.
  [[gnu::noinline]] Verdict weigh(const Call& call, Shape shape, const host::Library& library);
  [[gnu::noinline]] void record(Index nanoseconds) const;
  void consult_model(const Call& call, Shape shape, const host::Library& library);
  std::optional<Verdict> warm_up(const Call& call, Shape shape, const host::Library& library);
  Verdict compare_routes();
  bool earns_shortcut(double seconds_on_host) const;

  const CallCost& work_;
  Shortcut shortcut_;
  ColdStart* cold_start_ = nullptr;  // of a call that was weighed
  bool is_forgone_ = false;          // the device, for not being ready
  const host::Library* start_afterwards_ = nullptr;
  Index slab_ = 0;
  TimingHistory* experience_ = nullptr;
  std::array<double, 2> modelled_{};  // seconds, by Route
  bool is_queued_ = false;
  Verdict verdict_{};
};

}  // namespace ferryblas::route
