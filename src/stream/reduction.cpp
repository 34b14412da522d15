// Each batch holds a stretch of the vectors, and comes back as one partial result for each
// work-group. The host folds those in double, batch by batch.
#include "stream/reduction.h"

#include <cmath>

#include "stream/batches.h"

namespace ferryblas::stream {
namespace {

constexpr Index most_groups = 256;
constexpr Index shortest_span = 2048;

// kernels/reduce.cl explains these. R is what the kernel computes in.
template <class R>
using Partial = std::array<R, 4>;
template <class R>
constexpr R edge = sizeof(R) == 8 ? 0x1p400 : 0x1p40;
template <class R>
constexpr R shift = sizeof(R) == 8 ? 0x1p700 : 0x1p90;

bool is_search(Fold kind) { return kind >= Fold::abs_argmax; }

Partial<double> nothing(Fold kind) {
  return is_search(kind) ? Partial<double>{-HUGE_VAL, HUGE_VAL} : Partial<double>{};
}

// Positions in `part` count from `first`.
template <class R>
void fold_in(Fold kind, Partial<double>& total, const Partial<R>& part, Index first) {
  if (is_search(kind)) {
    const double position = part[1] + static_cast<double>(first);
    if (part[0] > total[0] || (part[0] == total[0] && position < total[1])) {
      total = {part[0], position};
    }
  } else {
    for (std::size_t i = 0; i < total.size(); ++i) total[i] += part[i];
  }
}

template <class R>
double norm_of(const Partial<double>& squares) {
  const double middling = std::sqrt(squares[1]);
  if (std::isnan(middling)) return middling;  // hypot would prefer an infinity
  return std::hypot(std::hypot(std::sqrt(squares[0]) / shift<R>, middling),
                    std::sqrt(squares[2]) * shift<R>);
}

template <class R, class T>
Partial<double> fold(Job& job, const Reduction<T>& reduction) {
  constexpr Index partial_bytes = sizeof(Partial<R>);
  constexpr Index results_room = most_groups * partial_bytes / Index{sizeof(T)};
  const Fold kind = reduction.kind;
  const Index vectors = kind <= Fold::wide_dot ? 2 : 1;
  const char* defines = std::is_same_v<R, Real<T>> ? "" : "-DWIDE=1";
  const device::GroupKernel kernel = job.kernel<T>({"reduce"}, "reduce", 256, defines);

  Partial<double> total = nothing(kind);
  job.run_to_fit([&] {
    Batches<T> batches(job);
    const Index length = (batches.capacity() - results_room) / vectors;
    for_each_piece(reduction.x.all_rows(), length, [&](Range rows) {
      device::Memory results = batches.room(results_room).buffer;
      const Resident<T> x = batches.input(reduction.x.row_block(rows));
      const Resident<T> y = vectors == 2 ? batches.input(reduction.y.row_block(rows)) : x;
      const Index span = round_up(ceil_div(rows.size(), most_groups), shortest_span);
      const Index groups = ceil_div(rows.size(), span);
      batches.launch(kernel.on({groups, 1})
                         .with(static_cast<std::int32_t>(kind), x, y,
                               static_cast<std::int32_t>(span), edge<R>, shift<R>, results));

      // Copies run on any thread and in any order, so each batch has a subtotal of its own.
      const auto subtotal = std::make_shared<Partial<double>>(nothing(kind));
      const auto fold_groups = [=](std::byte* pinned, Range) {
        for (const auto& part : std::span(reinterpret_cast<const Partial<R>*>(pinned), groups)) {
          fold_in(kind, *subtotal, part, rows.begin);
        }
      };
      batches.send_back({{results, {0, groups * partial_bytes}}, fold_groups},
                        [=, &total] { fold_in(kind, total, *subtotal, 0); });
    });
  });
  return total;
}

}  // namespace

template <class T>
Reduced reduce(Job& job, const Reduction<T>& reduction) {
  if constexpr (std::is_same_v<T, float>) {
    if (reduction.kind == Fold::wide_dot) return {fold<double>(job, reduction)[0]};
  }
  const Partial<double> total = fold<Real<T>>(job, reduction);
  if (reduction.kind == Fold::norm) return {norm_of<Real<T>>(total)};
  if (!is_search(reduction.kind)) return {{total[0], total[1]}};

  const T first = reduction.x(0, 0);  // nothing ranks above a NaN that comes first
  if (std::isnan(std::real(first)) || std::isnan(std::imag(first))) return {};
  return {.position = static_cast<Index>(total[1])};
}

#define INSTANTIATE(T) template Reduced reduce(Job&, const Reduction<T>&);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::stream
