#include "resident/choice.h"

#include <cstdio>

#include "core/registry.h"
#include "core/settings.h"
#include "resident/integer_multiplier.h"
#include "resident/self_check.h"
#include "resident/timing.h"

namespace ferryblas::resident {
namespace {

// A card that drives a display freezes it for the length of a launch, and is reset after a long
// one. This is half of what we promise, since a measured rate is a best case.
constexpr double seconds_of_longest_launch = 0.1;

// Whether the multiplier that make() gives builds, and passes its check. It warns if not.
bool works(Job& job, const std::string& name, const auto& make) {
  std::string cause = "it gave a wrong result";
  try {
    if (multiplies_exactly(job, make())) return true;
  } catch (const Error& error) {
    if (!device::is_build_failure(error)) throw;
    cause = error.what();
  }
  std::fprintf(stderr, "ferryblas: warning: the kernel for %s is passed over on %s: %s\n",
               name.c_str(), job.device().description().name.c_str(), cause.c_str());
  return false;
}

// Real and complex types share their rates.
std::string key_of_rates(const Multiplier& multiplier) {
  const device::Description& device = multiplier.packing().device().description();
  return device.name + ", driver " + device.driver +
         (is_double(multiplier.type()) ? ", double, " : ", single, ") + multiplier.name() + ',' +
         multiplier.packing().tile().defines + ", up to order " +
         std::to_string(largest_timed_order(device));
}

double floating_rate(const Packing& packing) {
  const FloatingMultiplier multiplier(packing);
  return tuning::remembered_rates(key_of_rates(multiplier), 1, [&] {
    return std::vector{multiply_rate(multiplier, telling_order(multiplier))};
  })[0];
}

// A shallow product shows the cost of each element, and a deep one that of each term besides.
void add_integer_rates(const IntegerMultiplier& multiplier, ProductRates& rates) {
  const std::vector figures = tuning::remembered_rates(key_of_rates(multiplier), 3, [&] {
    const Index order = telling_order(multiplier);
    const ProductTimes deep = time_product(multiplier, order, order);
    const double shallow = time_product(multiplier, order, 16).multiplying;
    const auto each = static_cast<double>(parts(multiplier.type()));
    const double reals = each * static_cast<double>(order * order);
    return std::vector{2 * reals * each * static_cast<double>(order) /
                           std::max(deep.multiplying - shallow, deep.multiplying / 4),
                       (each + 1) * reals / deep.preparing, reals / shallow};
  });
  std::tie(rates.integer, rates.inputs, rates.outputs) =
      std::tie(figures[0], figures[1], figures[2]);
}

// Real operations a second in single precision, if each compute unit had 128 lanes. None has more.
double most_from_lanes(const device::Description& device) {
  return 256e6 * static_cast<double>(device.megahertz * device.compute_units);
}

// The shape, or its portable kernel if the tensor cores fail or are slow. The architecture does not
// tell: the H20 is an sm_90 with next to no double precision, on which that kernel rests.
KernelShape trusted_shape(Job& job, Type type) {
  const KernelShape shape = job.tuning().kernel(type);
  KernelShape portable = shape;
  portable.tensor = 0;
  if (shape == portable) return shape;
  const auto packing = [&](const KernelShape& of) { return Packing(job.device(), type, of); };
  if (!works(job, "tensor cores", [&] { return FloatingMultiplier(packing(shape)); }))
    return portable;

  // A profile's choice has been measured already. A portable kernel that cannot win is not built.
  const device::Description& device = job.device().description();
  if (shape != tuning::default_tuning(device).kernel(type)) return shape;
  const double to_beat = 2 * floating_rate(packing(shape));
  return to_beat < most_from_lanes(device) && floating_rate(packing(portable)) > to_beat ? portable
                                                                                         : shape;
}

// Where the shape's kernel cannot run, that of a device with ever smaller work-groups.
Packing runnable(device::Device& device, Type type, KernelShape shape) {
  for (device::Description smaller = device.description();;) {
    Packing packing(device, type, shape);
    const Index items = packing.tile().items;
    if (items == 1 || packing.has_soft_doubles() || FloatingMultiplier(packing).can_run())
      return packing;
    smaller.largest_group = items / 2;
    shape = tuning::default_tuning(smaller).kernel(type);
  }
}

// The tuning's kernel, or else the next that works.
std::optional<tuning::IntegerKernel> trusted_integer_kernel(Job& job, const Packing& packing) {
  for (const tuning::IntegerKernel& kernel : tuning::integer_kernels(job.device().description())) {
    if (kernel.number > job.tuning().integer_kernel) continue;
    if (works(job, kernel.name, [&] { return IntegerMultiplier(packing, kernel); })) return kernel;
  }
  return std::nullopt;
}

// A GPU that reaches an eighth of its lanes' rate in double precision has nothing to gain.
bool wants_integers(const Packing& packing, Doubles setting, double floating) {
  const device::Description& device = packing.device().description();
  if (!is_double(packing.type()) || setting == Doubles::native) return false;
  return setting == Doubles::integer || packing.has_soft_doubles() ||
         (device.is_gpu && floating < most_from_lanes(device) / 8);
}

// The guard may send a whole product from integers to the floating-point kernel.
void limit_launches(const Multipliers& ways) {
  double slowest = std::numeric_limits<double>::infinity();
  for (const auto& [way, rate] : {std::pair(ways.floating.get(), ways.rates.floating),
                                  std::pair(ways.integer.get(), ways.rates.integer)}) {
    if (way == nullptr) continue;
    slowest = std::min(slowest, rate);
    way->limit_launches(static_cast<Index>(seconds_of_longest_launch * slowest));
  }
}

Multipliers built_multipliers(Job& job, Type type, Doubles setting) {
  const Packing packing = runnable(job.device(), type, trusted_shape(job, type));
  const bool is_gpu = job.device().description().is_gpu;
  Multipliers ways;
  if (!packing.has_soft_doubles()) {
    ways.floating = std::make_unique<FloatingMultiplier>(packing);
    if (is_gpu) ways.rates.floating = floating_rate(packing);
  }
  if (wants_integers(packing, setting, ways.rates.floating)) {
    if (const auto kernel = trusted_integer_kernel(job, packing)) {
      ways.integer = std::make_unique<IntegerMultiplier>(packing, *kernel);
      if (is_gpu) add_integer_rates(IntegerMultiplier(packing, *kernel), ways.rates);
    }
  }
  if (!ways.floating && !ways.integer)
    throw Error(job.device().description().name + " has no way to multiply in double precision");

  if (is_gpu) limit_launches(ways);
  if (ways.integer && setting == Doubles::integer) ways.rates.floating = 0;
  return ways;
}

struct Entry {
  using Key = std::tuple<const device::Device*, Type, KernelShape, Index, Doubles>;

