// A result in newly allocated memory has no pages yet.
#pragma once

#include "runtime/copy.h"
#include "runtime/scheduler.h"

namespace ferryblas::runtime {

// If `memory` seems untouched, has all copy threads ask for its pages, and for no others. Otherwise
// the copy of a download would fault them in one by one. The contents stay as they are.
void fault_in(Scheduler& scheduler, std::span<std::byte> memory);

// The same for an output, if it has no gap that is not ours to touch.
template <class T>
void fault_in(Scheduler& scheduler, const Matrix<T>& output) {
  const Matrix<T> m = output.is_column_major() ? output : output.transposed();
  if (is_one_run(m))
    fault_in(scheduler, std::as_writable_bytes(std::span(m.data, m.rows * m.cols)));
}

}  // namespace ferryblas::runtime
