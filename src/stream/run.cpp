// Brings each operation into its one base case, and sees it through its pipeline.
#include "device/visit.h"
#include "stream/elementwise.h"
#include "stream/matrix_vector.h"
#include "stream/product.h"
#include "stream/reduction.h"
#include "stream/remainder.h"
#include "stream/solve.h"
#include "stream/stream.h"

namespace ferryblas::stream {
namespace {

std::atomic<std::uint64_t> launches = 0;

// A trip on a caller's behalf, whose launches count.
class CountedTrip : public Trip {
 public:
  using Trip::Trip;
  ~CountedTrip() { launches += ferry().launches() - before_; }

 private:
  Index before_ = ferry().launches();
};

// Roughly, since it only sizes chunks and tells tiny calls from others.
template <class... Views>
Index bytes_of(const Views&... views) {
  const auto bytes = [](const auto& view) {
    const Index width = std::min(view.cols, view.band.below + view.band.above + 2);
    return view.rows * width * Index{sizeof(*view.data)};
  };
  return (bytes(views) + ...);
}

// The operand with a structure is a, a vector is a column, and a triangle that overwrites b is
// upper.
template <class T>
Product<T> base_case(Product<T> product) {
  const bool is_row = product.c.rows == 1 && product.c.cols > 1 && product.a.is_dense();
  if (is_row || !product.b.is_dense()) product = product.transposed();
  if (product.c.data == product.b.data && !product.a.is_dense() && product.a.is_lower()) {
    product = {product.alpha, product.a.reversed(), product.b.reversed(), product.beta,
               product.c.reversed()};
  }
  return product;
}

template <class T>
Solve<T> base_case(const Solve<T>& system) {
  if (system.a.is_lower()) return system;
  return {system.alpha, system.a.reversed(), system.b.reversed()};
}

template <class T>
Elementwise<T> base_case(const Elementwise<T>& update) {
  if (update.y.is_column_major()) return update;
  return {update.kind, update.x.transposed(), update.y.transposed(), update.h};
}

// Carries out `operation`, and leaves in `rest` what is still to do, even if it throws.
template <class T, class Operation, class Record>
void attempt(Trip& trip, const Operation& operation, Unfinished<T>& rest, Record record) {
  try {
    trip.perform(record);
    rest.clear();
  } catch (...) {
    rest = remainder(operation, trip.progress());
    throw;
  }
}

template <class T>
void perform(Station& station, const Product<T>& product, Unfinished<T>& rest) {
  const bool is_vector = product.c.cols == 1 && product.c.is_dense();
  const Multiplier* multiplier = is_vector ? nullptr : &station.multiplier(type_of<T>);
  CountedTrip trip(station, bytes_of(product.a, product.b, product.c));
  attempt(trip, product, rest, [&] {
    is_vector ? multiply_vector(trip, product) : multiply(trip, *multiplier, product);
  });
}

template <class T>
void perform(Station& station, const Solve<T>& system, Unfinished<T>& rest) {
  const bool is_vector = system.b.cols == 1;
  const Multiplier* multiplier = is_vector ? nullptr : &station.multiplier(type_of<T>);
  CountedTrip trip(station, bytes_of(system.a, system.b, system.b));
  Index split = 0;
  attempt(trip, system, rest, [&] {
    split = is_vector ? solve_vector(trip, system) : solve(trip, *multiplier, system);
  });
  if (split == 0) return;
  const Range top{0, split};
  Progress once_top_is_solved;
  once_top_is_solved.advance(system.b.all_cols(), split);
  rest = remainder(system, once_top_is_solved);
  rest.insert(rest.begin(),
              Solve<T>{system.alpha, system.a.block(top, top), system.b.row_block(top)});
}

template <class T>
void perform(Station& station, const Elementwise<T>& update, Unfinished<T>& rest) {
  CountedTrip trip(station, bytes_of(update.x, update.y));
  attempt(trip, update, rest, [&] { update_elements(trip, update); });
}

// Replaces the first operation of `list` by what is left of it, until nothing is.
template <class T>
void work_off(Unfinished<T>& list) {
  const device::Visit visit;
  Station& station = Station::serving(type_of<T>);
  while (!list.empty()) {
    Unfinished<T> rest = {list.front()};
    const auto replace_first = [&] {
      list.insert(list.erase(list.begin()), rest.begin(), rest.end());
    };
    try {
      std::visit([&](const auto& operation) { perform(station, operation, rest); }, list.front());
    } catch (...) {
      replace_first();
      throw;
    }
    replace_first();
  }
}

}  // namespace

template <class T>
void run(const Product<T>& product, Unfinished<T>& unfinished) {
  work_off(unfinished = {base_case(product)});
}

template <class T>
void run(const Solve<T>& solve, Unfinished<T>& unfinished) {
  work_off(unfinished = {base_case(solve)});
}

template <class T>
void run(const Elementwise<T>& update, Unfinished<T>& unfinished) {
  work_off(unfinished = {base_case(update)});
}

template <class T>
Reduced run(const Reduction<T>& reduction) {
  const device::Visit visit;
  Station& station = Station::serving(reduction.kind == Fold::wide_dot ? Type::d : type_of<T>);
  CountedTrip trip(station, bytes_of(reduction.x, reduction.y));
  return reduce(trip, reduction);
}

std::uint64_t kernel_launches() { return launches; }

#define INSTANTIATE(T)                                      \
  template void run(const Product<T>&, Unfinished<T>&);     \
  template void run(const Solve<T>&, Unfinished<T>&);       \
  template void run(const Elementwise<T>&, Unfinished<T>&); \
  template Reduced run(const Reduction<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)

}  // namespace ferryblas::stream
