// Carries out what the policy decides: opens the GPU, builds kernels and measures rates, all on one
// background thread. A call may wait for that thread, but never does its work.
#pragma once

#include "route/device_state.h"
#include "route/policy.h"
#include "route/rates.h"

namespace ferryblas::route {

// For one host BLAS, one device and one type. Takes no lock.
class ColdStart {
 public:
  static ColdStart& of(const host::Library& library, Type type);

  // The measured ones if there are any, else an earlier process's, else a guess. They are for the
  // host BLAS's present number of threads, which programs change as they run.
  MachineRates rates() const;

  // Only level 3 and the solvers need the host's rate of multiplying.
  Readiness readiness(bool is_level3) const;

  // Finds out what is too dear to ask at every call: how many processes share the GPU, whether the
  // cache is empty, and how fast the host multiplies.
  void look_around(bool is_level3);

  // Starts the background thread unless it is at work, and waits for it if the decision says so.
  // False if that wait was in vain, or is not safe now. With nothing `needed`, it only measures.
  bool prepare(Kernels needed, const Decision& decision);

  // Opens the GPU and measures both routes, whatever an earlier process found. False if it failed.
  bool measure_now();

 private:
  ColdStart(const host::Library& library, Type type) : library_(library), type_(type) {}
  MachineRates rates_as_found() const;
  void time_host();

  const host::Library& library_;  // its code may be unloaded, so the thread never calls it
  Type type_;
  DeviceState& device_ = DeviceState::current();
  std::atomic<const MachineRates*>& measured_ = device_.rates[static_cast<int>(type_)];
  std::filesystem::path file_ = rates_file(library_, type_);
  std::optional<MachineRates> recalled_ = read_rates(file_);
  MachineRates believed_ = recalled_ ? *recalled_ : guessed_rates(library_);
  std::atomic<double> host_thread_rate_ = believed_.host_multiply / believed_.host_threads;
  std::atomic<bool> is_host_timed_ = false;
};

// Opens any device on this thread, or throws an Error. From then on, calls build what they need.
void prepare_device(Type type);

// FERRYBLAS_HEAD_START=on: the first time, opens the GPU in the background.
void take_head_start();

// Whether the program has changed which GPUs it may see since then. The driver would not know.
bool has_head_start_gone_stale();

}  // namespace ferryblas::route
