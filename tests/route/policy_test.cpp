// The rules by which the GPU gets ready, played through for whole series of calls.
#include "route/policy.h"

#include <cmath>

#include "support/catch.h"

namespace ferryblas::route {
namespace {

constexpr double c = cost_of_opening;
constexpr Kernels solver_kernels = kernels::product | kernels::triangle | kernels::lu;

struct Series {
  double seconds = 0;
  int on_device = 0;
  int preparations = 0;
  double first_preparation = INFINITY;  // when it began
};

// So many like calls, where each preparation takes as long as the policy expects.
Series play(Readiness state, int calls, double host, double device,
            Kernels on_disk = kernels::all) {
  Series series;
  double& time = series.seconds;
  Kernels compiling = 0;
  for (int done = 0; done < calls;) {
    if (state.busy_until && *state.busy_until <= time) {
      state.busy_until.reset();
      state.is_open = true;
      state.loaded = solver_kernels & (on_disk |= compiling);
      state.lacking = solver_kernels & ~on_disk;
      state.has_rates = state.loaded != 0;
    }
    const double saving = likely_saving(host, device);
    const Decision decision = decide(state, solver_kernels, saving, time);
    const bool waits = decision.step == Step::prepare_first;
    if ((waits || decision.step == Step::prepare) && !state.busy_until) {
      state.busy_until = time + decision.seconds;
      compiling = decision.to_compile;
      state.lacking &= ~compiling;
      series.first_preparation = std::min(series.first_preparation, time);
      ++series.preparations;
    }
    if (waits) {
      time = *state.busy_until;
      continue;
    }
    const bool is_on_device = decision.step == Step::compare && device < host;
    time += is_on_device ? device : host;
    if (!is_on_device) {
      state.saved += saving;
      state.faded_at = faded_at_after(state.faded_at, saving, time);
    }
    series.on_device += is_on_device ? 1 : 0;
    ++done;
  }
  return series;
}

Readiness among(Index processes, Index seat) {
  Readiness state;
  state.processes = processes;
  state.seat = seat;
  return state;
}

TEST_CASE("The GPU opens in the background when it would have saved a quarter of what that costs") {
  const Series series = play({}, 1000, 0.01, 0.0001);
  CHECK(series.first_preparation == Approx(c / 4).margin(0.015));
  CHECK(series.on_device > 930);
  CHECK(series.seconds < 2 * c);
  CHECK(play({}, 10, 0.01, 0.0001).preparations == 0);
}

TEST_CASE("Calls that the GPU would lose never open it, and a narrow lead only in a long run") {
  CHECK(play({}, 100'000, 0.01, 0.011).preparations == 0);
  CHECK(play({}, 1000, 200e-6, 150e-6).preparations == 0);
  CHECK(play({}, 800'000, 200e-6, 150e-6).on_device > 400'000);
}

TEST_CASE("A trickle of savings opens the GPU late, and does not delay a burst that follows") {
  const double trickle = likely_saving(200e-6, 150e-6) / 200e-6;
  CHECK(play({}, 400'000, 200e-6, 150e-6).first_preparation ==
        Approx(2 * c / trickle).epsilon(0.01));

  Readiness after_a_trickle;
  after_a_trickle.saved = c;
  after_a_trickle.faded_at = -3600;
  CHECK(play(after_a_trickle, 1000, 0.01, 0.0001).first_preparation == Approx(c / 4).margin(0.015));
}

TEST_CASE("A call that alone saves more than the opening waits for it") {
  CHECK(play({}, 1, 1.5 * c, 0.01).on_device == 1);
  CHECK(play({}, 1, 0.9 * c, 0.01).on_device == 0);
  CHECK(play({}, 2, 0.9 * c, 0.01).on_device == 1);  // the opening is nearly over by then
}

TEST_CASE("An opening that is long overdue is not waited for") {
  Readiness state;
  state.busy_until = 1;
  CHECK(decide(state, kernels::product, 0.2, 1.1).step == Step::prepare_first);
  CHECK(decide(state, kernels::product, 0.2, 5).step == Step::stay);
}

TEST_CASE("Kernels that the cache lacks are compiled when the GPU would have saved as much") {
  const double compiling = seconds_to_compile(solver_kernels);
  const Series brief = play({}, 20, compiling / 25, 0.001, 0);
  CHECK((brief.preparations == 1 && brief.on_device == 0));  // it only opened, to ask the cache
  const Series lasting = play({}, 100, compiling / 25, 0.001, 0);
  CHECK((lasting.preparations == 2 && lasting.on_device > 45));
  CHECK(play({}, 1, 2 * compiling, 0.01, 0).on_device == 1);

  Readiness empty_cache;
  empty_cache.lacking = kernels::all;
  CHECK(play(empty_cache, 20, compiling / 25, 0.001, 0).preparations == 0);
}

TEST_CASE("An open GPU loads more kernels for a few milliseconds' gain") {
  Readiness state;
  state.is_open = state.has_rates = true;
  state.loaded = kernels::product;
  CHECK(play(state, 100, 0.002, 0.0002).on_device > 85);
}

TEST_CASE("Every worker of a long pool gets the GPU, and none of a short one") {
  for (Index seat = 0; seat < 16; ++seat) {
    CHECK(play(among(16, seat), 1000, 0.02, 0.001).on_device > 600);
    CHECK(play(among(16, seat), 30, 0.05, 0.005).preparations == 0);
  }
  CHECK(play({}, 30, 0.05, 0.005).on_device > 15);
  CHECK(decide(among(16, 0), kernels::product, c / 2, 0).step == Step::give_way);
}

TEST_CASE("Ranks open the GPU together, and sooner than any worker") {
  const auto opening_of_rank = [](Index seat) {
    Readiness state = among(16, seat);
    state.is_rank = true;
    return play(state, 1000, 0.02, 0.001).first_preparation;
  };
  CHECK(opening_of_rank(0) == opening_of_rank(15));
  CHECK(opening_of_rank(0) == Approx(c).epsilon(0.2));
  CHECK(play(among(16, 0), 1000, 0.02, 0.001).first_preparation > 4 * c);
}

TEST_CASE("Each failure to open doubles what must be at stake") {
  Readiness state;
  state.failed_openings = 3;
  constexpr double unfaded = 0.95;
  CHECK(play(state, 1000, 0.01, 0.0001).first_preparation ==
        Approx(8 * c / 4 / unfaded).margin(0.03));
}

TEST_CASE("Free results stay on the host below a fixed amount of work") {
  constexpr Index order = least_order_with_free_results;
  STATIC_REQUIRE(order <= 1024);
  CHECK(is_large_enough_for_free_results({order, order}));
  CHECK_FALSE(is_large_enough_for_free_results({order - 1, order - 1, order - 1}));
  CHECK(is_large_enough_for_free_results({100'000, 200}));
  CHECK(is_large_enough_for_free_results({Index{1} << 31, Index{1} << 31}));
}

}  // namespace
}  // namespace ferryblas::route
