// Moves views between the caller's arrays and their images on the device, a chunk at a time.
#pragma once

#include "stream/resident.h"
#include "stream/trip.h"

namespace ferryblas::stream {

// `image` is an image_of the host's view, or a range of that image's lines. Only stored elements
// are read or written on the host.

template <class T>
Mark upload(Trip& trip, const Matrix<const T>& host, const Resident<T>& image, const Mark& after);

// block = image + beta block, for the block of `output` at `rows` and `cols`. It counts towards
// the trip's progress, so the rows above it must have been sent for already.
template <class T>
Mark download(Trip& trip, const Resident<T>& image, T beta, const Matrix<T>& output, Range rows,
              Range cols, const Mark& after);

}  // namespace ferryblas::stream
