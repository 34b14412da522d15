#include "lapack/schur/balance.h"

#include "lapack/driver.h"

namespace ferryblas::lapack {

// A row with nothing off the diagonal goes to the bottom, and then such a column to the left.
template <class T>
void Balance<T>::isolate(const Matrix<T>& host) {
  const Index n = host.rows;
  std::vector<bool> is_active(n, true);
  std::vector<Index> searched(n);  // up to each line's first element that may still count
  const auto is_alone = [&](const Matrix<T>& a, Index i) {
    Index& j = searched[i];
    while (j < n && (j == i || !is_active[j] || *a.address(i, j) == T{0})) ++j;
    return j == n;
  };
  const auto retire = [&](Index from, Index to) {
    std::swap(origins[from], origins[to]);
    partners[to] = from;
    is_active[origins[to]] = false;
  };

  for (Index k = n - 1; k >= 0 && active.size() > 1; --k) {
    if (!is_alone(host, origins[k])) continue;
    retire(k, --active.end);
    k = active.end;
  }
  searched.assign(n, 0);
  for (Index k = 0; k < active.end && active.size() > 1; ++k) {
    if (!is_alone(host.transposed(), origins[k])) continue;
    retire(k, active.begin);
    k = active.begin++;
  }
}

template <class T>
DeviceMatrix<T> Balance<T>::upload(Job& job, const Matrix<T>& host) const {
  auto a = upload_by_columns(job, host);
  if (std::ranges::is_sorted(origins)) return a;
  const auto half_done = job.allocate<T>(a.rows, a.cols);
  gather_rows(job, a, origins, half_done);
  gather_rows(job, half_done.transposed(), origins, a.transposed());
  return a;
}

// Each row's factor depends on those before, so one work-group must find them. Whether any is
// needed can be asked of all rows at once.
template <class T>
void Balance<T>::equilibrate(Job& job, const Resident<T>& a) {
  const auto kernel = job.kernel<T>({"group", "reflector", "balance"}, "balance_lines", 512);
  const auto factors = job.upload(scales);
  const std::int32_t lo = active.begin, hi = active.end;
  while (true) {
    const auto flag = job.upload(std::vector<std::int32_t>{0});
    job.launch(kernel, {hi - lo, 1}, a, factors, lo, hi, 1, 0, flag);
    if (job.read(flag).front() == 0) break;
    job.launch(kernel, {1, 1}, a, factors, lo, hi, hi - lo, 1, flag);
  }
  scales = job.read(factors);
}

#define INSTANTIATE(T) template struct Balance<T>;
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
