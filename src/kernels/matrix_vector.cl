// Level 2 on images of the caller's arrays, in either memory order. Bands take in a unit diagonal.

// Adds alpha (on_a a) (on_x x) to the sums, or with `is_first` stores it there. Each column of the
// sums takes a share of the terms, so that a few long rows still make many work-groups. Within a
// group, `slices` work-items share a row. Both counts are powers of two.
GROUP_KERNEL
void multiply_vector(global const Scalar* as, View a, global const Scalar* xs, View x, Real on_a,
                     Real on_x, Scalar alpha, global Scalar* sums, View s, int is_first, int slices,
                     int by_columns) {
  local Scalar tree[GROUP];
  const int id = get_local_id(0), height = GROUP / slices;
  // Neighbouring work-items read neighbouring elements.
  const int slice = by_columns ? id / height : id % slices;
  const int i = get_group_id(0) * height + (by_columns ? id % height : id / slices);
  const int next_slice = by_columns ? height : 1;

  const int begin = clamp(i + a.diagonal - a.below, 0L, a.cols);
  const int end = i < s.rows ? clamp(i + a.diagonal + a.above + 1, 0L, a.cols) : 0;
  const int share = get_group_id(1), step = slices * s.cols;
  Scalar sum = 0;
#pragma unroll 4
  for (int j = begin + ((share * slices + slice - begin) & (step - 1)); j < end; j += step) {
    sum += scaled(on_a * element(as, &a, i, j), on_x * element(xs, &x, j, 0));
  }

  tree[id] = sum;
  for (int reach = slices / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (slice < reach) tree[id] += tree[id + reach * next_slice];
  }
  if (slice == 0 && i < s.rows) {
    global Scalar* const target = sums + address(&s, i, share);
    const Scalar term = begin < end ? scaled(alpha, tree[id]) : from_real(0);
    *target = is_first ? term : *target + term;
  }
}

// Adds the other columns of the sums to the first.
GROUP_KERNEL
void add_shares(global Scalar* sums, View s) {
  const int i = get_global_id(0);
  if (i >= s.rows) return;
  Scalar sum = 0;
  for (int share = 0; share < s.cols; share++) sum += sums[address(&s, i, share)];
  sums[address(&s, i, 0)] = sum;
}

Scalar over_pivot(Scalar x, global const Scalar* as, const View* a, int i) {
  return a->structure == UNIT ? x : quotient(x, element(as, a, i, i));
}

// Scales x by alpha, and solves its first rows for the lower triangle a by substitution. It is one
// work-group. Rows are left undivided until the end, so that one barrier serves each column.
GROUP_KERNEL
void solve_vector(global const Scalar* as, View a, global Scalar* xs, View x, Scalar alpha) {
  const int id = get_local_id(0), order = a.rows;
  for (int i = id; i < x.rows && !is_one(alpha); i += GROUP) {
    xs[address(&x, i, 0)] = times(alpha, xs[address(&x, i, 0)]);
  }
  for (int j = 0; j < order; j++) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    const int end = min(a.rows, j + a.below + 1);
    for (int i = j + 1 + id; i < end; i += GROUP) {
      const Scalar known = over_pivot(xs[address(&x, j, 0)], as, &a, j);
      xs[address(&x, i, 0)] -= times(element(as, &a, i, j), known);
    }
  }
  for (int i = id; i < order; i += GROUP) {
    xs[address(&x, i, 0)] = over_pivot(xs[address(&x, i, 0)], as, &a, i);
  }
}
