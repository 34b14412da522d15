// Moves views between the caller's arrays and their images on the device, a chunk at a time.
#pragma once

#include "runtime/copy.h"
#include "runtime/resident.h"
#include "runtime/scheduler.h"

namespace ferryblas::runtime {

class Job;

// `image` has the shape of the host's view, and is quickest with the same order in memory. Only
// what that view stores is read or written on the host, but more of the image may be.

template <class T>
Mark upload(Job& job, const Matrix<const T>& host, const Resident<T>& image, const Mark& after);

// Writes the image to the block of `output` at `rows` and `cols`. It counts towards the job's
// progress, so the rows above it must have been sent for already.
template <class T>
Mark download(Job& job, const Resident<T>& image, const Merge<T>& write, const Matrix<T>& output,
              Range rows, Range cols, const Mark& after);

// block = image + beta block
template <class T>
Mark download(Job& job, const Resident<T>& image, T beta, const Matrix<T>& output, Range rows,
              Range cols, const Mark& after) {
  return download(job, image, adding_to(beta), output, rows, cols, after);
}

}  // namespace ferryblas::runtime
