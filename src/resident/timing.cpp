#include "resident/timing.h"

#include <cmath>

#include "core/settings.h"

namespace ferryblas::resident {
namespace {

// Both operands are Hankel matrices of these numbers. Zeros would multiply faster than real data.
template <class T>
std::vector<T> filler(Index count) {
  std::vector<T> numbers(count);
  auto* part = reinterpret_cast<Real<T>*>(numbers.data());
  for (Index i = 0; i < count * parts(type_of<T>); ++i)
    part[i] = static_cast<Real<T>>(i * i * 7919 % 10007 - 5003) / 5003;
  return numbers;
}

template <class T>
void verify_first_column(const std::vector<T>& numbers, Index depth, const std::vector<T>& column) {
  const double tolerance =
      std::numeric_limits<Real<T>>::epsilon() * static_cast<double>(depth * depth);
  for (Index i = std::ssize(column) - 1; i >= 0; i -= 61) {
    Complex128 exact = 0;
    for (Index k = 0; k < depth; ++k) exact += times<Complex128>(numbers[i + k], numbers[k]);
    if (!(std::abs(Complex128(column[i]) - exact) <= tolerance))
      throw Error("the multiply kernel gave a wrong result while it was timed");
  }
}

template <class T>
ProductTimes time_product(const Multiplier& multiplier, Index order, Index depth, T /*type*/) {
  constexpr Index size = sizeof(T);
  const Packing& packing = multiplier.packing();
  const device::Queue queue(packing.device(), /*timed=*/true);
  std::vector<device::Buffer> buffers;
  const auto allocate = [&](Index bytes) {
    return bytes > 0 ? buffers.emplace_back(queue.allocate(bytes)).get() : nullptr;
  };
  std::vector<device::Event> events;
  const Launcher launch = [&](const device::Launch& step) { events.push_back(queue.launch(step)); };

  // The device's clock leaves out the turns of other processes. Some drivers have none.
  const auto best_on_device = [&](const auto& record) {
    double best = std::numeric_limits<double>::infinity();
    for (int repeat = 0; repeat < 3; ++repeat) {
      events.clear();
      const double elapsed = best_time(1, [&] {
        record();
        if (!events.empty()) events.back().wait();
      });
      std::chrono::duration<double> busy{};
      for (const device::Event& event : events) {
        const auto [start, end] = event.interval();
        busy += end - start;
      }
      best = std::min(best, busy.count() > 0 ? busy.count() : elapsed);
    }
    return best;
  };

  const std::vector<T> numbers = filler<T>(order + depth);
  const Resident<T> source{{allocate((order + depth) * size)}, order, depth, 1, 1};
  queue.write({source.data.buffer, {0, (order + depth) * size}}, numbers.data()).wait();
  const Sum sum{depth};
  const auto pack = [&](Side side) {
    const Packed to =
        packing.packed(allocate(packing.packed_bytes(side, order, depth)), side, depth);
    launch(packing.pack(source, T{1}, to, {.pads = true}));
    return Operand{to, allocate(multiplier.prepared_bytes(side, order, sum))};
  };
  const Operand a = pack(Side::left), b = pack(Side::right);
  const Resident<T> c{{allocate(order * order * size)}, order, order, 1, order};
  const Index scratch_bytes = multiplier.scratch_bytes(order, order, 1);
  const Scratch scratch{allocate(scratch_bytes), scratch_bytes};

  const double preparing = best_on_device([&] {
    for (const Operand& operand : {a, b}) multiplier.prepare(operand, order, sum, launch);
  });
  const double multiplying =
      best_on_device([&] { multiplier.multiply(a, b, c, sum, scratch, launch); });
  std::vector<T> column(order);
  queue.read({c.data.buffer, {0, order * size}}, column.data()).wait();
  verify_first_column(numbers, depth, column);
  return {preparing, multiplying};
}

}  // namespace

ProductTimes time_product(const Multiplier& multiplier, Index order, Index depth) {
  return with_type(multiplier.type(),
                   [&](auto zero) { return time_product(multiplier, order, depth, zero); });
}

double multiply_rate(const Multiplier& multiplier, Index order) {
  const auto [preparing, multiplying] = time_product(multiplier, order, order);
  const Index real_products = parts(multiplier.type()) * parts(multiplier.type());
  return 2 * static_cast<double>(real_products * order * order * order) / (preparing + multiplying);
}

Index largest_timed_order(const device::Description& device) {
  constexpr Index most_bytes_of_an_element = 200;  // in all buffers, for complex ones from integers
  const Index limit = settings().device_memory > 0 ? settings().device_memory : device.memory / 4;
  Index order = 2048;
  while (order > 64 && order * order * most_bytes_of_an_element > limit) order /= 2;
  return order;
}

Index telling_order(const Multiplier& multiplier) {
  const Packing& packing = multiplier.packing();
  const device::Description& device = packing.device().description();
  Index order = 64;
  for (; order < largest_timed_order(device); order *= 2) {
    const bool fills_device = packing.tiles(order, order) >= 2 * device.compute_units;
    if (time_product(multiplier, order, order).multiplying > (fills_device ? 1e-3 : 2e-2)) break;
  }
  return order;
}

}  // namespace ferryblas::resident
