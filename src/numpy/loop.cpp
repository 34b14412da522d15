#include "numpy/loop.h"

#include <cfenv>

#include "interpose/passage.h"
#include "interpose/routed_already.h"
#include "interpose/slots.h"
#include "lapack/arguments.h"

namespace ferryblas::numpy {
namespace {

Index bytes_in(Element element, Type type) {
  if (element == Element::integer) return sizeof(int);
  if (element == Element::scalar) return size_of(type);
  return size_of(type) / parts(type) * (element == Element::complex ? 2 : 1);
}

}  // namespace

// None if it is empty, if a stride is not of whole elements, or if it may write an element twice.
std::optional<Range> Loop::addresses_of(int operand) const {
  struct Axis {
    Index extent, step;
  };
  std::array<Axis, 3> axes{{{count(), steps_[operand]},
                            {rows(operand), step(operand, 0)},
                            {cols(operand), step(operand, 1)}}};
  std::ranges::sort(axes, {}, [](Axis axis) { return std::abs(axis.step); });
  const Index size = bytes_in(described(operand).element, hook_.type);
  Range bytes = Range{0, size}.shifted(reinterpret_cast<Index>(arguments_[operand]));
  for (const auto [extent, step] : axes) {
    if (extent == 1) continue;
    const bool repeats = described(operand).is_written && std::abs(step) < bytes.size();
    if (extent == 0 || step % size != 0 || repeats) return std::nullopt;
    (step < 0 ? bytes.begin : bytes.end) += (extent - 1) * step;
  }
  return bytes;
}

bool Loop::is_within_reach() const {
  std::array<Range, most_operands> addresses;
  for (int i = 0; i < operands(); ++i) {
    const std::optional<Range> found = addresses_of(i);
    if (!found) return false;
    addresses[i] = *found;
    for (int j = 0; j < i; ++j) {
      const bool is_either_written = described(i).is_written || described(j).is_written;
      if (is_either_written && !addresses[i].within(addresses[j]).empty()) return false;
    }
  }
  // With no host the device must answer what it would decline, and LAPACK's way does that.
  interpose::Binding* binding = hook_.binding;
  return binding != nullptr && interpose::leads_to_us(*binding) && binding->bind() != nullptr &&
         binding->fortran != nullptr;
}

// Whether the members are so many and so tiny that our wrappers' time would show in NumPy's calls.
bool Loop::may_pass_us_by() const {
  if (count() < 64 || !small_calls_go_straight()) return false;
  for (int i = 0; i < operands(); ++i) {
    if (std::max(rows(i), cols(i)) > 16) return false;
  }
  interpose::Binding* binding = hook_.binding;
  return binding != nullptr && interpose::may_step_aside(*binding);
}

void Loop::call_original(char** arguments, const Index* dimensions) const {
  const interpose::Passage passage(may_pass_us_by());
  hook_.original(arguments, dimensions, steps_, data_);
}

void Loop::by_numpy(Range members) const {
  if (members.empty()) return;
  std::array<char*, most_operands> arguments{};
  std::array<Index, most_dimensions> dimensions{members.size()};
  for (int i = 0; i < operands(); ++i) {
    arguments[i] = arguments_[i] + members.begin * steps_[i];
    for (int axis = 0; axis < described(i).rank; ++axis)
      dimensions[described(i).dimensions[axis]] = extent(i, axis);
  }
  const interpose::RoutedAlready routed(*hook_.binding);
  call_original(arguments.data(), dimensions.data());
}

route::Call Loop::call() const {
  interpose::Binding& binding = *hook_.binding;
  const bool is_fortran = binding.symbol->interface == interpose::Interface::lapack;
  return {hook_.routine, hook_.name, binding, binding.scheme, is_fortran, /*is_routed=*/true};
}

Index Loop::elements(bool Operand::*is_counted) const {
  Index sum = 0;
  for (int i = 0; i < operands(); ++i) sum += described(i).*is_counted ? rows(i) * cols(i) : 0;
  return sum;
}

void Loop::route_member(Index member, Shape shape, SolverCost cost, Task on_device,
                        Task conclude) const {
  // Only what was asked for crosses the link. On the host, NumPy turns every operand on one thread,
  // and misses the cache at each element of a large one.
  const Index read = elements(&Operand::is_read), written = elements(&Operand::is_written);
  const bool is_large = rows(0) * cols(0) >= Index{2048} * 2048;
  cost.uploaded = std::min(cost.uploaded, read);
  cost.downloaded = written;
  cost.serial_host_reads += (read + written) * (is_large ? 4 / parts(hook_.type) : 1);
  route::CallCost whole = route::cost_of(hook_.type, cost);
  whole.variant =
      ~whole.variant;  // so that its times are kept apart from those of LAPACK's callers

  route::Call routed = call();
  const auto note_failure = [&] { routed.has_stopped_early = std::fetestexcept(FE_INVALID) != 0; };
  const auto on_host = [&] {
    by_numpy({member, member + 1});
    note_failure();
  };
  bool is_done = false;
  const auto attempt = [&] {
    try {
      on_device();
      is_done = true;
    } catch (const lapack::InputLost& failure) {
      if (described(0).is_written) throw;
      throw Error("the results did not come back", failure.status());
    }
  };
  route::route_loop(routed, shape, whole, on_host, attempt, [&] {
    if (!is_done) return on_host();
    conclude();
    note_failure();
  });
}

void Loop::route_together(Range members, Shape shape, const SolverCost& cost,
                          const std::function<void(lapack::Delivery&)>& on_device,
                          const std::function<void(Index member)>& conclude) const {
  lapack::Delivery delivery;
  const auto finish = [&] {
    Index first_left = members.begin;
    for (Index i = 0; i < delivery.count; ++i) {
      if (delivery.is_doubtful[i] != 0) continue;
      by_numpy({first_left, members.begin + i});
      conclude(members.begin + i);
      first_left = members.begin + i + 1;
    }
    by_numpy({first_left, members.end});
  };
  route::Call routed = call();
  route::route_loop(
      routed, shape, route::cost_of(hook_.type, cost), [&] { by_numpy(members); },
      [&] { on_device(delivery); }, finish);
}

}  // namespace ferryblas::numpy
