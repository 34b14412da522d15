// The rules by which auto readies the GPU, as pure functions. All times are in seconds.
//
// C is the cost of opening and closing the GPU. S is what it would have saved so far, the present
// call included.
//
// 1. When S reaches C/4, the GPU opens in the background. A slow trickle must reach 2 C, and
//    processes that share the GPU need more.
// 2. A call that alone saves more than C waits for the opening.
// 3. Kernels that the cache lacks are compiled when S has reached what that costs.
// 4. Then the model decides, corrected by the times of real calls (timing_history.h).
// 5. A call whose vectors or order LAPACK leaves free goes by its size alone.
#pragma once

#include "route/call.h"
#include "route/model.h"

namespace ferryblas::route {

inline constexpr double cost_of_opening = 0.45;  // C

// From this S on, a process counts among those that share the GPU.
inline constexpr double saving_for_a_seat = cost_of_opening / 16;

// What a process knows of its GPU, for one type.
struct Readiness {
  double saved = 0;     // S, without the present call
  double faded_at = 0;  // the time from which none of S will be recent
  bool is_open = false;
  bool has_rates = false;
  Kernels loaded = 0;
  Kernels lacking = 0;               // as far as the cache has been asked
  std::optional<double> busy_until;  // when the background work should end, if there is any
  Index processes = 1;               // that share the GPU
  Index seat = 0;                    // this one's place among them
  bool is_rank = false;              // of an MPI job
  int failed_openings = 0;
};

enum class Step : unsigned char {
  compare,       // the GPU is ready, so rule 4 applies
  stay,          // on the host
  give_way,      // the same, but only because other processes share the GPU
  prepare,       // the same, while the GPU gets ready in the background
  prepare_first  // the call waits for that
};

struct Decision {
  Step step;
  Kernels to_compile = 0;
  double seconds = 0;  // that the preparation should take
};

// Rules 1 to 3, for a call that needs these kernels and would save so much.
Decision decide(const Readiness& state, Kernels needed, double saving, double time);

// A call's part of S, from its times on the two routes.
double likely_saving(double host, double device);

// Readiness::faded_at, after a further saving at this time.
double faded_at_after(double faded_at, double saving, double time);

// For a call that finds the device full, with so many `places`, and `callers` threads making calls.
bool is_worth_a_wait(double host, double device, Index places, Index callers);

// A second for each set.
constexpr double seconds_to_compile(Kernels kernels) { return std::popcount(kernels); }

// Rule 5: the host keeps what is less work than a square matrix of this order.
inline constexpr Index least_order_with_free_results = 768;
constexpr bool is_large_enough_for_free_results(Shape shape) {
  constexpr __int128 order = least_order_with_free_results;
  return __int128{shape.m} * shape.n * std::min(shape.m, shape.n) >= order * order * order;
}

}  // namespace ferryblas::route
