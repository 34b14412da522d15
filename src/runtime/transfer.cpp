#include "runtime/transfer.h"

#include <cassert>

#include "runtime/copy.h"
#include "runtime/job.h"

namespace ferryblas::runtime {
namespace {

template <class T>
bool lines_are_columns(const Resident<T>& image) {
  return std::abs(image.row_stride) == 1 &&
         (image.cols == 1 || std::abs(image.col_stride) >= image.rows);
}

// Cuts an image into blocks of lines that fit a chunk, from the top left on.
template <class T, class Element, class Visit>
void for_each_chunk(const Resident<T>& image, const Matrix<Element>& host, Index chunk_bytes,
                    Visit visit) {
  assert(image.rows == host.rows && image.cols == host.cols);
  if (image.empty()) return;
  const bool by_columns = lines_are_columns(image);
  const Index length = by_columns ? image.rows : image.cols;
  const Index lines = by_columns ? image.cols : image.rows;
  const Index most = chunk_bytes / Index{sizeof(T)};
  const Index chunks = ceil_div(lines, std::max<Index>(most / length, 1));
  for_each_piece({0, lines}, ceil_div(lines, chunks), [&](Range across) {
    for_each_piece({0, length}, most, [&](Range along) {
      const auto [rows, cols] = by_columns ? std::pair(along, across) : std::pair(across, along);
      if (!host.stored_rows(cols).within(rows).empty()) visit(rows, cols);
    });
  });
}

// The chunk for one such block. `copy` gets the host's block in the order of the image's memory.
template <class T, class Element, class CopyElements>
Chunk chunk_of(Job& job, const Resident<T>& image, const Matrix<Element>& host, Range rows,
               Range cols, CopyElements copy) {
  Resident<T> there = image.block(rows, cols);
  Matrix<Element> here = host.block(rows, cols);
  if (!lines_are_columns(image)) {
    there = there.transposed();
    here = here.transposed();
  }
  if (there.row_stride < 0) {
    there = there.reversed();
    here = here.reversed();
  }
  // Of a triangle only the stored ends of the lines cross, in runs that stay long and aligned.
  // Kernels that work in place need whole lines, and read only what is stored.
  const Index grain = job.scheduler().is_in_commons(image.data.buffer) ? here.rows : 128;
  const Range stored = here.stored_rows(here.all_cols());
  const Range run =
      Range{round_down(stored.begin, grain), round_up(stored.end, grain)}.within(here.all_rows());
  here = here.row_block(run);

  constexpr Index size = sizeof(T);
  const Range first = Range{run.begin * size, run.end * size}.shifted(there.data.offset * size);
  return {{there.data.buffer, first, here.cols, there.col_stride * size},
          [here, copy](std::byte* pinned, Range bytes) {
            copy(here, reinterpret_cast<T*>(pinned), Range{bytes.begin / size, bytes.end / size});
          }};
}

}  // namespace

template <class T>
Mark upload(Job& job, const Matrix<const T>& host, const Resident<T>& image, const Mark& after) {
  Mark end = after;
  for_each_chunk(image, host, job.chunk_bytes(), [&](Range rows, Range cols) {
    end = job.scheduler().upload(
        chunk_of(job, image, host, rows, cols, gather_with<T>(job.stores())), after);
  });
  return end;
}

template <class T>
Mark download(Job& job, const Resident<T>& image, const Merge<T>& write, const Matrix<T>& output,
              Range rows, Range cols, const Mark& after) {
  Mark end = after;
  for_each_chunk(image, output.block(rows, cols), job.chunk_bytes(), [&](Range is, Range js) {
    end = job.scheduler().download(
        chunk_of(job, image, output.block(rows, cols), is, js, write), after,
        [&progress = job.progress(), done = js.shifted(cols.begin), bottom = rows.begin + is.end] {
          progress.advance(done, bottom);
        });
  });
  return end;
}

#define INSTANTIATE(T)                                                                       \
  template Mark upload(Job&, const Matrix<const T>&, const Resident<T>&, const Mark&);       \
  template Mark download(Job&, const Resident<T>&, const Merge<T>&, const Matrix<T>&, Range, \
                         Range, const Mark&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
INSTANTIATE(std::int32_t)
#undef INSTANTIATE

}  // namespace ferryblas::runtime
