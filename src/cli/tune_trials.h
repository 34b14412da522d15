// What the tuner may try on a device, and how it checks and times each candidate.
#pragma once

#include "resident/multiplier.h"
#include "tuning/integer_kernels.h"

namespace ferryblas::cli {

// The tunings that are one step away and that the device can run, the most promising first.
std::vector<tuning::Tuning> with_other_kernel(const tuning::Tuning& tuning, Type type,
                                              const device::Description& device);
std::vector<tuning::Tuning> with_other_pipeline(const tuning::Tuning& tuning,
                                                const device::Description& device);

// Each trial gives real operations a second. It throws an Error if the candidate does not run, or
// WrongResult.
struct WrongResult {};

// On resident operands.
class KernelTrial {
 public:
  KernelTrial(runtime::Context& context, Type type) : context_(context), type_(type) {}
  double operator()(const tuning::KernelShape& shape);

  // From integers, on operands that are packed for `shape`.
  double operator()(const tuning::KernelShape& shape, const tuning::IntegerKernel& kernel);

 private:
  double rate_of(const resident::Multiplier& multiplier);

  runtime::Context& context_;
  Type type_;
  Index order_ = 0;  // set by the first kernel that works
  double best_ = 0;
};

// From host arrays to a host result, for a device whose kernel multiplies at `rate`.
std::function<double(const tuning::Tuning&)> pipeline_trial(runtime::Context& context, Type type,
                                                            double rate);

}  // namespace ferryblas::cli
