#include "stream/measure.h"

#include "device/driver_use.h"
#include "runtime/copy.h"
#include "stream/packer.h"
#include "stream/product.h"
#include "stream/stream.h"

namespace ferryblas::stream {
namespace {

constexpr Index mib = Index{1} << 20;

// A matrix of any size with a little memory behind it. Zeros would multiply faster than real data.
template <class T>
Matrix<const T> filler(std::vector<T>& memory, Index order) {
  memory.resize(2 * order);
  for (Index i = 0; i < 2 * order; ++i)
    memory[i] = static_cast<Real<T>>(i * 7919 % 1009 - 504) / 503;
  return {memory.data(), order, order, 1, 1};
}

// Throws unless a sample of the column holds that of c = a a, for a symmetric a.
template <class T>
void verify_last_column(Job& job, const Matrix<const T>& a, const Resident<T>& c) {
  const Index order = a.rows;
  std::vector<T> column(order);
  job.run_to_fit([&] {
    download(job, c.col_block({order - 1, order}), T{0}, {column.data(), order, 1}, {0, order},
             {0, 1}, {});
  });
  const double tolerance =
      std::numeric_limits<Real<T>>::epsilon() * static_cast<double>(order * order);
  for (Index i = order - 1; i >= 0; i -= 61) {
    double exact = 0;
    for (Index k = 0; k < order; ++k)
      exact += double{std::real(a(i, k))} * std::real(a(k, order - 1));
    if (!(std::abs(Complex128(column[i]) - exact) <= tolerance)) {
      throw Error("the multiply kernel gave a wrong result while it was timed");
    }
  }
}

template <class T>
double multiply_rate(Context& context, const Multiplier& multiplier, Index order, T /*type*/) {
  Job job(context);
  const auto sizes = [&] {
    return std::array{multiplier.packed_bytes(Side::left, order, order),
                      multiplier.packed_bytes(Side::right, order, order),
                      order * order * Index{sizeof(T)}};
  };
  std::vector<T> memory;
  std::vector<device::Memory> buffers;
  const auto operand = [&](Side side) {
    return multiplier.packed(buffers[static_cast<int>(side)], side, order);
  };
  job.run_to_fit([&] {
    while (!job.pool().fits(sizes())) order /= 2;
    buffers = job.pool().reserve(sizes());
    Packer<T> packer(job, multiplier, std::span(buffers).last(1));
    for (const Side side : {Side::left, Side::right}) {
      packer.pack(filler(memory, order), {0, order}, {0, order}, T{1}, operand(side));
    }
  });
  const Resident<T> c{{buffers.back()}, order, order, 1, order};
  const double seconds = best_time(3, [&] {
    job.run_to_fit([&] {
      job.scheduler().launch(
          compute_lane(0),
          multiplier.multiply(operand(Side::left), operand(Side::right), c, {order}), {});
    });
  });
  verify_last_column(job, filler(memory, order), c);
  const Index real_products = parts(type_of<T>) * parts(type_of<T>) * order * order * order;
  return 2 * static_cast<double>(real_products) / seconds;
}

template <class T>
double latency(Context& context, const Multiplier& multiplier, T /*type*/) {
  constexpr Index order = 256;  // past the tiny calls, which are cheaper but never worth ferrying
  std::vector<T> memory;
  std::vector<T> c(order);
  const Matrix<const T> a = filler(memory, order);
  const Product<T> product{
      1, a.block({0, 16}, {0, 16}), a.block({1, 17}, {0, 16}), 0, {c.data(), 16, 16, 1, 16}};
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

double multiply_rate(Context& context, const Multiplier& multiplier, Index order) {
  return with_type(multiplier.type(),
                   [&](auto zero) { return multiply_rate(context, multiplier, order, zero); });
}

// A quick device needs a large multiply to show its rate; a slow one must not be given it.
double peak_multiply_rate(Context& context, const Multiplier& multiplier) {
  double rate = multiply_rate(context, multiplier, 256);
  for (Index order = 512;
       order <= 2048 && 2 * static_cast<double>(order * order * order) < 5e-3 * rate; order *= 2) {
    rate = multiply_rate(context, multiplier, order);
  }
  return rate;
}

void equip(Type type) {
  const device::DriverUse use;
  const Job job(Context::serving(type));
}

void prepare(Type type) {
  const device::DriverUse use;
  Job job(Context::serving(type));
  multiplier_for(job, type).prepare_triangles();
}

std::string kernel_in_use(Type type) {
  const device::DriverUse use;
  const KernelShape& shape = multiplier_for(Context::serving(type), type).shape();
  return (shape.tensor != 0 ? "tensor cores" : "portable") + std::string(", tiles of ") +
         std::to_string(shape.tile_m()) + " x " + std::to_string(shape.tile_n());
}

Rates measure(Type type) {
  const device::DriverUse use;
  Context& context = Context::serving(type);
  const Multiplier& multiplier = multiplier_for(context, type);
  const double rate = peak_multiply_rate(context, multiplier);
  const std::vector<double> source(4 * mib, 1);
  return {with_type(type, [&](auto zero) { return latency(context, multiplier, zero); }),
          link_rate(context, up, 32 * mib), link_rate(context, down, 32 * mib),
          copy_rate(context, source), rate};
}

}  // namespace ferryblas::stream
