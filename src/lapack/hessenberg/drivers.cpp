#include "lapack/hessenberg/drivers.h"

#include "lapack/driver.h"
#include "lapack/hessenberg/hessenberg.h"
#include "lapack/qr/qr.h"

namespace ferryblas::lapack {

template <class T>
void gehrd(const Matrix<T>& host_a, Range active, const Matrix<T>& host_tau) {
  on_device<T>([&](Job& job) {
    // Nothing else is read or written.
    const Range above{0, active.begin}, later{active.end, host_a.cols};
    const std::array blocks{std::pair{active, active},
                            std::pair{above, Range{active.begin + 1, active.end}},
                            std::pair{Range{active.begin + 1, active.end}, later}};
    const auto a = job.allocate_like(host_a), tau = job.allocate_like(host_tau);
    fill(job, 0, 0, a);
    for (const auto& [rows, cols] : blocks)
      upload(job, host_a.block(rows, cols), a.block(rows, cols));
    const int shift = bring_within(job, safe_exponent<T>, a);
    gehrd(job, a, active, tau);
    shift_exponents(job, -shift, hessenberg_part(a));
    deliver(job, [&] {
      for (const auto& [rows, cols] : blocks) {
        if (!rows.empty() && !cols.empty())
          job.download(a.block(rows, cols), host_a.block(rows, cols));
      }
      job.download(tau, host_tau);
    });
  });
}

template <class T>
void orghr(const Matrix<T>& host_a, Range active, const Matrix<const T>& host_tau) {
  on_device<T>([&](Job& job) {
    const Range reflectors{active.begin, active.end - 1};
    const auto a = job.allocate_like(host_a), q = job.allocate_like(host_a);
    const auto tau = job.allocate<T>(host_a.rows);
    const Resident<T> v = below_hessenberg(a.block(active, active));
    if (active.size() > 2) job.upload(below_hessenberg(host_a.block(active, active)), v);
    upload(job, host_tau.row_block(reflectors), tau.row_block(reflectors));
    orghr(job, a, active, tau, q);
    decline_unless_finite(job, v, tau.row_block(reflectors));
    deliver(job, [&] { job.download(q, host_a); });
  });
}

#define INSTANTIATE(T)                                            \
  template void gehrd(const Matrix<T>&, Range, const Matrix<T>&); \
  template void orghr(const Matrix<T>&, Range, const Matrix<const T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
