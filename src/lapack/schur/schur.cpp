#include "lapack/schur/schur.h"

#include "lapack/finite.h"

namespace ferryblas::lapack {
namespace {

// The host's time grows with the window, and the number of sweeps falls. A small matrix gets a
// small one only so that tests reach the sweeps.
Index window_order(Index order, Index usual) {
  return std::clamp<Index>(order / 64, std::clamp<Index>(order / 3, 4, usual), 160);
}

// The signs of a real matrix's leading vectors depend on the first shifts. So its windows and
// shifts are those that LAPACK has at orders from 590 to 3000. Beyond, LAPACK's would be too slow.
template <class T>
struct Pace {
  Index window, shifts;

  explicit Pace(Index order)
      : window(window_order(order, is_complex<T> ? 64 : 96)),
        shifts(round_down(is_complex<T> ? window : 2 * window / 3, 2)) {}
};

// At the bottom of a block. It takes one more row if that has the weaker link.
template <class T>
Range window_in(const Diagonals<T>& h, Range block, Index order) {
  const Index k = std::max(block.begin, block.end - order);
  const bool grows = k > block.begin + 1 && abs1(h(k, k - 1)) > abs1(h(k - 1, k - 2));
  return {grows ? k - 1 : k, block.end};
}

// At most `count`, the smallest first. For a real matrix, each two are real or conjugate.
Eigenvalues shifts_among(const Eigenvalues& falling, Index count, bool is_real) {
  Eigenvalues shifts, single;
  for (auto value = falling.rbegin(); value != falling.rend() && std::ssize(shifts) < count;
       ++value) {
    (is_real && value->imag() == 0 ? single : shifts).push_back(*value);
    if (single.size() < 2) continue;
    shifts.insert(shifts.end(), single.begin(), single.end());
    single.clear();
  }
  return shifts;
}

// To break a cycle.
template <class T>
Eigenvalues arbitrary_shifts(const Diagonals<T>& h, Range rows) {
  Eigenvalues shifts;
  for (Index k = rows.end - 1; k >= rows.begin + 2; k -= 2) {
    const Complex128 step = (abs1(h(k, k - 1)) + abs1(h(k - 1, k - 2))) * Complex128(0.75, 0.66);
    shifts.insert(shifts.end(), {h(k, k) + step, h(k, k) + std::conj(step)});
  }
  return shifts;
}

// The last rows before `end` that split from those above. Where that leaves fewer than `most`, it
// takes in as many whole blocks as fit.
template <class T>
Range last_blocks(const Diagonals<T>& h, Range rows, Index most, Precision precision) {
  Range blocks{last_split(h, rows, precision), rows.end};
  for (Index k = blocks.begin - 1; k >= std::max(rows.begin, rows.end - most); --k) {
    if (k == rows.begin || is_split_at(h, k, rows, precision)) blocks.begin = k;
  }
  return blocks;
}

}  // namespace

// Each turn deflates what it can in a window at the bottom. Unless that is much, the window's other
// eigenvalues are the shifts of a sweep.
template <class T>
bool hseqr(const Similarity<T>& form, Range active) {
  constexpr Index most_stalls = 100;
  Job& job = form.job;
  if (!decline_unless_finite(job, form.h)) return false;
  const auto set_link = [&](Index k, T value) {
    fill(job, value, value, form.h.block({k, k + 1}, {k - 1, k}));
  };
  const Pace<T> pace(active.size());
  for (Index stalls = 0; active.size() > 1;) {
    const Index order = pace.window * std::min<Index>(1 + stalls / 5, 3);
    const Diagonals<T> h(job, form.h);
    const Range block = last_blocks(h, active, order, form.precision());
    if (block.begin > active.begin) set_link(block.begin, 0);

    const Range rows = window_in(h, block, order);
    Window window = form.read(rows);
    if (stalls == most_stalls || !window.triangularize()) {
      device::decline("no convergence");
      return false;
    }
    Widest<T> link = rows == block ? 0 : h(rows.begin, rows.begin - 1);
    const Eigenvalues others = window.deflate(link);
    const Index deflated = rows.size() - std::ssize(others);
    stalls = deflated == 0 ? stalls + 1 : 0;
    if (deflated > 0) {
      form.write(window, rows, block);
      if (rows != block) set_link(rows.begin, static_cast<T>(link));
      active.end -= deflated;
    }

    const Range rest{block.begin, active.end};
    if (7 * deflated > rows.size() || rest.size() <= order) continue;
    form.sweep(rest, stalls % 6 == 5 ? arbitrary_shifts(h, rows)
                                     : shifts_among(others, pace.shifts, !is_complex<T>));
  }
  return true;
}

// Half a window of them at a time is carried up through overlapping windows.
template <class T>
bool move_to_top(const Similarity<T>& form, std::vector<bool> is_chosen) {
  const Index n = form.h.rows, order = window_order(n, 64) + 4;
  const auto first = is_chosen.begin();
  for (Index settled = 0;;) {
    settled = std::find(first + settled, is_chosen.end(), false) - first;
    Index end = settled;
    for (Index k = settled, count = 0; k < n && count < order / 2; ++k) {
      if (is_chosen[k]) end = k + 1, ++count;
    }
    if (end == settled) return true;

    while (!is_chosen[settled]) {
      // Neither edge may cut a pair.
      const Diagonals<T> t(form.job, form.h);
      const auto whole = [&](Index k) {
        return k > 0 && k < n && abs1(t(k, k - 1)) != 0 ? k + 1 : k;
      };
      const Range rows{whole(std::max(settled, end - order)), whole(end)};
      Window window = form.read(rows);
      Index count = 0;
      for (Index k = 0, height = 0; k < rows.size(); k += height) {
        height = window.block_from(k);
        if (!is_chosen[rows.begin + k]) continue;
        if (window.move_up(k, count) != count) return false;
        count += height;
      }
      form.write(window, rows, rows);
      end = rows.begin + count;
      std::fill(first + rows.begin, first + end, true);
      std::fill(first + end, first + rows.end, false);
    }
  }
}

#define INSTANTIATE(T)                              \
  template bool hseqr(const Similarity<T>&, Range); \
  template bool move_to_top(const Similarity<T>&, std::vector<bool>);
FERRYBLAS_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace ferryblas::lapack
