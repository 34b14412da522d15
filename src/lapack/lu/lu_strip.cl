// LU with partial pivoting on a strip of a few columns. Each pivot needs the whole column, so this is
// one work-group, whose time is that of reading memory. It therefore looks left, and writes each
// column only once, when its pivot is known.
#define WIDTH 8
#if DOUBLE
#define SAFE 0x1p-1000
#else
#define SAFE 0x1p-120f
#endif

// An entry's claim to be the pivot. As i?amax has it, a NaN wins only in first place.
typedef struct {
  Real size;
  int row;
} Claim;

Claim better(Claim best, Scalar x, int row, int first_row) {
  const Real size = isnan(abs1(x)) ? (row == first_row ? INFINITY : 0) : abs1(x);
  return size > best.size || (size == best.size && row < best.row) ? (Claim){size, row} : best;
}

// The first row of the largest size in the group. Sizes are ordered as their bits are, and three
// rounds of integer atomics are quicker than a tree. `keys` start at INT_MIN, and `next` are set so.
int winner(local int* keys, local int* next, Claim own) {
#if DOUBLE
  const int high = as_long(own.size) >> 32, low = (uint)as_long(own.size) ^ 0x80000000;
#else
  const int high = as_int(own.size), low = 0;
#endif
  atomic_max(keys, high);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) next[0] = next[1] = next[2] = INT_MIN;
  if (high == keys[0]) atomic_max(keys + 1, low);
  barrier(CLK_LOCAL_MEM_FENCE);
  // The first test is made again, since PoCL 3 loses a bool across a barrier.
  if (high == keys[0] && low == keys[1]) atomic_max(keys + 2, -own.row);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return -keys[2];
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
  local int keys[2][3];
  local Scalar corner[WIDTH][WIDTH + 1];  // the strip's top square, as far as it is known
  local Scalar inverse;
  const int id = get_local_id(0), rows = p.rows;
  const long stride = p.col_stride;
  panel += p.offset;
  global Scalar* const strip = panel + first * stride;
  if (id == 0) keys[0][0] = keys[0][1] = keys[0][2] = INT_MIN;
  barrier(CLK_LOCAL_MEM_FENCE);

#ifdef UNROLLED
#pragma unroll
#endif
  for (int j = 0; j <= WIDTH; j++) {
    // One pass finishes column j - 1, and finds what column j will be before it is divided.
    Claim best = {0, rows};
    const Scalar factor = j > 0 ? inverse : from_real(0);
    for (int i = id; i < rows; i += GROUP) {
      if (i < j) continue;
      global Scalar* const row = strip + i;
      Scalar l = j > 0 ? row[(j - 1) * stride] : from_real(0);
      Scalar x = j < width ? row[j * stride] : from_real(0);
      Scalar earlier[WIDTH - 1];
#pragma unroll
      for (int k = 0; k < WIDTH - 1; k++) {
        if (k < j - 1) earlier[k] = row[k * stride];
      }
#pragma unroll
      for (int k = 0; k < WIDTH - 1; k++) {
        if (k >= j - 1) break;
        l -= times(earlier[k], corner[k][j - 1]);
        x -= times(earlier[k], corner[k][j]);
      }
      if (j > 0) {
        if (!is_zero(factor)) {
          l = times(l, factor);
        } else if (!is_zero(corner[j - 1][j - 1])) {
          l = quotient(l, corner[j - 1][j - 1]);
        }
        row[(j - 1) * stride] = l;
        x -= times(l, corner[j - 1][j]);
      }
      best = better(best, x, i, j);
    }
    if (j == width || j == WIDTH) break;
    const int chosen = winner(keys[j % 2], keys[1 - j % 2], best);

    for (int c = id; c < p.cols; c += GROUP) {
      global Scalar* const column = panel + c * stride;
      const Scalar x = column[chosen], y = column[j];
      column[chosen] = y;
      column[j] = x;
      if (c >= first && c < first + width) corner[j][c - first] = x;
    }
    if (id == GROUP - 1) pivots[pivot_view.offset + j] = top + chosen;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int c = j + id; c < width; c += GROUP) {
      Scalar u = corner[j][c];
#pragma unroll
      for (int k = 0; k < WIDTH - 1; k++) {
        if (k < j) u -= times(corner[j][k], corner[k][c]);
      }
      strip[c * stride + j] = corner[j][c] = u;
      if (c == j) inverse = inverse_of(u);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int c = first + width + id; c < p.cols; c += GROUP) {
    global Scalar* const column = panel + c * stride;
    Scalar u[WIDTH];
#pragma unroll
    for (int i = 0; i < WIDTH; i++) u[i] = i < width ? column[i] : from_real(0);
#pragma unroll
    for (int i = 1; i < WIDTH; i++) {
      if (i >= width) continue;
#pragma unroll
      for (int k = 0; k < i; k++) u[i] -= times(corner[i][k], u[k]);
      column[i] = u[i];
    }
  }
}
