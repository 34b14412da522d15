#include "lapack/sylvester/sylvester.h"

#include "lapack/finite.h"

namespace ferryblas::lapack {
namespace {

template <class T>
Resident<T> upside_down(Resident<T> a) {
  a.data = a.address(a.rows - 1, 0);
  a.row_stride = -a.row_stride;
  return a;
}

}  // namespace

template <class T>
Sylvester<T>::Factor::Factor(Job& job, const Resident<T>& given)
    : is_reversed(given.band.below > 1),
      upper(is_reversed ? given.reversed() : given),
      starts(job.upload(block_starts(job, upper))) {}

template <class T>
Sylvester<T>::Sylvester(Job& job, const Resident<T>& a, Real<T> sign, const Resident<T>& b)
    : job_(job),
      left_(job, a.transposed()),
      right_(job, b),
      a_(job.allocate<T>(a.rows, a.rows)),
      b_(job.allocate<T>(b.rows, b.rows)),
      is_raised_(job.upload(std::vector<std::int32_t>{0})) {
  using Limits = std::numeric_limits<Real<T>>;
  copy(job, left_.upper.transposed(), a_);
  add(job, sign, right_.upper, 0, b_);
  least_pivot_ = tiny_ = Limits::min() / Limits::epsilon() * static_cast<Real<T>>(a.rows * b.rows);
  for (const Real<T> size : {largest(job, a_), largest(job, b_)}) {
    decline_unless_finite(size);
    least_pivot_ = std::max(least_pivot_, Limits::epsilon() * size);
  }
}

template <class T>
void Sylvester<T>::solve(Resident<T> c) const {
  if (left_.is_reversed) c = upside_down(c);
  if (right_.is_reversed) c = upside_down(c.transposed()).transposed();

  constexpr Index side = 16;
  const auto kernel = [&](std::string_view name) {
    return job_.kernel<T>({"group", "sylvester"}, name, 256, "-DSIDE=" + std::to_string(side));
  };
  const auto solve_tiles = kernel("solve_tiles"), update_tiles = kernel("update_tiles");
  const auto launch = [&](const device::GroupKernel& step, device::Extents groups,
                          const auto&... others) {
    job_.launch(step, groups, a_, b_, c, left_.starts, right_.starts, others...);
  };
  const Index down = ceil_div(left_.starts.rows - 1, side);
  const Index across = ceil_div(right_.starts.rows - 1, side);
  for (std::int32_t wave = 0; wave < down + across - 1; ++wave) {
    if (wave > 0) launch(update_tiles, {down, across}, wave - 1);
    const Range tiles = Range{wave - across + 1, wave + 1}.within({0, down});
    launch(solve_tiles, {tiles.size(), 1}, wave, static_cast<std::int32_t>(tiles.begin),
           least_pivot_, is_raised_);
  }
}

template <class T>
Real<T> Sylvester<T>::solve_in_range(const Resident<T>& c, const Resident<T>& x) const {
  const Real<T> step = std::ldexp(Real<T>{1}, std::numeric_limits<Real<T>>::min_exponent / 8);
  for (Real<T> multiple = 1;; multiple *= step) {
    add(job_, multiple, c, 0, x);
    solve(x);
    if (largest(job_, x) <= 1 / tiny_) return multiple;
    if (!decline_unless_finite(job_, c, a_, b_)) return 1;
    device::decline("overflow");
    if (multiple == 0) return 0;
  }
}

#define INSTANTIATE(T) template class Sylvester<T>;
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
