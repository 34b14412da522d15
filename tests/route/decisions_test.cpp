// What the router decides on machines of given rates. Every case is far from a tie.

#include <cstdlib>
#include <filesystem>

#include "lapack/cholesky/cost.h"
#include "lapack/lu/cost.h"
#include "lapack/qr/cost.h"
#include "lapack/svd/cost.h"
#include "route/policy.h"
#include "route/rates.h"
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

MachineRates machine(Gpu gpu, Cpu cpu) {
  return {.device = {.latency = 80e-6,
                     .upload = gpu.link,
                     .download = gpu.link,
                     .copy = cpu.copy,
                     .multiply = {gpu.multiply}},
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

bool device_wins(const CallCost& cost, const MachineRates& rates) {
  return device_seconds(cost, rates) < host_seconds(cost, rates);
}

CallCost cost_of_gemm(Type type, Index m, Index n, Index k) {
  return with_type(type, [&]<class T>(T zero) {
    return cost_of(Product<T>{T{1}, {nullptr, m, k}, {nullptr, k, n}, zero, {nullptr, m, n}});
  });
}

CallCost square(Type type, Index n) { return cost_of_gemm(type, n, n, n); }

// The least order of a square product that the device wins, among the multiples of 32.
std::optional<Index> winning_order(Type type, const MachineRates& rates) {
  for (Index n = 32; n <= 16384; n += 32) {
    if (device_wins(square(type, n), rates)) return n;
  }
  return std::nullopt;
}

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

  std::filesystem::path file(Type type = Type::d) const { return rates_file(library, type); }

  std::string folder = std::filesystem::temp_directory_path() / "ferryblas-XXXXXX";
  host::Library library;
};

}  // namespace

