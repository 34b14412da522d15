// LAPACK's gebal: scales a row and its column by a power of two that brings their norms together.

// LAPACK keeps the factors, and the elements that they scale, above this and below its reciprocal.
#define LEAST_SCALE LEAST_SQUARES_SUM

// x is the norm of a line's elements from `lo` and before `hi`, and y the largest of those from
// `first` and before `end`.
typedef PASTE(REAL, 2) Sizes;

Sizes measure_line(global const Scalar* line, long stride, int first, int end, int lo, int hi,
                   local Scalar* sums, local Real* maxima) {
  Real most = 0, squares = 0;
  for (int k = first + get_local_id(0); k < end; k += GROUP) {
    most = fmax(most, magnitude(line[k * stride]));
  }
  most = group_max(maxima, most);
  for (int k = lo + get_local_id(0); k < hi && most > 0; k += GROUP) {
    const Scalar x = line[k * stride] / most;
    squares += dot(x, x);
  }
  return (Sizes)(most * sqrt(real_part(group_sum(sums, from_real(squares)))), most);
}

// For the column, which has had `so_far` already. It is 1 unless that gains a twentieth.
Real balancing_factor(Sizes column, Sizes row, Real so_far) {
  const Real least = 2 * LEAST_SCALE, before = column.x + row.x;
  if (column.x == 0 || row.x == 0) return 1;
  Real f = 1;
  while (column.x < row.x / 2 && fmax(f, fmax(column.x, column.y)) < 1 / least &&
         fmin(row.x / 2, row.y) > least) {
    f *= 2, column *= 2, row /= 2;
  }
  while (column.x / 2 >= row.x && fmax(row.x, row.y) < 1 / least &&
         fmin(f, fmin(column.x / 2, column.y)) > least) {
    f /= 2, column /= 2, row *= 2;
  }
  const bool stays_in_range = f < 1 ? f * so_far > LEAST_SCALE : f * so_far < 1 / LEAST_SCALE;
  return column.x + row.x < (Real)0.95f * before && stays_in_range ? f : 1;
}

// A group goes through `count` rows in their order, and raises the flag if one should be scaled.
// Only a lone group may also scale them.
GROUP_KERNEL void balance_lines(global Scalar* as, View a, global Real* scales, View scale, int lo,
                                int hi, int count, int applies, global int* flags, View flag) {
  local Scalar sums[GROUP];
  local Real maxima[GROUP];
  const int id = get_local_id(0), first = lo + get_group_id(0) * count;
  for (int i = first; i < first + count; i++) {
    global Scalar *const column = as + address(&a, 0, i), *const row = as + address(&a, i, 0);
    const Real so_far = scales[scale.offset + i];
    const Sizes down = measure_line(column, 1, 0, hi, lo, hi, sums, maxima);
    const Sizes across = measure_line(row, a.col_stride, lo, a.cols, lo, hi, sums, maxima);
    const Real f = balancing_factor(down, across, so_far);
    if (id == 0 && f != 1) atomic_or(flags + flag.offset, 1);
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (int k = id; k < (applies && f != 1 ? a.cols : 0); k += GROUP) {
      if (k == i) scales[scale.offset + i] = so_far * f;
      if (k != i && k < hi) column[k] *= f;
      if (k != i && k >= lo) row[k * a.col_stride] *= 1 / f;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
