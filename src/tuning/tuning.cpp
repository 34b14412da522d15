#include "tuning/tuning.h"

#include <unistd.h>

#include <algorithm>
#include <bit>

#include "tuning/integer_kernels.h"

namespace ferryblas::tuning {
namespace {

bool is_power_of_two(Index x, Index most) {
  return x > 0 && x <= most && std::has_single_bit(static_cast<std::size_t>(x));
}

// Only NVIDIA's data-centre parts, sm_80, sm_90 and sm_100, have tensor cores that are quick in
// double precision.
Index tensor_architecture(const device::Description& device) {
  const int architecture = device.nvidia_architecture;
  return architecture == 80 ? 80 : architecture == 90 || architecture == 100 ? 90 : 0;
}

const char* objection(const KernelShape& shape, Index real_size,
                      const device::Description& device) {
  if (shape.tensor != 0 && shape.tensor != 80 && shape.tensor != 90) return "tensor is 0, 80 or 90";
  if (shape.tensor > device.nvidia_architecture) return "the device has no such tensor cores";
  // The rest must do too, in case that kernel fails its check.
  for (const Index size : {shape.width, shape.vectors, shape.columns}) {
    if (!is_power_of_two(size, 16)) return "width, vectors and columns are powers of two up to 16";
  }
  for (const Index size : {shape.group_m, shape.group_n, shape.step, shape.swath}) {
    if (!is_power_of_two(size, 64)) return "groups, step and swath are powers of two up to 64";
  }
  if (shape.tile_m() < 2 || shape.step < 2) return "a tile has at least 2 rows, and a step of 2";
  if (std::max(shape.tile_m(), shape.tile_n()) > 128) return "a tile has at most 128 on a side";
  if (shape.items() > device.largest_group) return "the work-group is too large for the device";
  if (shape.staged == 0) return nullptr;
  if (shape.staged != 1) return "staged is 0 or 1";
  const Index fewest_loads =
      shape.step *
      std::min(shape.tile_m() / shape.width, shape.tile_n() / std::min(shape.width, shape.columns));
  if (fewest_loads < shape.items()) return "a staged slice is smaller than its work-group";
  const Index local_bytes = 2 * shape.step * (shape.tile_m() + shape.tile_n()) * real_size;
  return local_bytes > device.local_memory ? "the slices do not fit local memory" : nullptr;
}

// Intel's servers have one last-level cache for all cores, and serve the link from it. The operands
// stream through it too: with 260 MiB a ring of 32 stays there, but with 105 it is a quarter
// slower.
bool suits_cached_stores([[maybe_unused]] Index ring_bytes) {
#if defined(__x86_64__)
  return __builtin_cpu_is("intel") && sysconf(_SC_LEVEL3_CACHE_SIZE) >= 8 * ring_bytes;
#else
  return false;
#endif
}

KernelShape default_shape(Index real_size, const device::Description& device) {
  if (!device.is_gpu) {
    // Eight vector registers of sums keep two fused multiply-add units busy; AVX-512 has room
    // for 16.
    const Index floats =
        std::bit_floor<std::size_t>(std::clamp<Index>(device.float_vector_width, 4, 16));
    return {
        .width = floats * 4 / real_size, .vectors = 2, .columns = floats == 16 ? 8 : 4, .step = 4};
  }
  const Index width = 16 / real_size;
  const Index tensor = tensor_architecture(device);
  const KernelShape large{tensor, width, 8 / width, 8, 16, 16, 8, 1, 16};
  const KernelShape small{tensor, width, 4 / width, 4, 8, 8, 8, 1};
  // Integrated GPUs have few registers for each work-item.
  if (!device.is_integrated() && objection(large, real_size, device) == nullptr) return large;
  if (objection(small, real_size, device) == nullptr) return small;
  return {.width = width, .vectors = 4 / width, .columns = 4};
}

}  // namespace

Tuning default_tuning(const device::Description& device) {
  // Some drivers take pinned memory from the device's.
  const Index share = std::bit_floor<std::size_t>(device.memory / 1024 / 128);
  const Index ring_kib = std::clamp<Index>(share, 1024, device.is_integrated() ? 16384 : 32768);
  const bool has_our_addresses = device.pins_our_memory && device.nvidia_architecture >= 70;
  return {.kernels = {default_shape(4, device), default_shape(8, device)},
          .ring_kib = ring_kib,
          .cached_stores = suits_cached_stores(ring_kib * 1024) ? 1 : 0,
          .chunk_kib = std::min<Index>(4096, ring_kib / 2),
          .panels = 16,
          .narrowest_panel = 512,
          .widest_panel = 1024,
          .piece_kib = 16384,
          .integer_kernel = integer_kernels(device).front().number,
          .in_place_kib = has_our_addresses ? 8192 : 0};
}

std::optional<std::string> objection(const Tuning& tuning, const device::Description& device) {
  for (const Type type : {Type::s, Type::d}) {
    if (const char* reason = objection(tuning.kernel(type), size_of(type), device)) {
      return std::string(type == Type::s ? "in single" : "in double") + " precision, " + reason;
    }
  }
  if (!is_power_of_two(tuning.ring_kib, Index{64} * 1024) ||
      !is_power_of_two(tuning.chunk_kib, tuning.ring_kib / 2) || tuning.chunk_kib < 64) {
    return "ring_kib and chunk_kib are powers of two, with 64 <= chunk_kib < ring_kib <= 65536";
  }
  if (tuning.cached_stores != 0 && tuning.cached_stores != 1) return "cached_stores is 0 or 1";
  for (const Index size :
       {tuning.panels, tuning.narrowest_panel, tuning.widest_panel, tuning.piece_kib}) {
    if (size < 1 || size > (1 << 20)) return "panels, their widths and piece_kib are 1 to 1048576";
  }
  if (tuning.widest_panel < tuning.narrowest_panel) return "widest_panel is below narrowest_panel";
  if (std::ranges::count(integer_kernels(device), tuning.integer_kernel, &IntegerKernel::number) ==
      0)
    return "the device has no such integer_kernel";
  return std::nullopt;
}

}  // namespace ferryblas::tuning
