// What the tuner may try on a device, and how it checks and times each candidate.
#pragma once

#include "stream/station.h"

namespace ferryblas::cli {

// The tunings that are one step away and that the device can run, the most promising first.
std::vector<stream::Tuning> with_other_kernel(const stream::Tuning& tuning, Type type,
                                              const device::Description& device);
std::vector<stream::Tuning> with_other_pipeline(const stream::Tuning& tuning,
                                                const device::Description& device);

// Each trial gives real operations a second. It throws an Error if the candidate does not run, or
// WrongResult.
struct WrongResult {};

// On resident operands.
class KernelTrial {
 public:
  KernelTrial(stream::Station& station, Type type) : station_(station), type_(type) {}
  double operator()(const stream::KernelShape& shape);

 private:
  stream::Station& station_;
  Type type_;
  Index order_ = 0;  // set by the first kernel that works
  double best_ = 0;
};

// From host arrays to a host result, for a device whose kernel multiplies at `rate`.
std::function<double(const stream::Tuning&)> pipeline_trial(stream::Station& station, Type type,
                                                            double rate);

}  // namespace ferryblas::cli
