// LU with partial pivoting on a strip of a few columns. Each pivot needs the whole column, so this is
// one work-group, whose time is that of reading memory. It therefore looks left: a column is
// written only when its turn comes, and once more when it is divided.
#define WIDEST 16
#if DOUBLE
#define SAFE 0x1p-1000
#else
#define SAFE 0x1p-120f
#endif

// As i?amax has it: a NaN wins only in first place.
Ranked ranked(Scalar x, int row, int first_row) {
  const Real size = abs1(x);
  return (Ranked){!isnan(size) ? size : row == first_row ? INFINITY : -1, row};
}

// Zero for a pivot that must be divided by, since its inverse would leave the normal range.
Scalar inverse_of(Scalar pivot) {
  const Real size = abs1(pivot);
  return size >= SAFE && size <= 1 / SAFE ? quotient(from_real(1), pivot) : from_real(0);
}

// The strip is `width` columns of the panel, from `first` on. Its rows are exchanged across the
// whole panel, and the rows of U to its right are solved. Pivots count from `top`.
GROUP_KERNEL void factor_strip(global Scalar* panel, View p, int first, int width,
                               global int* pivots, View pivot_view, int top) {
  local Ranked tree[GROUP];
  local Scalar corner[WIDEST][WIDEST + 1];  // the strip's top square, as far as it is known
  local Scalar inverse;
  const int id = get_local_id(0), rows = p.rows;
  const long stride = p.col_stride;
  panel += p.offset;
  global Scalar* const strip = panel + first * stride;

  for (int j = 0; j <= width; j++) {
    // In one pass, column j - 1 is divided by its pivot and column j is brought up to date.
    Ranked best = {-2, j};
    const Scalar pivot = j > 0 ? corner[j - 1][j - 1] : from_real(0);
    const Scalar factor = j > 0 ? inverse : from_real(0);
    for (int i = id < j ? id + (j - id + GROUP - 1) / GROUP * GROUP : id; i < rows; i += GROUP) {
      global Scalar* const row = strip + i;
      Scalar l = j > 0 ? row[(j - 1) * stride] : from_real(0);
      Scalar x = j < width ? row[j * stride] : from_real(0);
      const int earlier = j < width ? j - 1 : 0;
#pragma unroll 4
      for (int k = 0; k < earlier; k++) x -= times(row[k * stride], corner[k][j]);
      if (j > 0) {
        l = !is_zero(factor) ? times(l, factor) : is_zero(pivot) ? l : quotient(l, pivot);
        row[(j - 1) * stride] = l;
        if (j < width) row[j * stride] = x -= times(l, corner[j - 1][j]);
      }
      best = higher(best, ranked(x, i, j));
    }
    if (j == width) break;
    const int chosen = group_argmax(tree, best).position;
    barrier(CLK_GLOBAL_MEM_FENCE);

    for (int c = id; c < p.cols; c += GROUP) {
      global Scalar* const column = panel + c * stride;
      const Scalar x = column[chosen], y = column[j];
      column[chosen] = y;
      column[j] = x;
      if (c >= first && c < first + width) corner[j][c - first] = x;
    }
    if (id == 0) pivots[pivot_view.offset + j] = top + chosen;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int c = j + 1 + id; c < width; c += GROUP) {
      Scalar u = corner[j][c];
      for (int k = 0; k < j; k++) u -= times(corner[j][k], corner[k][c]);
      strip[c * stride + j] = corner[j][c] = u;
    }
    if (id == GROUP - 1) inverse = inverse_of(corner[j][j]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int c = first + width + id; c < p.cols; c += GROUP) {
    global Scalar* const column = panel + c * stride;
    Scalar u[WIDEST];
#pragma unroll
    for (int i = 0; i < WIDEST; i++) u[i] = i < width ? column[i] : from_real(0);
#pragma unroll
    for (int i = 1; i < WIDEST; i++) {
      if (i >= width) continue;
#pragma unroll
      for (int k = 0; k < i; k++) u[i] -= times(corner[i][k], u[k]);
      column[i] = u[i];
    }
  }
}
