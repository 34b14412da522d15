// Brings each operation into its one base case, and sees it through its pipeline.
#include "core/settings.h"
#include "core/stored.h"
#include "device/decline.h"
#include "stats/counters.h"
#include "stream/alpha.h"
#include "stream/blocking.h"
#include "stream/elementwise.h"
#include "stream/matrix_vector.h"
#include "stream/product.h"
#include "stream/reduction.h"
#include "stream/rejects.h"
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

// A side channel has little memory, and which channel a call gets depends on other threads. So a
// call that would be cut along k to fit goes to the main one, and has the same bits every time.
bool may_be_on_a_side_channel(Index bytes) { return bytes <= largest_side_call; }

template <class T>
void carry_out(Context& context, const Product<T>& product, Unfinished<T>& rest) {
  refuse_subnormals<T>(context.device().description(), {product.a, product.b}, {product.alpha});
  const Index bytes = bytes_of(product.a, product.b, product.c);
  std::optional<Job> job(std::in_place, context, bytes);
  if (product.c.cols == 1 && product.c.is_dense()) {
    job->count_launches();
    return attempt(*job, product, rest, [&] { multiply_vector(*job, product); });
  }
  const Multiplier& multiplier =
      multiplier_for(*job, type_of<T>, {product.c.rows, product.c.cols, product.a.cols});
  if (may_be_on_a_side_channel(bytes) && Blocking::of(*job, multiplier, product).has_lost_depth)
    job.emplace(context, Job::large);
  job->count_launches();
  attempt(*job, product, rest, [&] { multiply(*job, multiplier, product); });
}

template <class T>
bool needs_no_doubles(const Product<T>& p) {
  return std::min({p.c.rows, p.c.cols, p.a.cols}) > 1 && !is_triangle(p.a) && !is_triangle(p.b);
}

// Leaves in `rest` what the guard has rejected, and if it throws also what was not delivered.
template <class T>
void multiply_without_doubles(const Product<T>& product, Unfinished<T>& rest) {
  Job job(Context::of_chosen_device(/*needs_double=*/false));
  const Multiplier& multiplier =
      multiplier_for(job, type_of<T>, {product.c.rows, product.c.cols, product.a.cols});
  Rejects<T> rejects(product);
  const auto add_rejects = [&] { std::ranges::copy(rejects.products(), std::back_inserter(rest)); };
  job.count_launches();
  try {
    attempt(job, product, rest, [&] {
      multiply<T>(job, multiplier, product, std::bind_front(&Rejects<T>::merge, &rejects));
    });
  } catch (...) {
    add_rejects();
    throw;
  }
  add_rejects();
}

// Returns 0, or does nothing and returns the row at which to split the system.
template <class T>
Index solve_whole(Context& context, Index bytes, const Solve<T>& system, Unfinished<T>& rest) {
  const Matrix<T>& b = system.b;
  Job job(context, bytes);
  const Multiplier* multiplier =
      b.cols == 1 ? nullptr : &multiplier_for(job, type_of<T>, {b.rows, b.cols, b.rows / 2});
  job.count_launches();
  Index split = 0;
  attempt(job, system, rest, [&] {
    split = b.cols == 1 ? solve_vector(job, system) : solve(job, *multiplier, system);
  });
  if (split != 0) rest = {system};
  return split;
}

template <class T>
void carry_out(Context& context, const Solve<T>& system, Unfinished<T>& rest) {
  refuse_subnormals<T>(context.device().description(), {system.a, system.b}, {system.alpha});
  const Index bytes = bytes_of(system.a, system.b, system.b);
  Index split = solve_whole(context, bytes, system, rest);
  if (split != 0 && may_be_on_a_side_channel(bytes))
    split = solve_whole(context, Job::large, system, rest);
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

// That of the group with most to do.
template <class T>
ProductShape leading_shape(const Batch<T>& batch) {
  const auto shape_of = [](const Group<T>& group) {
    const Product<T>& p = group.pattern;
    return ProductShape{p.c.rows, p.c.cols, p.a.cols, group.members.size()};
  };
  return shape_of(std::ranges::max(batch.groups, {}, [&](const Group<T>& group) {
    const auto [rows, cols, depth, count] = shape_of(group);
    return rows * cols * depth * count;
  }));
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

bool device_lacks_doubles() {
  if (settings().doubles == Doubles::native) return false;
  const device::Description& best =
      Context::of_chosen_device(/*needs_double=*/false).device().description();
  if (best.has_double || device::choose_gpu(/*needs_double=*/true)) return false;
  return best.is_gpu || std::ranges::none_of(device::catalog(), &device::Description::has_double);
}

template <class T>
void run(const Product<T>& product, Unfinished<T>& unfinished) {
  unfinished = {base_case(product)};
  if constexpr (is_double(type_of<T>)) {
    const device::DriverUse use;
    if (needs_no_doubles(product) && device_lacks_doubles()) {
      if (!is_extreme(product.alpha)) multiply_without_doubles(base_case(product), unfinished);
      if (unfinished.empty() || device::HostStandsBy::is_ready()) return;
    }
  }
  work_off(unfinished);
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
    const Multiplier& multiplier = multiplier_for(job, type_of<T>, leading_shape(batch));
    job.count_launches();
    job.run_to_fit([&] { multiply_in_stacks(job, multiplier, batch); });
  }
  for (Group<T>& group : batch.groups) {
    while (!group.members.empty()) work_off(unfinished = {base_case(group[group.members.begin++])});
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

const char* device_name() { return runtime::device_name(); }

void update_ledger() try {
  stats::note_device(device_name(), kernel_launches());
  const device::DriverUse use;
  const auto [floating, integer, recomputed] = resident::double_operations();
  stats::note_double_operations({floating, integer, recomputed});
} catch (const Error&) {
  // The call has succeeded, so it must not be done again.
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
