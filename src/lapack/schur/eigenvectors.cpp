#include "lapack/schur/eigenvectors.h"

#include "lapack/schur/spectrum.h"
#include "lapack/sylvester/quasi_triangle.h"

namespace ferryblas::lapack {
namespace {

// How many diagonal blocks are solved between two products.
constexpr Index blocks_at_once = 24;

template <class T>
device::GroupKernel eigenvector_kernel(Job& job, std::string_view name) {
  return job.kernel<std::complex<Real<T>>>(
      {"group", "epsilon", "eigenvectors"}, name, 64,
      std::string(is_complex<T> ? "-DIS_REAL=0" : "-DIS_REAL=1") +
          " -DBLOCKS=" + std::to_string(blocks_at_once));
}

}  // namespace

// The left vectors are the right ones of the adjoint, which is upper again if it is reversed.
template <class T>
DeviceMatrix<T> trevc(Job& job, const Resident<T>& form, Hand hand) {
  const Index n = form.rows;
  auto vectors = job.allocate<T>(n, n);
  std::swap(vectors.row_stride, vectors.col_stride);  // since a work-item has a column
  fill(job, 0, 0, vectors);
  const Resident<T> t = hand == Hand::right ? form : adjoint(form).reversed();
  const Resident<T> x = hand == Hand::right ? vectors : vectors.reversed();

  const std::vector<std::int32_t> starts = block_starts(job, t);
  const auto starts_there = job.upload(starts);
  const auto kernel = eigenvector_kernel<T>(job, "substitute_rows");
  const auto tiny = static_cast<Real<T>>(Precision::of<T>(n).tiny);
  const Index blocks = std::ssize(starts) - 1;
  for (std::int32_t end = blocks, first = 0; end > 0; end = first) {
    first = std::max<Index>(end - blocks_at_once, 0);
    job.launch(kernel, {ceil_div(blocks - first, kernel.group), 1}, t, x, starts_there, first, end,
               tiny);
    const Range rows{starts[first], starts[end]}, above{0, rows.begin}, cols{rows.begin, n};
    gemm(job, -1, t.block(above, rows), x.block(rows, cols), 1, x.block(above, cols));
  }
  return vectors;
}

template <class T>
DeviceMatrix<T> eigenvectors(Job& job, const Resident<T>& t, const Resident<T>& z,
                             const Balance<T>& balance, Hand hand) {
  const Index n = t.rows;
  const auto balanced = job.allocate<T>(n, n);
  gemm(job, 1, z, trevc(job, t, hand), 0, balanced);
  auto vectors = job.allocate<T>(n, n);
  const Permutation places = inverse(balance.origins);
  gather_rows(job, balanced, places, vectors);

  std::vector<Real<T>> weights;
  for (const Index place : places) {
    weights.push_back(hand == Hand::right ? balance.scales[place] : 1 / balance.scales[place]);
  }
  const auto starts = job.upload(block_starts(job, t));
  job.launch(eigenvector_kernel<T>(job, "normalize_vectors"), {starts.rows - 1, 1}, vectors, starts,
             job.upload(std::move(weights)));
  return vectors;
}

#define INSTANTIATE(T)                                                                \
  template DeviceMatrix<T> trevc(Job&, const Resident<T>&, Hand);                     \
  template DeviceMatrix<T> eigenvectors(Job&, const Resident<T>&, const Resident<T>&, \
                                        const Balance<T>&, Hand);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
