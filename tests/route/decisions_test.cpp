// What the router decides on machines of given rates. Every case is far from a tie.

#include <cstdlib>
#include <filesystem>

#include "core/settings.h"
#include "lapack/svd/cost.h"
#include "route/built.h"
#include "route/cold_start.h"
#include "route/shortcut.h"
#include "route/timing_history.h"
#include "support/catch.h"

using namespace ferryblas;
using namespace ferryblas::route;

namespace {

struct Gpu {
  double link, multiply, compute_units;
};
struct Cpu {
  double copy, multiply, threads;
};

Machine machine(Gpu gpu, Cpu cpu) {
  return {.device = {.latency = 80e-6,
                     .upload = gpu.link,
                     .download = gpu.link,
                     .copy = cpu.copy,
                     .multiply = gpu.multiply},
          .compute_units = gpu.compute_units,
          .host_multiply = cpu.multiply,
          .host_threads = cpu.threads};
}

// In double precision, unless the name says otherwise.
constexpr Gpu data_centre{50e9, 55e12, 132};
constexpr Gpu consumer{12e9, 0.4e12, 46};
constexpr Gpu consumer_single{12e9, 18e12, 46};
constexpr Cpu laptop{12e9, 0.1e12, 4};
constexpr Cpu laptop_single{12e9, 0.2e12, 4};
constexpr Cpu desktop{25e9, 0.9e12, 16};
constexpr Cpu desktop_single{25e9, 1.8e12, 16};
constexpr Cpu server{60e9, 0.6e12, 16};
constexpr Cpu many_cores{150e9, 5e12, 128};

bool device_wins(const CallCost& work, const Machine& rates) {
  return device_seconds(work, rates) < host_seconds(work, rates);
}

CallCost square(Type type, Index n) { return cost_of_gemm(type, n, n, n); }

// A host BLAS, and a cache in which nothing is known of it.
struct FreshCache {
  FreshCache() {
    REQUIRE(mkdtemp(folder.data()) != nullptr);
    setenv("XDG_CACHE_HOME", folder.c_str(), 1);
    library.path = "/lib/libsome.so";
    library.kind = "Some BLAS 1.0";
    library.is_tuned = true;
    library.assumed_threads = 16;
  }
  FreshCache(const FreshCache&) = delete;
  ~FreshCache() { std::filesystem::remove_all(folder); }

  // Makes the same call until the device is due. Gives the host's time until then, or infinity.
  double seconds_until_due(const CallCost& work, double each, double limit) const {
    ColdStart cold_start;
    cold_start.survey(library, work.type);
    double spent = 0;
    while (cold_start.urgency(work, each) < 1) {
      cold_start.forgo(work, each, 1);
      if ((spent += each) > limit) return INFINITY;
    }
    return spent;
  }

  std::string folder = std::filesystem::temp_directory_path() / "ferryblas-XXXXXX";
  host::Library library;
};

}  // namespace

TEST_CASE("A data-centre GPU takes large products, but not small or shallow ones") {
  const Machine rates = machine(data_centre, server);
  CHECK(device_wins(square(Type::d, 1024), rates));
  CHECK(device_wins(cost_of_gemm(Type::d, 512, 512, 262144), rates));
  CHECK_FALSE(device_wins(square(Type::d, 128), rates));
  CHECK_FALSE(device_wins(cost_of_gemm(Type::d, 8192, 8192, 4), rates));
}

TEST_CASE("A consumer GPU takes single precision, and double only from a weak host") {
  CHECK(device_wins(square(Type::s, 4096), machine(consumer_single, desktop_single)));
  CHECK(device_wins(square(Type::c, 4096), machine(consumer_single, desktop_single)));
  CHECK_FALSE(device_wins(square(Type::s, 128), machine(consumer_single, desktop_single)));
  for (const Type type : {Type::d, Type::z}) {
    for (Index n = 64; n <= 16384; n *= 2) {
      CHECK_FALSE(device_wins(square(type, n), machine(consumer, desktop)));
    }
    CHECK_FALSE(winning_order(type, machine(consumer, desktop)));
    CHECK(device_wins(square(type, 4096), machine(consumer, laptop)));
  }
}

