// The route of one call that has a host, and why.
#pragma once

#include "route/cold_start.h"
#include "route/timing_history.h"

namespace ferryblas::route {

struct Verdict {
  Route route;
  const char* reason;
  bool is_declined = false;  // by the device, so that the call's time says nothing about it
};

// Whether the host may finish a call on which the device has failed. With FERRYBLAS_ON_ERROR=throw,
// that is so where the exception would end the program.
bool may_finish_on_host();

// Lives until the call is over. Leaves the floating-point flags alone.
class Plan {
 public:
  Plan(const Call& call, Shape shape, const CallCost& cost, const host::Library& library)
      : call_(call), shape_(shape), cost_(cost), library_(library) {}
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  // May have the GPU opened, and wait for that.
  Verdict choose();

  // Tells later plans how long the chosen route took. Gives the nanoseconds that the host is
  // expected to take, or 0 if the call was not weighed.
  Index learn(Verdict chosen, Index nanoseconds);

 private:
  // Not inlined, so that their arithmetic stays between the guards around them.
  [[gnu::noinline]] Verdict choose_by_size();
  [[gnu::noinline]] Verdict weigh();
  [[gnu::noinline]] Index record(Verdict chosen, Index nanoseconds);

  void consult_model(const MachineRates& rates);
  bool is_bound_by_memory() const;  // on either route, so that the device cannot gain
  double expected(Route route) const;
  Verdict compare_routes();
  bool overlaps_others() const;
  bool join_others();  // on the device, or else false
  bool join_queue();

  const Call& call_;
  Shape shape_;
  const CallCost& cost_;
  const host::Library& library_;
  bool keeps_nested_calls_ = false;  // on the host

  // Of a call that was weighed.
  ColdStart* cold_start_ = nullptr;
  Decision decision_{Step::compare};
  TimingHistory* history_ = nullptr;
  bool is_device_open_ = false;
  Index callers_ = 1;
  std::array<double, 2> modelled_{};  // seconds, by Route
  std::atomic<Index>* counted_among_ = nullptr;
  bool has_met_queue_ = false;
};

}  // namespace ferryblas::route
