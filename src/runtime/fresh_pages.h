// A result in newly allocated memory has no pages yet.
#pragma once

#include "core/stack.h"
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

template <class T>
void fault_in(Scheduler& scheduler, const Stack<T>& outputs) {
  const Matrix<T>& m = outputs.first;
  if (is_one_run(m) || is_one_run(m.transposed()))
    fault_in(scheduler, Matrix<T>{m.data, m.rows * m.cols, outputs.count, 1, outputs.stride});
}

}  // namespace ferryblas::runtime