  Key key;
  std::mutex building{};
  std::atomic<const Multipliers*> ways{nullptr};
};

constinit Registry<Entry> entries;

}  // namespace

const Multiplier& Multipliers::best_for(ProductShape shape) const {
  if (!integer || !floating) return integer ? *integer : *floating;
  return rates.floating == 0 || rates.favour_integers(integer->type(), shape) ? *integer
                                                                              : *floating;
}

std::string Multipliers::names() const {
  if (!integer) return floating->name();
  const std::string from_integers = "from integers, by " + integer->name();
  return rates.floating == 0 ? from_integers : from_integers + "; or " + floating->name();
}

const Multipliers& multipliers_for(Job& job, Type type) {
  const bool has_choice = is_double(type) && job.pool().budget() >= IntegerMultiplier::least_memory;
  const Doubles setting = has_choice ? settings().doubles : Doubles::native;
  const Entry::Key key{&job.device(), type, job.tuning().kernel(type), job.tuning().integer_kernel,
                       setting};
  Entry& entry = entries.find_or_add([&](const Entry& known) { return known.key == key; },
                                     [&] { return Entry{key}; });
  const std::lock_guard lock(entry.building);
  if (entry.ways == nullptr) entry.ways = new Multipliers(built_multipliers(job, type, setting));
  return *entry.ways;
}

DoubleOperations double_operations() {
  DoubleOperations total;
  entries.for_each([&](const Entry& entry) {
    const Multipliers* ways = entry.ways;
    if (ways == nullptr || !is_double(std::get<Type>(entry.key))) return;
    if (ways->floating) total.floating += ways->floating->operations();
    if (!ways->integer || ways->integer->operations() == 0) return;
    total.integer += ways->integer->operations();
    total.recomputed += ways->integer->operations_repeated();
  });
  return total;
}

}  // namespace ferryblas::resident
