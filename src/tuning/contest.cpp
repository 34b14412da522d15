#include "tuning/contest.h"

#include "process/files.h"

namespace ferryblas::tuning {
namespace {

// One group alone is a rough measure, and a wrong verdict lasts.
constexpr double margin = 2;

// A multiprocessor has at most 128 lanes, each good for a multiplication and an addition a cycle.
double most_from_portable(const device::Description& device) {
  return 256e6 * static_cast<double>(device.megahertz);
}

}  // namespace

KernelShape faster_kernel(const device::Description& device, Type type, KernelShape shape,
                          const GroupRate& rate) {
  KernelShape portable = shape;
  portable.tensor = 0;
  const auto path = cache_folder() / "kernels" /
                    ((is_double(type) ? "d-" : "s-") +
                     std::to_string(std::hash<std::string>{}(device.name + '\n' + device.driver)));
  auto verdict = read_private_file(path);
  if (verdict != "tensor\n" && verdict != "portable\n") {
    // Where the portable kernel cannot win, it is not even built.
    const double to_beat = margin * rate(shape);
    verdict = to_beat < most_from_portable(device) && rate(portable) > to_beat ? "portable\n"
                                                                               : "tensor\n";
    write_private_file(path, *verdict);
  }
  return verdict == "tensor\n" ? shape : portable;
}

}  // namespace ferryblas::tuning
