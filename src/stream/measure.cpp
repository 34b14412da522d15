#include "stream/measure.h"

#include "device/visit.h"
#include "stream/copy.h"
#include "stream/packer.h"
#include "stream/product.h"
#include "stream/stream.h"

namespace ferryblas::stream {
namespace {

constexpr Index mib = Index{1} << 20;
constexpr Index large_call = 1024 * mib;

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
void verify_last_column(Trip& trip, const Matrix<const T>& a, const Resident<T>& c) {
  const Index order = a.rows;
  std::vector<T> column(order);
  trip.perform([&] {
    download(trip, c.col_block({order - 1, order}), T{0}, {column.data(), order, 1}, {0, order},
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
double multiply_rate(Station& station, const Multiplier& multiplier, Index order, T /*type*/) {
  Trip trip(station, large_call);
  const auto sizes = [&] {
    return std::array{multiplier.packed_bytes(Side::left, order, order),
                      multiplier.packed_bytes(Side::right, order, order),
                      order * order * Index{sizeof(T)}};
  };
  std::vector<T> memory;
  std::vector<cl_mem> buffers;
  const auto operand = [&](Side side) {
    return multiplier.packed(buffers[static_cast<int>(side)], side, order);
  };
  trip.perform([&] {
    while (!trip.workspace().fits(sizes())) order /= 2;
    buffers = trip.workspace().reserve(sizes());
    Packer<T> packer(trip, multiplier, std::span(buffers).last(1));
    for (const Side side : {Side::left, Side::right}) {
      packer.pack(filler(memory, order), {0, order}, {0, order}, T{1}, operand(side));
    }
  });
  const Resident<T> c{{buffers.back()}, order, order, 1, order};
  const double seconds = best_time(3, [&] {
    trip.perform([&] {
      trip.ferry().launch(
          compute_lane(0),
          multiplier.multiply(operand(Side::left), operand(Side::right), c, {order}), {});
    });
  });
  verify_last_column(trip, filler(memory, order), c);
  const Index real_products = parts(type_of<T>) * parts(type_of<T>) * order * order * order;
  return 2 * static_cast<double>(real_products) / seconds;
}

template <class T>
double latency(Station& station, const Multiplier& multiplier, T /*type*/) {
  constexpr Index order = 256;  // past the tiny calls, which are cheaper but never worth ferrying
  std::vector<T> memory;
  std::vector<T> c(order);
  const Matrix<const T> a = filler(memory, order);
  const Product<T> product{
      1, a.block({0, 16}, {0, 16}), a.block({1, 17}, {0, 16}), 0, {c.data(), 16, 16, 1, 16}};
  return best_time(5, [&] {
    Trip trip(station, large_call);
    trip.perform([&] { multiply(trip, multiplier, product); });
  });
}

}  // namespace

double link_rate(Station& station, Direction direction, Index bytes) {
  Trip trip(station, large_call);
  const Copy nothing = [](std::byte*, Range) {};
  const double seconds = best_time(3, [&] {
    trip.perform([&] {
      const Index chunk = std::min(trip.chunk_bytes(), trip.workspace().largest_buffer());
      cl_mem buffer = trip.workspace().reserve(std::array{chunk}).front();
      for_each_piece({0, bytes}, chunk, [&](Range piece) {
        const Chunk idle{buffer, {0, piece.size()}, nothing};
        direction == up ? trip.ferry().upload(idle, {}) : trip.ferry().download(idle, {}, nullptr);
      });
    });
  });
  return static_cast<double>(bytes) / seconds;
}

double copy_rate(Station& station, std::span<const double> source) {
  Trip trip(station, large_call);
  const Index count = std::ssize(source);
  const double seconds = best_time(3, [&] {
    for_each_piece({0, count}, trip.ferry().largest_chunk() / 8, [&](Range piece) {
      const Matrix<const double> from{&source[piece.begin], piece.size(), 1};
      trip.ferry().rehearse(piece.size() * 8, [&](std::byte* pinned, Range bytes) {
        gather(from, reinterpret_cast<double*>(pinned), {bytes.begin / 8, bytes.end / 8},
               trip.tuning().stores());
      });
    });
  });
  return static_cast<double>(source.size_bytes()) / seconds;
}

double multiply_rate(Station& station, const Multiplier& multiplier, Index order) {
  return with_type(multiplier.type(),
                   [&](auto zero) { return multiply_rate(station, multiplier, order, zero); });
}

// A quick device needs a large multiply to show its rate; a slow one must not be given it.
double peak_multiply_rate(Station& station, const Multiplier& multiplier) {
  double rate = multiply_rate(station, multiplier, 256);
  for (Index order = 512;
       order <= 2048 && 2 * static_cast<double>(order * order * order) < 5e-3 * rate; order *= 2) {
    rate = multiply_rate(station, multiplier, order);
  }
  return rate;
}

void prepare(Type type) {
  const device::Visit visit;
  Station& station = Station::serving(type);
  station.multiplier(type).prepare_triangles();
  const Trip equips_the_ferry(station, large_call);
}

std::string kernel_in_use(Type type) {
  const device::Visit visit;
  const KernelShape& shape = Station::serving(type).multiplier(type).shape();
  return (shape.tensor != 0 ? "tensor cores" : "portable") + std::string(", tiles of ") +
         std::to_string(shape.tile_m()) + " x " + std::to_string(shape.tile_n());
}

Rates measure(Type type) {
  const device::Visit visit;
  Station& station = Station::serving(type);
  const Multiplier& multiplier = station.multiplier(type);
  const double rate = peak_multiply_rate(station, multiplier);
  const std::vector<double> source(4 * mib, 1);
  return {with_type(type, [&](auto zero) { return latency(station, multiplier, zero); }),
          link_rate(station, up, 32 * mib), link_rate(station, down, 32 * mib),
          copy_rate(station, source), rate};
}

}  // namespace ferryblas::stream