TEST_CASE("An integrated GPU takes large products only if it outruns the cores beside it") {
  const Machine strong = machine({15e9, 1.2e12, 12}, laptop_single);
  CHECK(device_wins(square(Type::s, 2048), strong));
  CHECK_FALSE(device_wins(square(Type::s, 100), strong));
  CHECK_FALSE(winning_order(Type::s, machine({15e9, 0.12e12, 24}, laptop_single)));
}

TEST_CASE("A host of 128 cores keeps more, and keeps all from a lesser GPU") {
  const Gpu on_slow_link{12e9, 18e12, 108};
  const Index order = winning_order(Type::d, machine(on_slow_link, many_cores)).value();
  CHECK(order > 2 * winning_order(Type::d, machine(on_slow_link, server)).value());
  CHECK_FALSE(device_wins(square(Type::d, 1024), machine(on_slow_link, many_cores)));
  CHECK(device_wins(square(Type::d, 16384), machine(on_slow_link, many_cores)));
  CHECK_FALSE(winning_order(Type::d, machine({25e9, 3e12, 80}, many_cores)));
}

TEST_CASE("The model of LU and Cholesky is near the times of OpenBLAS on 16 cores") {
  const Machine rates = machine(data_centre, {60e9, 0.53e12, 16});
  const auto seconds = [&](const SolverCost& effort) {
    return host_seconds(cost_of(Type::d, effort), rates);
  };
  CHECK(seconds(lapack::cost::lu(1024, 1024)) == Approx(0.011).epsilon(0.4));
  CHECK(seconds(lapack::cost::lu(8192, 8192)) == Approx(1.024).epsilon(0.2));
  CHECK(seconds(lapack::cost::cholesky(2048)) == Approx(0.022).epsilon(0.2));
  CHECK(seconds(lapack::cost::cholesky(8192)) == Approx(0.567).epsilon(0.2));
}

TEST_CASE("A factorization goes to the GPU only where its panels and its arithmetic pay") {
  const auto lu = [](Type type, Index n) { return cost_of(type, lapack::cost::lu(n, n)); };
  CHECK(device_wins(lu(Type::d, 2048), machine(data_centre, server)));
  CHECK_FALSE(device_wins(lu(Type::d, 256), machine(data_centre, server)));
  CHECK_FALSE(device_wins(lu(Type::d, 16384), machine(consumer, desktop)));
  CHECK(device_wins(lu(Type::s, 16384), machine(consumer_single, desktop_single)));
  CHECK(winning_order(Type::d, machine(data_centre, server), lapack::cost::cholesky) < 1024);
}

TEST_CASE("A card with weak double precision leaves QR and the SVD to the host") {
  constexpr Gpu integrated{12e9, 0.04e12, 20};
  constexpr Index n = 8192;
  const auto svd = lapack::cost::svd(lapack::cost::HostSvd::divide_and_conquer, n, n, n, n);
  for (const SolverCost& solver : {lapack::cost::qr(n, n), svd}) {
    CHECK(device_wins(cost_of(Type::d, solver), machine(data_centre, server)));
    CHECK_FALSE(device_wins(cost_of(Type::d, solver), machine(integrated, desktop)));
  }
}

TEST_CASE("CallCost that touches each element once is not worth ferrying") {
  constexpr Index n = 8192;
  const Matrix<double> vector{nullptr, n * n, 1};
  for (const Machine& rates : {machine(data_centre, server), machine(consumer, laptop),
                               machine(data_centre, many_cores)}) {
    CHECK_FALSE(device_wins(cost_of_gemm(Type::d, n, 1, n), rates));
    CHECK_FALSE(device_wins(cost_of(Reduction<double>{Fold::dot, vector, vector}), rates));
    CHECK_FALSE(device_wins(cost_of(Elementwise<double>{Update::axpy, vector, vector}), rates));
  }
}

TEST_CASE("The work of a view is that of the elements it stores") {
  for (const Band band : {Band{}, lower_triangle, upper_triangle, Band{2, 1}, Band{-1, 3},
                          Band{Band::all, -1}, Band{0, 0}, Band{9, 1}}) {
    for (const auto& [rows, cols] : {std::pair{7, 7}, {3, 8}, {8, 3}, {1, 1}}) {
      const Matrix<double> view{nullptr, rows, cols, 1, rows, band};
      Index stored = 0;
      for (Index i = 0; i < view.rows * view.cols; ++i) stored += view.stores(i % rows, i / rows);
      CHECK(stored_count(view) == stored);
    }
  }
}

