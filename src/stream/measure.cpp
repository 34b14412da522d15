#include "stream/measure.h"

#include "core/settings.h"
#include "device/driver_use.h"
#include "device/opening.h"
#include "runtime/copy.h"
#include "stream/product.h"
#include "stream/stream.h"

namespace ferryblas::stream {
namespace {

using resident::best_time;

constexpr Index mib = Index{1} << 20;

Context& context_for_products(Type type) {
  return Context::of_chosen_device(is_double(type) && !device_lacks_doubles());
}

template <class T>
double latency(Context& context, T /*type*/) {
  constexpr Index order = 16;
  std::vector<T> memory(3 * order * order, 1);
  const auto square = [&](Index which) {
    return Matrix<T>{&memory[which * order * order], order, order, 1, order};
  };
  const Product<T> product{1, square(0), square(1), 0, square(2)};
  const Multiplier& multiplier =
      multipliers_for(context, type_of<T>).best_for({order, order, order});
  return best_time(5, [&] {
    Job job(context);
    job.run_to_fit([&] { multiply(job, multiplier, product); });
  });
}

}  // namespace

double link_rate(Context& context, Direction direction, Index bytes) {
  Job job(context);
  const Copy nothing = [](std::byte*, Range) {};
  const double seconds = best_time(3, [&] {
    job.run_to_fit([&] {
      const Index chunk = std::min(job.chunk_bytes(), job.pool().largest_buffer());
      device::Memory buffer = job.pool().reserve(std::array{chunk}).front();
      for_each_piece({0, bytes}, chunk, [&](Range piece) {
        const Chunk idle{{buffer, {0, piece.size()}}, nothing};
        direction == up ? job.scheduler().upload(idle, {})
                        : job.scheduler().download(idle, {}, nullptr);
      });
    });
  });
  return static_cast<double>(bytes) / seconds;
}

double copy_rate(Context& context, std::span<const double> source) {
  Job job(context);
  const Index count = std::ssize(source);
  const double seconds = best_time(3, [&] {
    for_each_piece({0, count}, job.scheduler().largest_chunk() / 8, [&](Range piece) {
      const Matrix<const double> from{&source[piece.begin], piece.size(), 1};
      job.scheduler().rehearse(piece.size() * 8, [&](std::byte* pinned, Range bytes) {
        gather(from, reinterpret_cast<double*>(pinned), {bytes.begin / 8, bytes.end / 8},
               job.stores());
      });
    });
  });
  return static_cast<double>(source.size_bytes()) / seconds;
}

const device::Description* open_gpu(Type type) {
  const device::DriverUse use;
  const device::Description* gpu = device::open_gpu(is_double(type));
  if (gpu == nullptr && is_double(type) && settings().doubles != Doubles::native)
    gpu = device::open_gpu(/*needs_double=*/false);
  if (gpu != nullptr) const Job equipping(context_for_products(type));
  return gpu;
}

void prepare(Type type) {
  const device::DriverUse use;
  const Multipliers& ways = multipliers_for(context_for_products(type), type);
  if (ways.floating) ways.floating->packing().prepare_triangles();
}

std::string kernel_in_use(Type type) {
  const device::DriverUse use;
  return multipliers_for(context_for_products(type), type).names();
}

Rates measure(Type type) {
  const device::DriverUse use;
  Context& context = context_for_products(type);
  const Multipliers& ways = multipliers_for(context, type);
  tuning::ProductRates products = ways.rates;
  if (!context.device().description().is_gpu) {
    const Multiplier& only = ways.best_for({1, 1, 1});
    products.floating = multiply_rate(only, telling_order(only));
  }
  const std::vector<double> source(4 * mib, 1);
  return {with_type(type, [&](auto zero) { return latency(context, zero); }),
          link_rate(context, up, 32 * mib),
          link_rate(context, down, 32 * mib),
          copy_rate(context, source),
          products,
          ways.floating ? 0.0 : 1.0};
}

}  // namespace ferryblas::stream