TEST_CASE("A data-centre GPU takes large products, but not small or shallow ones") {
  const MachineRates rates = machine(data_centre, server);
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
  const MachineRates strong = machine({15e9, 1.2e12, 12}, laptop_single);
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
  const MachineRates rates = machine(data_centre, {60e9, 0.53e12, 16});
  const auto seconds = [&](const SolverCost& solver) {
    return host_seconds(cost_of(Type::d, solver), rates);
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
  CHECK(device_wins(cost_of(Type::d, lapack::cost::cholesky(1024)), machine(data_centre, server)));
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

TEST_CASE("Work that touches each element once is not worth ferrying") {
  constexpr Index n = 8192;
  const Matrix<double> vector{nullptr, n * n, 1};
  for (const MachineRates& rates : {machine(data_centre, server), machine(consumer, laptop),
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

TEST_CASE("Many callers take turns with the device, so it wins only their larger products") {
  const MachineRates rates = with_threads(machine(data_centre, server), 1, true);
  const auto wins = [&](Index n, Index callers) {
    const CallCost cost = square(Type::d, n);
    return device_seconds_in_company(cost, rates, callers) < host_seconds(cost, rates);
  };
  CHECK(wins(224, 2));
  CHECK_FALSE(wins(128, 16));
  CHECK(wins(512, 16));
}

TEST_CASE("Callers that keep finding the device full compute, unless the host is far slower") {
  const Index places = callers_that_fill_the_device(square(Type::d, 256));
  CHECK(places < callers_that_fill_the_device(square(Type::d, 512)));
  const auto waits = [&](double host, Index callers) {
    return is_worth_a_wait(host, 0.5e-3, places, callers);
  };
  CHECK_FALSE(waits(2e-3, 16));
  CHECK(waits(20e-3, 16));
  CHECK_FALSE(waits(20e-3, 128));
}

TEST_CASE("Stalls that hold up a few of many callers at a time do not cost a route its calls") {
  constexpr double host = 1.4e-3, device = 0.3e-3, stall = 5e-3;
  TimingHistory history;
  int on_device = 0;
  for (int call = 0; call < 5000; ++call) {
    const Route route = history.choose(host, device, 16).route;
    const bool is_host = route == Route::host;
    const bool is_stalled = !is_host && on_device++ % 50 >= 46;
    history.record(route, is_host ? host : device,
                   is_host      ? host
                   : is_stalled ? stall
                                : device,
                   16);
  }
  CHECK(on_device > 4900);
}

TEST_CASE("A route on which some of many callers are quick, and most are slow, is not favoured") {
  TimingHistory& history = TimingHistory::of(0x5107);
  for (int call = 0; call < 200; ++call) {
    history.record(Route::host, 1e-3, 1e-3, 16);
    history.record(Route::device, 0.5e-3, call % 3 == 0 ? 0.5e-3 : 2e-3, 16);
  }
  CHECK(history.choose(1e-3, 0.5e-3, 16).route == Route::host);
}

TEST_CASE("A card's specification says whether it is faster at a call with free results") {
  const auto wins = [](const device::Description& card, Type type) {
    constexpr Index n = 4096;
    const auto svd = lapack::cost::svd(lapack::cost::HostSvd::divide_and_conquer, n, n, n, n);
    return device_wins(cost_of(type, svd), nominal_rates(card, type));
  };
  device::Description card;
  card.vendor = device::Vendor::nvidia;
  std::tie(card.nvidia_architecture, card.compute_units, card.megahertz) =
      std::tuple(90, 132, 1980);
  CHECK(wins(card, Type::d));
  std::tie(card.nvidia_architecture, card.compute_units, card.megahertz) = std::tuple(61, 2, 1200);
  CHECK_FALSE(wins(card, Type::d));
}

TEST_CASE("Calls correct a model that is wrong, in either direction") {
  const Route truly_faster = GENERATE(Route::host, Route::device);
  const auto modelled = [&](Route route) { return route == truly_faster ? 1.2 : 1.0; };
  TimingHistory history;
  double total = 0;
  constexpr int calls = 1000;
  for (int call = 0; call < calls; ++call) {
    const Route route = history.choose(modelled(Route::host), modelled(Route::device)).route;
    const double observed = route == truly_faster ? 0.5 : 1;
    history.record(route, modelled(route), observed);
    total += observed;
  }
  CHECK(total < 1.1 * 0.5 * calls);
}

TEST_CASE("One stalled call does not turn a class away from its route") {
  TimingHistory history;
  int on_host = 0;
  for (int call = 0; call < 100; ++call) {
    const Route route = history.choose(10, 1).route;
    const double modelled = route == Route::host ? 10 : 1;
    history.record(route, modelled, call % 50 == 0 ? 1000 : modelled);
    on_host += route == Route::host ? 1 : 0;
  }
  CHECK(on_host == 0);
}

TEST_CASE(
    "After a stall that the calls of many threads all meet, their route is soon theirs again") {
  constexpr Index threads = 16;
  const bool is_first = GENERATE(false, true);  // as when they all wait for their buffers
  TimingHistory history;
  for (int call = 0; call < 300; ++call) history.record(Route::host, 3e-3, 3e-3, threads);
  for (int call = 0; call < 300 && !is_first; ++call)
    history.record(Route::device, 2e-3, 2e-3, threads);
  for (int call = 0; call < threads; ++call) history.record(Route::device, 2e-3, 35e-3, threads);
  int on_host = 0;
  for (int call = 0; call < 300; ++call) {
    const Route route = history.choose(3e-3, 2e-3, threads).route;
    const double seconds = route == Route::host ? 3e-3 : 2e-3;
    history.record(route, seconds, seconds, threads);
    on_host += route == Route::host ? 1 : 0;
  }
  CHECK(on_host < 32);
}

TEST_CASE("A host whose threads stalled is believed again within milliseconds") {
  constexpr double host = 32e-6, device = 91e-6;
  TimingHistory history;
  for (int call = 0; call < 8; ++call) history.record(Route::host, host, 4e-3);
  double total = 0;
  int in_a_row = 0;
  for (int call = 0; call < 2000; ++call) {
    const Route route = history.choose(host, device).route;
    in_a_row = route == Route::host ? in_a_row + 1 : 0;
    const double observed = route == Route::device ? device
                            : in_a_row <= 4        ? 200e-6
                                                   : host;  // waking
    history.record(route, route == Route::host ? host : device, observed);
    total += observed;
  }
  CHECK(total < 1.1 * 2000 * host);
}

TEST_CASE("A host that keeps stalling loses its calls, though some of them are quick") {
  constexpr double host = 32e-6, device = 91e-6, stall = 11e-3;
  constexpr int calls = 10'000;
  const int stalls_in_eight = GENERATE(2, 4, 8);
  TimingHistory history;
  double total = 0;
  for (int call = 0, on_host = 0; call < calls; ++call) {
    const Route route = history.choose(host, device).route;
    const double observed = route == Route::device                ? device
                            : on_host++ * 3 % 8 < stalls_in_eight ? stall
                                                                  : host;
    history.record(route, route == Route::host ? host : device, observed);
    total += observed;
  }
  CHECK(total < 1.1 * calls * device);
}

TEST_CASE("A host is not judged by its quick calls, if most are slow") {
  TimingHistory history;
  for (int call = 0; call < 8; ++call) history.record(Route::host, 1e-4, call % 3 ? 2e-3 : 1e-4);
  CHECK(history.corrected(Route::host, 1e-4) > 1e-3);
}

TEST_CASE("Short calls stay on the host though the first few are slow") {
  const double first = GENERATE(400e-6, 30e-3);  // the latter starts the host's threads
  TimingHistory history;
  for (int call = 0; call < 100; ++call) {
    REQUIRE(history.choose(50e-6, 150e-6).route == Route::host);
    history.record(Route::host, 50e-6, call == 0 ? first : call < 3 ? 400e-6 : 50e-6);
  }
}

TEST_CASE("A route that was slow for a spell gets its calls back") {
  const Route faster = GENERATE(Route::host, Route::device);
  const double slowdown = GENERATE(5, 20, 100);
  const auto modelled = [&](Route route) { return route == faster ? 1e-3 : 3e-3; };
  TimingHistory history;
  const auto seconds_of_calls = [&](int calls, double factor) {
    double total = 0;
    for (int call = 0; call < calls; ++call) {
      const Route route = history.choose(modelled(Route::host), modelled(Route::device)).route;
      const double observed = modelled(route) * (route == faster ? factor : 1);
      history.record(route, modelled(route), observed);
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
  TimingHistory history;
  int on_device = 0;
  for (int call = 0; call < 20'000; ++call) {
    on_device += history.choose(10e-6, 200e-6).route == Route::device ? 1 : 0;
    history.record(Route::host, 10e-6, 10e-6);
  }
  CHECK(on_device == 0);
}

TEST_CASE("The device outlasts host threads that spin, unless it stays slow") {
  const bool stays_slow = GENERATE(false, true);
  TimingHistory history;
  double since_host = 0;
  Route route = Route::host;
  for (int call = 0; call < 100; ++call) {
    route = history.choose(5e-3, 1e-3).route;
    const double on_device = stays_slow || since_host < 0.128 ? 8e-3 : 1e-3;
    const bool is_host = route == Route::host;
    history.record(route, is_host ? 5e-3 : 1e-3, is_host ? 5e-3 : on_device);
    since_host = is_host ? 0 : since_host + on_device;
  }
  CHECK(route == (stays_slow ? Route::host : Route::device));
}

TEST_CASE("Only a short call that the device would not win earns a shortcut") {
  CHECK(Shortcut::is_earned(10e-6, 200e-6, true));
  CHECK_FALSE(Shortcut::is_earned(200e-6, 150e-6, true));
  CHECK_FALSE(Shortcut::is_earned(1e-3, 1, true));

  // Before the device is ready, so does one that it would barely win.
  CHECK(Shortcut::is_earned(200e-6, 150e-6, false));
  CHECK_FALSE(Shortcut::is_earned(290e-6, 100e-6, false));
}

TEST_CASE("A shortcut serves a limited number of calls, of its own routine and size") {
  static const interpose::Binding routine;
  static const interpose::Binding another;
  Shortcut(routine, {128, 128, 128}).grant("faster");
  CHECK(Shortcut(another, {128, 128, 128}).take() == nullptr);
  for (Index k = 192; k < Index{1} << 40; k *= 2)
    CHECK(Shortcut(routine, {128, 128, k}).take() == nullptr);
  int served = 0;
  for (Index k = 128; k < 192; ++k) served += Shortcut(routine, {128, 128, k}).take() != nullptr;
  CHECK(served == Shortcut::calls_granted);
}

TEST_CASE("A stall ends a shortcut, and enough calls are then weighed to show another") {
  static const interpose::Binding routine;
  const Shortcut shortcut(routine, {128, 128, 128});
  shortcut.grant("faster");
  shortcut.review(400'000);
  CHECK(shortcut.take() != nullptr);
  shortcut.review(4'000'000);
  std::size_t weighed = 0;
  for (; weighed < 100 && shortcut.take() == nullptr; ++weighed) shortcut.grant("faster");
  CHECK(weighed == TimingHistory::remembered + 1);
}

TEST_CASE("Copies slow down with the host's threads, unless they have a setting of their own") {
  const MachineRates all = machine(data_centre, server);
  CHECK(with_threads(all, 1, true).device.copy < all.device.copy / 4);
  CHECK(with_threads(all, 1, false).device.copy == all.device.copy);
  CHECK(with_threads(with_threads(all, 1, true), 16, true).device.copy > all.device.copy / 2);
}

TEST_CASE("A BLAS that was built without threads does not limit the copy threads") {
  host::Library library;
  library.count_threads = [] { return 1; };
  library.kind = "OpenBLAS 0.3.3 DYNAMIC_ARCH Haswell MAX_THREADS=64";
  unsetenv("OMP_NUM_THREADS");
  CHECK(library.copy_thread_limit() == 1);
  library.kind = "OpenBLAS 0.3.3 DYNAMIC_ARCH Haswell SINGLE_THREADED";
  CHECK(library.copy_thread_limit() == 0);
  setenv("OMP_NUM_THREADS", "3", 1);
  CHECK(library.copy_thread_limit() == 3);
}

TEST_CASE_METHOD(FreshCache, "Rates are recalled for an hour, for one type, host BLAS and device") {
  CHECK_FALSE(read_rates(file()));
  const MachineRates rates = machine(data_centre, server);
  write_rates(file(), rates);
  const MachineRates recalled = read_rates(file()).value();
  const CallCost cost = square(Type::d, 3000);
  CHECK(recalled.has_gpu());
  CHECK(device_seconds(cost, recalled) == Approx(device_seconds(cost, rates)));
  CHECK(host_seconds(cost, recalled) == Approx(host_seconds(cost, rates)));

  CHECK_FALSE(read_rates(file(Type::s)));
  SECTION("another version") { library.kind = "Some BLAS 1.1"; }
  SECTION("another file") { library.path = "/opt/libsome.so"; }
  SECTION("another thread count") { library.assumed_threads = 2; }
  SECTION("another device") { change_setting("device", "another"); }
  SECTION("later") { last_write_time(file(), last_write_time(file()) - std::chrono::minutes(61)); }
  CHECK_FALSE(read_rates(file()));
  change_setting("device", "");
}

TEST_CASE_METHOD(FreshCache, "Rates that were cut short are not believed") {
  write_rates(file(), machine(data_centre, server));
  for (auto size = std::filesystem::file_size(file()); size-- > 0;) {
    std::filesystem::resize_file(file(), size);
    CHECK_FALSE(read_rates(file()));
  }
}