TEST_CASE("Calls correct a model that is wrong, in either direction") {
  const Route truly_faster = GENERATE(Route::host, Route::device);
  const auto modelled = [&](Route route) { return route == truly_faster ? 1.2 : 1.0; };
  TimingHistory experience;
  double total = 0;
  constexpr int calls = 1000;
  for (int call = 0; call < calls; ++call) {
    const Route route = experience.choose(modelled(Route::host), modelled(Route::device)).route;
    const double observed = route == truly_faster ? 0.5 : 1;
    experience.record(route, modelled(route), observed);
    total += observed;
  }
  CHECK(total < 1.1 * 0.5 * calls);
}

TEST_CASE("One stalled call does not turn a class away from its route") {
  TimingHistory experience;
  int on_host = 0;
  for (int call = 0; call < 100; ++call) {
    const Route route = experience.choose(10, 1).route;
    const double modelled = route == Route::host ? 10 : 1;
    experience.record(route, modelled, call % 50 == 0 ? 1000 : modelled);
    on_host += route == Route::host ? 1 : 0;
  }
  CHECK(on_host == 0);
}

TEST_CASE("Nor does a stall that the calls of many threads all meet") {
  TimingHistory experience;
  for (int call = 0; call < 300; ++call) experience.record(Route::host, 3e-3, 3e-3);
  for (int call = 0; call < 300; ++call) experience.record(Route::device, 2e-3, 2e-3);
  for (int thread = 0; thread < 16; ++thread) experience.record(Route::device, 2e-3, 6e-3);
  CHECK(experience.choose(3e-3, 2e-3).route == Route::device);
  for (int call = 0; call < 100; ++call) experience.record(Route::device, 2e-3, 6e-3);
  CHECK(experience.choose(3e-3, 2e-3).route == Route::host);
}

TEST_CASE("Nor do the first calls of many threads, which all wait for their buffers") {
  constexpr int threads = 16;
  TimingHistory experience;
  for (int call = 0; call < 300; ++call) experience.record(Route::host, 3e-3, 3e-3, threads);
  for (int call = 0; call < threads; ++call) experience.record(Route::device, 1e-3, 35e-3, threads);
  CHECK(experience.choose(3e-3, 1e-3).route == Route::device);
  for (int call = 0; call < 100; ++call) experience.record(Route::device, 1e-3, 35e-3, threads);
  CHECK(experience.choose(3e-3, 1e-3).route == Route::host);
}

TEST_CASE("Short calls stay on the host though the first few are slow") {
  const double first = GENERATE(400e-6, 30e-3);  // the latter starts the host's threads
  TimingHistory experience;
  for (int call = 0; call < 100; ++call) {
    REQUIRE(experience.choose(50e-6, 150e-6).route == Route::host);
    experience.record(Route::host, 50e-6, call == 0 ? first : call < 3 ? 400e-6 : 50e-6);
  }
}

