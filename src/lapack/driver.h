// What the drivers share. A driver takes checked arguments with no zero extent, brings the caller's
// arrays to the device, works on them there, and sends the results back.
#pragma once

#include "lapack/arguments.h"
#include "lapack/device_matrices.h"
#include "runtime/fresh_pages.h"

namespace ferryblas::lapack {

// Runs `work` with a job on the device that computes in `type`. Afterwards nothing is running, even
// if it throws.
void run_on_device(Type type, const std::function<void(Job&)>& work);

// The same for T, with what `work` returns.
template <class T, class Work>
auto on_device(Work work) {
  using Result = std::invoke_result_t<Work, Job&>;
  if constexpr (std::is_void_v<Result>) {
    run_on_device(type_of<T>, work);
  } else {
    Result result{};
    run_on_device(type_of<T>, [&](Job& job) { result = work(job); });
    return result;
  }
}

// The blocks of columns in which the device turns a matrix: sixteenths, but no less than a
// transfer.
template <class T>
std::vector<Range> pieces_to_turn(const Job& job, const Matrix<T>& host) {
  const Index in_a_transfer = job.chunk_bytes() / (host.rows * Index{sizeof(T)});
  return pieces(host.cols, std::max(ceil_div(host.cols, 16), in_a_transfer));
}

// Sets the elements of `to` that `host` stores to the values that `host` stands for. Either may lie
// in any order. If they differ, the device turns the matrix.
template <class T>
void upload(Job& job, const Matrix<T>& host, const Resident<std::remove_const_t<T>>& to) {
  if (host.empty()) return;
  if (!host.is_column_major() && host.transposed().is_column_major()) {
    return upload(job, host.transposed(), to.transposed());
  }
  auto target = to;
  target.band = host.band;
  target.diagonal = host.diagonal;
  target.structure = Structure::general;
  if (host.row_stride == 1 && to.row_stride == 1 && to.col_stride > 0 && !host.conjugated &&
      host.structure != Structure::hermitian) {
    return job.upload(host, target);
  }
  for (const Range cols : pieces_to_turn(job, host)) {
    copy(job, job.upload(host.col_block(cols)), target.col_block(cols));
  }
}

// The same into a new, column-major matrix.
template <class T>
auto upload_by_columns(Job& job, const Matrix<T>& host) {
  auto a = job.allocate<std::remove_const_t<T>>(host.rows, host.cols);
  upload(job, host, a);
  return a;
}

// Sets all of `host` to the values that `from` stands for. Either may lie in any order.
template <class T>
void download(Job& job, const Resident<T>& from, const Matrix<T>& host) {
  if (host.empty()) return;
  if (!host.is_column_major() && host.transposed().is_column_major()) {
    return download(job, from.transposed(), host.transposed());
  }
  if (from.is_dense() && from.row_stride == 1) return job.download(from, host);
  for (const Range cols : pieces_to_turn(job, host)) {
    const auto piece = job.allocate<T>(host.rows, cols.size());
    copy(job, from.col_block(cols), piece);
    job.download(piece, host.col_block(cols));
  }
}

// Gives fresh results their pages, on all copy threads. It must come before the job's first step.
template <class... T>
void fault_in(Job& job, const Matrix<T>&... results) {
  (runtime::fault_in(job.scheduler(), results), ...);
}

template <class T>
DeviceMatrix<T> identity(Job& job, Index order) {
  auto a = job.allocate<T>(order, order);
  fill(job, 0, 1, a);
  return a;
}

// Waits for the work, and only then lets `download` record the way back, so that a failure before
// leaves the caller's arrays whole. Write other results, such as pivots, after this.
void deliver(Job& job, const std::function<void()>& download);

}  // namespace ferryblas::lapack
