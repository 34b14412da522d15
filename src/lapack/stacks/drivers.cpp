#include "lapack/stacks/drivers.h"

#include "lapack/driver.h"
#include "lapack/stacks/pipeline.h"

namespace ferryblas::lapack {
namespace {

// For an image in which each member lies by rows. `copy` is gather or merge, for a view's columns.
template <class Element, class CopyElements>
Cargo::Copier copier_of(Stack<Element> stack, CopyElements copy) {
  using T = std::remove_const_t<Element>;
  stack.first = dense(stack.first.cols > 1 ? stack.first.transposed() : stack.first);
  return [=](Range members) -> runtime::Copy {
    return [some = stack.part(members), copy](std::byte* pinned, Range bytes) {
      constexpr Index size = sizeof(T);
      const Index each = some.first.rows * some.first.cols;
      const Range elements{bytes.begin / size, bytes.end / size};
      T* const image = reinterpret_cast<T*>(pinned);
      if (runtime::is_one_run(some.first)) {
        return copy(Matrix<Element>{some.first.data, each, some.count, 1, some.stride}, image,
                    elements);
      }
      for (Index i = elements.begin / each; i * each < elements.end; ++i)
        copy(some[i], image + i * each, elements.shifted(-i * each).within({0, each}));
    };
  };
}

// `from` goes up unless it is empty, and what the kernel leaves in its place comes back to `to`.
template <class T>
Cargo cargo_of(Job& job, const Stack<const T>& from, const Stack<T>& to = {}) {
  const Index each = std::max(from.first.rows * from.first.cols, to.first.rows * to.first.cols);
  Cargo cargo{each * Index{sizeof(T)}, {}, {}};
  if (!from.first.empty()) cargo.up = copier_of(from, runtime::gather_with<T>(job.stores()));
  if (!to.first.empty()) cargo.down = copier_of(to, runtime::adding_to(T{0}));
  return cargo;
}

// The launch of a kernel that takes `buffers` of them, the number of members, the size of a team,
// and then `arguments`.
template <class T>
PieceLaunch launch_of(Job& job, std::string_view name, int buffers, Index elements,
                      auto... arguments) {
  const auto kernel = job.kernel<T>({"group", "team", "stack_lu", "stack_cholesky"}, name);
  const Index team = std::min(team_size(elements), kernel.group);
  return [=](const device::Memory* memory, Index members) {
    device::Launch launch = kernel.on({ceil_div(members, kernel.group / team), 1});
    for (int i = 0; i < buffers; ++i) append(launch, memory[i]);
    return std::move(launch).with(static_cast<std::int32_t>(members),
                                  static_cast<std::int32_t>(team),
                                  static_cast<std::int32_t>(arguments)...);
  };
}

}  // namespace

template <class T>
void solve(const Stack<const T>& a, const Stack<const T>& b, const Stack<T>& x,
           Delivery& delivery) {
  const Index n = x.first.rows, nrhs = x.first.cols;
  on_device<T>([&](Job& job) {
    runtime::fault_in(job.scheduler(), x);
    pass_through(job, a.count, {cargo_of(job, a), cargo_of(job, b, x)},
                 launch_of<T>(job, "solve_members", 3, n * (n + nrhs), n, nrhs, b.first.empty()),
                 delivery);
  });
}

template <class T>
void determinants(const Stack<const T>& a, Determinant<T>* results, Delivery& delivery) {
  static_assert(sizeof(Determinant<T>) == sizeof(T) + sizeof(Real<T>));
  const Index n = a.first.rows;
  on_device<T>([&](Job& job) {
    pass_through(job, a.count, {cargo_of(job, a), {sizeof(Determinant<T>), {}, copier_to(results)}},
                 launch_of<T>(job, "solve_members", 3, n * n, n, 0, false), delivery);
  });
}

// The transpose of an upper factor is the lower one of the transposed matrix.
template <class T>
void cholesky(const Stack<const T>& halves, const Stack<T>& factors, Delivery& delivery) {
  if (!halves.first.is_lower())
    return cholesky(halves.transposed(), factors.transposed(), delivery);
  const Index n = halves.first.rows;
  on_device<T>([&](Job& job) {
    runtime::fault_in(job.scheduler(), factors);
    pass_through(job, halves.count, {cargo_of(job, halves, factors)},
                 launch_of<T>(job, "factor_members", 2, n * n, n), delivery);
  });
}

#define INSTANTIATE(T)                                                                           \
  template void solve(const Stack<const T>&, const Stack<const T>&, const Stack<T>&, Delivery&); \
  template void determinants(const Stack<const T>&, Determinant<T>*, Delivery&);                 \
  template void cholesky(const Stack<const T>&, const Stack<T>&, Delivery&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
