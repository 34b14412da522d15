// Brings each operation into its one base case, and sees it through its pipeline.
#include "device/driver_use.h"
#include "stream/alpha.h"
#include "stream/elementwise.h"
#include "stream/matrix_vector.h"
#include "stream/product.h"
#include "stream/reduction.h"
#include "stream/remainder.h"
#include "stream/solve.h"
#include "stream/stacks.h"
#include "stream/stream.h"

namespace ferryblas::stream {
namespace {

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
void attempt(Job& job, const Operation& operation, Unfinished<T>& rest, Record record) {
  try {
    job.run_to_fit(record);
    rest.clear();
  } catch (...) {
    rest = remainder(operation, job.progress());
    throw;
  }
}

template <class T>
void carry_out(Context& context, const Product<T>& product, Unfinished<T>& rest) {
  refuse_subnormals<T>(context.device().description(), {product.a, product.b}, {product.alpha});
  const bool is_vector = product.c.cols == 1 && product.c.is_dense();
  Job job(context, bytes_of(product.a, product.b, product.c));
  const Multiplier* multiplier = is_vector ? nullptr : &multiplier_for(job, type_of<T>);
  job.count_launches();
  attempt(job, product, rest,
          [&] { is_vector ? multiply_vector(job, product) : multiply(job, *multiplier, product); });
}

template <class T>
void carry_out(Context& context, const Solve<T>& system, Unfinished<T>& rest) {
  refuse_subnormals<T>(context.device().description(), {system.a, system.b}, {system.alpha});
  const bool is_vector = system.b.cols == 1;
  Job job(context, bytes_of(system.a, system.b, system.b));
  const Multiplier* multiplier = is_vector ? nullptr : &multiplier_for(job, type_of<T>);
  job.count_launches();
  Index split = 0;
  attempt(job, system, rest,
          [&] { split = is_vector ? solve_vector(job, system) : solve(job, *multiplier, system); });
  if (split == 0) return;
  const Range top{0, split};
  Progress once_top_is_solved;
  once_top_is_solved.advance(system.b.all_cols(), split);
  rest = remainder(system, once_top_is_solved);
  rest.insert(rest.begin(),
              Solve<T>{system.alpha, system.a.block(top, top), system.b.row_block(top)});
}

template <class T>
void carry_out(Context& context, const Elementwise<T>& update, Unfinished<T>& rest) {
  Job job(context, bytes_of(update.x, update.y));
  job.count_launches();
  attempt(job, update, rest, [&] { update_elements(job, update); });
}

// Replaces the first operation of `list` by what is left of it, until nothing is.
template <class T>
void work_off(Unfinished<T>& list) {
  const device::DriverUse use;
  Context& context = Context::serving(type_of<T>);
  while (!list.empty()) {
    Unfinished<T> rest = {list.front()};
    const auto replace_first = [&] {
      list.insert(list.erase(list.begin()), rest.begin(), rest.end());
    };
    try {
      std::visit([&](const auto& operation) { carry_out(context, operation, rest); }, list.front());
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
  unfinished = steps_of(solve);
  for (auto& step : unfinished) std::visit([](auto& part) { part = base_case(part); }, step);
  work_off(unfinished);
}

template <class T>
void run(const Elementwise<T>& update, Unfinished<T>& unfinished) {
  work_off(unfinished = {base_case(update)});
}

template <class T>
void run(Batch<T>& batch, Unfinished<T>& unfinished) {
  const device::DriverUse use;
  Context& context = Context::serving(type_of<T>);
  Index bytes = 0;
  batch.for_each([&](const Product<T>& p) {
    refuse_subnormals<T>(context.device().description(), {p.a, p.b}, {p.alpha});
    bytes += bytes_of(p.a, p.b, p.c);
  });
  {
    Job job(context, bytes);
    const Multiplier& multiplier = multiplier_for(job, type_of<T>);
    job.count_launches();
    job.run_to_fit([&] { multiply_in_stacks(job, multiplier, batch); });
  }
  for (Group<T>& group : batch.groups) {
    while (!group.members.empty()) run(group[group.members.begin++], unfinished);
  }
}

template <class T>
Reduced run(const Reduction<T>& reduction) {
  const device::DriverUse use;
  Context& context = Context::serving(reduction.kind == Fold::wide_dot ? Type::d : type_of<T>);
  refuse_subnormals<T>(context.device().description(), {reduction.x, reduction.y});
  Job job(context, bytes_of(reduction.x, reduction.y));
  job.count_launches();
  return reduce(job, reduction);
}

std::uint64_t kernel_launches() { return runtime::kernel_launches(); }

#define INSTANTIATE(T)                                      \
  template void run(const Product<T>&, Unfinished<T>&);     \
  template void run(const Solve<T>&, Unfinished<T>&);       \
  template void run(const Elementwise<T>&, Unfinished<T>&); \
  template void run(Batch<T>&, Unfinished<T>&);             \
  template Reduced run(const Reduction<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::stream
