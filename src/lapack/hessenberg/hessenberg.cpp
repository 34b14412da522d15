#include "lapack/hessenberg/hessenberg.h"

#include "lapack/qr/householder.h"

namespace ferryblas::lapack {

template <class T>
void gehrd(Job& job, const Resident<T>& a, Range active, const Resident<T>& tau) {
  constexpr Index width = 32, most_slices = 64;
  // BATCH and WIDEST are those of lapack/qr/householder.cl, whose blocks are not used here.
  const std::string batch = job.device().description().is_gpu ? "8" : "2";
  const std::string defines = "-DWIDEST=1 -DBATCH=" + batch + " -DWIDTH=" + std::to_string(width);
  const auto kernel = [&](std::string_view name, Index group = 512) {
    return job.kernel<T>({"group", "reflector", "householder", "gehrd"}, name, group, defines);
  };
  const auto project = kernel("project"), reflect_next = kernel("reflect_next");
  const auto multiply_rest = kernel("multiply_rest"), extend_panel = kernel("extend_panel", 64);

  // The columns of `work` are as the kernels have them.
  const auto work = job.allocate<T>(round_up(a.rows, width), 3 * width + 2 + most_slices);
  const auto products = job.allocate<T>(a.rows, width);
  fill(job, 0, 0, tau);
  for_each_piece({active.begin, active.end - 1}, width, [&](Range panel) {
    const Range above{0, panel.begin + 1}, reached{above.end, active.end};
    const Index m = reached.size(), count = panel.size();
    const auto part = [&](Index which) {
      return work.block({0, m}, Range{0, count}.shifted(which * width));
    };
    const Resident<T> v = part(0), w = part(1), y = part(2);
    const Resident<T> rest = a.block(reached, {panel.begin, active.end});
    const auto slices = static_cast<std::int32_t>(std::min(ceil_div(m, 16), most_slices));
    for (std::int32_t k = 0; k < count; ++k) {
      job.launch(project, {k, 1}, w, rest.col_block({k, k + 1}), work);
      job.launch(reflect_next, {1, 1}, rest, work, k);
      const Index groups = std::max<Index>(ceil_div(m, multiply_rest.group) * slices, k);
      job.launch(multiply_rest, {groups, 1}, rest, work, k, slices);
      job.launch(extend_panel, {ceil_div(m, extend_panel.group), 1}, rest, work, k, slices,
                 std::int32_t{k + 1 < count});
    }
    copy(job, work.block({0, count}, {3 * width + 1, 3 * width + 2}), tau.row_block(panel));

    const Resident<T> top = a.block(above, reached), top_w = products.block(above, {0, count});
    gemm(job, 1, top, w, 0, top_w);
    gemm(job, -1, top_w, adjoint(v), 1, top);
    gemm(job, -1, y, adjoint(v.row_block({count - 1, m})), 1,
         a.block(reached, {panel.end, active.end}));

    const Resident<T> later = a.block(reached, {panel.end, a.cols});
    const Resident<T> w_later = products.block(later.all_cols(), {0, count}).transposed();
    gemm(job, 1, adjoint(w), later, 0, w_later);
    gemm(job, -1, v, w_later, 1, later);
  });
}

template <class T>
void orghr(Job& job, const Resident<T>& a, Range active, const Resident<T>& tau,
           const Resident<T>& q) {
  fill(job, 0, 1, q);
  const Range reflectors{active.begin, active.end - 1}, reached = reflectors.shifted(1);
  if (reflectors.empty()) return;
  form_q(job, a.block(reached, reflectors), tau.row_block(reflectors),
         dense(q.block(reached, reached)));
}

#define INSTANTIATE(T)                                                      \
  template void gehrd(Job&, const Resident<T>&, Range, const Resident<T>&); \
  template void orghr(Job&, const Resident<T>&, Range, const Resident<T>&, const Resident<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