TEST_CASE("A route that was slow for a spell gets its calls back") {
  const Route faster = GENERATE(Route::host, Route::device);
  const double slowdown = GENERATE(5, 20, 100);
  const auto modelled = [&](Route route) { return route == faster ? 1e-3 : 3e-3; };
  TimingHistory experience;
  const auto seconds_of_calls = [&](int calls, double factor) {
    double total = 0;
    for (int call = 0; call < calls; ++call) {
      const Route route = experience.choose(modelled(Route::host), modelled(Route::device)).route;
      const double observed = modelled(route) * (route == faster ? factor : 1);
      experience.record(route, modelled(route), observed);
      total += observed;
    }
    return total / calls;
  };
  SECTION("once the spell is over") {
    seconds_of_calls(50, slowdown);
    seconds_of_calls(10'000, 1);
    CHECK(seconds_of_calls(10'000, 1) < 1.01 * 1e-3);
  }
  SECTION("and asking costs little if it never is") {
    CHECK(seconds_of_calls(20'000, slowdown) < 1.05 * 3e-3);
  }
}

TEST_CASE("A route that is far slower by the model too is never tried") {
  TimingHistory experience;
  int on_device = 0;
  for (int call = 0; call < 20'000; ++call) {
    on_device += experience.choose(10e-6, 200e-6).route == Route::device ? 1 : 0;
    experience.record(Route::host, 10e-6, 10e-6);
  }
  CHECK(on_device == 0);
}

TEST_CASE("The device outlasts host threads that spin, unless it stays slow") {
  const bool stays_slow = GENERATE(false, true);
  TimingHistory experience;
  double since_host = 0;
  Route route = Route::host;
  for (int call = 0; call < 100; ++call) {
    route = experience.choose(5e-3, 1e-3).route;
    const double on_device = stays_slow || since_host < 0.128 ? 8e-3 : 1e-3;
    const bool is_host = route == Route::host;
    experience.record(route, is_host ? 5e-3 : 1e-3, is_host ? 5e-3 : on_device);
    since_host = is_host ? 0 : since_host + on_device;
  }
  CHECK(route == (stays_slow ? Route::host : Route::device));
}

TEST_CASE("Only a short call that the host wins clearly earns a shortcut") {
  CHECK(Shortcut::is_earned(10e-6, 200e-6));
  CHECK_FALSE(Shortcut::is_earned(100e-6, 110e-6));
  CHECK_FALSE(Shortcut::is_earned(1e-3, 1));
}

TEST_CASE("Before the device is ready, so does a short call that it would barely win") {
  CHECK(Shortcut::is_earned_when_cold(10e-6, 200e-6));
  CHECK(Shortcut::is_earned_when_cold(200e-6, 150e-6));
  CHECK_FALSE(Shortcut::is_earned_when_cold(290e-6, 100e-6));
  CHECK_FALSE(Shortcut::is_earned_when_cold(1e-3, 1));
}

TEST_CASE("A shortcut serves a limited number of calls, of its own routine and size") {
  static const interpose::Binding routine;
  static const interpose::Binding another;
  Shortcut(routine, {128, 128, 128}).grant();
  CHECK_FALSE(Shortcut(another, {128, 128, 128}).take());
  for (Index k = 192; k < Index{1} << 40; k *= 2)
    CHECK_FALSE(Shortcut(routine, {128, 128, k}).take());
  std::uint64_t served = 0;
  for (Index k = 128; k < 192; ++k) served += Shortcut(routine, {128, 128, k}).take();
  CHECK(served == Shortcut::calls_granted);
}

TEST_CASE_METHOD(FreshCache,
                 "The device opens when it would have saved a quarter of what that costs") {
  const double opening = GENERATE(0.3, 2.0);
  SurveyFile(library, Type::d).write({true, opening, machine(data_centre, server)});
  const double spent = seconds_until_due(square(Type::d, 2048), 0.03, 100);
  CHECK(spent > opening / 8);
  CHECK(spent < opening / 2);
  CHECK(seconds_until_due(square(Type::d, 16384), 15, 100) == 0);
}

TEST_CASE_METHOD(FreshCache,
                 "With nothing known, ten products of 4096 open it and one of 1024 not") {
  CHECK(seconds_until_due(square(Type::d, 1024), 0.0045, 100) > 0);
  CHECK(seconds_until_due(square(Type::d, 4096), 0.24, 100) < 5 * 0.24);
}

TEST_CASE_METHOD(FreshCache, "A call waits only if that is sooner, kernels to compile included") {
  const Kernels cached = GENERATE(Kernels{0}, kernels::all);
  SurveyFile(library, Type::d).write({true, 0.5, machine(data_centre, server)});
  note_on_disk(Type::d, cached);
  ColdStart cold_start;
  cold_start.survey(library, Type::d);
  const CallCost factorization = cost_of(Type::d, lapack::cost::lu(8192, 8192));
  CHECK_FALSE(cold_start.is_worth_waiting(factorization, 0.5));
  CHECK(cold_start.is_worth_waiting(factorization, 1.5) == (cached != 0));
  CHECK(cold_start.is_worth_waiting(factorization, 5) == (cached != 0));
  CHECK(cold_start.is_worth_waiting(factorization, 15));
}

TEST_CASE_METHOD(FreshCache, "Kernels are compiled later beside calls that this would hold up") {
  SurveyFile(library, Type::d).write({true, 0.5, machine(data_centre, server)});
  const CallCost factorization = cost_of(Type::d, lapack::cost::lu(8192, 8192));
  ColdStart cold_start;
  cold_start.survey(library, Type::d);
  CHECK(cold_start.is_compiling_due(square(Type::d, 8192), 1.5));
  CHECK_FALSE(cold_start.is_compiling_due(factorization, 1.5));
  for (int call = 0; call < 2; ++call) cold_start.forgo(factorization, 1.5, 1);
  CHECK(cold_start.is_compiling_due(factorization, 1.5));

  note_on_disk(Type::d, factorization.kernels());
  ColdStart of_the_next_process;
  of_the_next_process.survey(library, Type::d);
  CHECK(of_the_next_process.is_compiling_due(factorization, 0.2));
}

TEST_CASE_METHOD(FreshCache,
                 "Short calls have kernels compiled once the program has lost as much") {
  SurveyFile(library, Type::d).write({true, 0.5, machine(data_centre, server)});
  const CallCost work = square(Type::d, 2048);
  const double company = GENERATE(1, 16);
  ColdStart cold_start;
  cold_start.survey(library, Type::d);
  double spent = 0;
  for (; !cold_start.is_compiling_due(work, 0.03, company); spent += 0.03 / company)
    cold_start.forgo(work, 0.03, 1);
  CHECK(spent > 1);
  CHECK(spent < 1.5);
}

TEST_CASE_METHOD(FreshCache, "A lead of less than twice counts if the rates were measured") {
  const Machine rates = machine(data_centre, server);
  SurveyFile(library, Type::d).write({true, 0.5, rates});
  const CallCost work = cost_of_gemm(Type::d, 20000, 128, 10000);
  CHECK(seconds_until_due(work, 1.8 * device_seconds(work, rates), 600) < 0.5);
}

TEST_CASE("Copies slow down with the host's threads, unless they have a setting of their own") {
  const Machine all = machine(data_centre, server);
  CHECK(with_threads(all, 1, true).device.copy < all.device.copy / 4);
  CHECK(with_threads(all, 1, false).device.copy == all.device.copy);
  CHECK(with_threads(with_threads(all, 1, true), 16, true).device.copy > all.device.copy / 2);
}

TEST_CASE_METHOD(FreshCache, "Calls that the device would barely win open it only in a long run") {
  const Machine rates = machine(data_centre, server);
  SurveyFile(library, Type::d).write({true, 0.5, rates});
  const CallCost work = square(Type::d, 256);
  const double spent = seconds_until_due(work, 1.7 * device_seconds(work, rates), 600);
  CHECK(spent > 10 * 0.5);
  CHECK(spent < 20 * 0.5);
}

TEST_CASE_METHOD(FreshCache, "Calls that the device would lose never open it") {
  CHECK(seconds_until_due(cost_of_gemm(Type::d, 8192, 1, 8192), 0.0046, 600) == INFINITY);
}

TEST_CASE_METHOD(FreshCache, "A GPU that was weak or absent is looked at again only much later") {
  SurveyFile(library, Type::d).write({GENERATE(false, true), 0.5, machine(consumer, desktop)});
  const double spent = seconds_until_due(square(Type::d, 4096), 0.16, 600);
  CHECK(spent > 10 * 0.5);
  CHECK(spent < INFINITY);
}

TEST_CASE_METHOD(FreshCache, "A survey is recalled for the same type, host BLAS and settings") {
  CHECK_FALSE(SurveyFile(library, Type::d).read());
  const Machine rates = machine(data_centre, server);
  SurveyFile(library, Type::d).write({true, 0.25, rates});
  const Survey recalled = SurveyFile(library, Type::d).read().value();
  const CallCost work = square(Type::d, 3000);
  CHECK(recalled.has_gpu);
  CHECK(recalled.opening == 0.25);
  CHECK(device_seconds(work, recalled.machine) == Approx(device_seconds(work, rates)));
  CHECK(host_seconds(work, recalled.machine) == Approx(host_seconds(work, rates)));

  CHECK_FALSE(SurveyFile(library, Type::s).read());
  SECTION("another version") { library.kind = "Some BLAS 1.1"; }
  SECTION("another file") { library.path = "/opt/libsome.so"; }
  SECTION("another thread count") { library.assumed_threads = 2; }
  SECTION("another device") { change_setting("device", "another"); }
  CHECK_FALSE(SurveyFile(library, Type::d).read());
  change_setting("device", "");
}

TEST_CASE_METHOD(FreshCache, "A survey that was cut short is not believed") {
  SurveyFile(library, Type::d).write({true, 0.25, machine(data_centre, server)});
  std::filesystem::path file;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) file = entry;
  for (auto size = std::filesystem::file_size(file); size-- > 0;) {
    std::filesystem::resize_file(file, size);
    CHECK_FALSE(SurveyFile(library, Type::d).read());
  }
}
