// The product of packed operands in plain OpenCL 1.2.
//
// A work-group of GROUP_M x GROUP_N work-items owns a tile. Each item keeps VECTORS vectors of
// WIDTH rows by COLUMNS columns in registers, and adds one outer product to them for each k. With
// STAGED, as suits a GPU, slices of the operands pass through local memory. Without, as suits a
// CPU, a group of one item is the micro-kernel of a host BLAS.
#define ITEMS (GROUP_M * GROUP_N)

#if WIDTH == 1
typedef Real Vector;
#else
typedef PASTE(REAL, WIDTH) Vector;
#endif
typedef union {
  Vector whole;
  Real part[WIDTH];
} Parts;

// Columns are read a few at a time, so that a GPU may do so in one load.
#define RUN (WIDTH < COLUMNS ? WIDTH : COLUMNS)
typedef struct __attribute__((aligned(RUN * sizeof(Real)))) {
  Real part[RUN];
} Run;

uint in_left_tile(uint row, uint k) { return k * TILE_M + row; }
uint in_right_tile(uint row, uint k) { return k * TILE_N + row; }

#ifndef LAYOUT_ONLY
#define LEFT_SLICE (STEP * TILE_M / WIDTH)
#define RIGHT_SLICE (STEP * TILE_N / RUN)
#if STAGED
#define NEARBY local
#else
#define NEARBY global
#endif

// Neighbouring items take neighbouring vectors and runs.
inline __attribute__((always_inline))
void add_slice(Vector (*sums)[VECTORS], NEARBY const Vector* left, NEARBY const Run* right) {
#pragma unroll
  for (int k = 0; k < STEP; k++) {
    Vector a[VECTORS];
#pragma unroll
    for (int v = 0; v < VECTORS; v++) a[v] = left[(k * VECTORS + v) * GROUP_M];
#pragma unroll
    for (int r = 0; r < COLUMNS / RUN; r++) {
      const Run b = right[(k * COLUMNS / RUN + r) * GROUP_N];
#pragma unroll
      for (int j = 0; j < RUN; j++) {
#pragma unroll
        for (int v = 0; v < VECTORS; v++) sums[r * RUN + j][v] += a[v] * b.part[j];
      }
    }
  }
}

// Where part i of an item's vector v lies in its column j, from its first element.
#define AT(v, i, j) (v) * GROUP_M * WIDTH + (i), (j) / RUN * GROUP_N * RUN + (j) % RUN

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void multiply(global const Vector* restrict left, Corner left_corner,
              global const Run* restrict right, Corner right_corner,
              global StoredReal* result, View whole, Sum sum, global const uint* records) {
  // Copies, since PoCL lets the items of a group share their arguments.
  Corner left_at = left_corner, right_at = right_corner;
  View c = whole;
  enter_layer(&left_at, &right_at, &c, &sum);
  const int2 origin = tile_origin(&c);
  const int item = get_local_id(0), x = item % GROUP_M, y = item / GROUP_M;
  const int first_k = full_from(&sum, origin.x);
  const bool is_skipped = is_unwanted(&c, origin, TILE) || !is_tile_to_do(records, &c, origin);
  const int slices = is_skipped ? -1 : (sum.depth - first_k + STEP - 1) / STEP;
  left += (left_row(&left_at, origin.x) + along_left(&left_at, first_k)) / WIDTH;
  right += (right_row(&right_at, origin.y) + along_right(&right_at, first_k)) / RUN;

  Vector sums[COLUMNS][VECTORS];
#pragma unroll
  for (int e = 0; e < COLUMNS * VECTORS; e++) sums[e / VECTORS][e % VECTORS] = 0;

#if STAGED
  // The next slice travels to registers while this one is multiplied.
  local Vector near_left[2][LEFT_SLICE];
  local Run near_right[2][RIGHT_SLICE];
  for (int s = 0; s <= slices; s++, left += LEFT_SLICE, right += RIGHT_SLICE) {
    Vector next_left[LEFT_SLICE / ITEMS];
    Run next_right[RIGHT_SLICE / ITEMS];
    if (s < slices) {
#pragma unroll
      for (int e = 0; e < LEFT_SLICE / ITEMS; e++) next_left[e] = left[e * ITEMS + item];
#pragma unroll
      for (int e = 0; e < RIGHT_SLICE / ITEMS; e++) next_right[e] = right[e * ITEMS + item];
    }
    if (s > 0) add_slice(sums, near_left[1 - s % 2] + x, near_right[1 - s % 2] + y);
    if (s < slices) {
#pragma unroll
      for (int e = 0; e < LEFT_SLICE / ITEMS; e++) near_left[s % 2][e * ITEMS + item] = next_left[e];
#pragma unroll
      for (int e = 0; e < RIGHT_SLICE / ITEMS; e++) near_right[s % 2][e * ITEMS + item] = next_right[e];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#else
  for (int s = 0; s < slices; s++, left += LEFT_SLICE, right += RIGHT_SLICE) {
    add_slice(sums, left + x, right + y);
  }
#endif

  if (is_skipped) return;
  const Result own = result_from(result, &c, origin.x + x * WIDTH, origin.y + y * RUN, records);
#pragma unroll
  for (int j = 0; j < COLUMNS; j++) {
    Parts column[VECTORS];
#pragma unroll
    for (int v = 0; v < VECTORS; v++) column[v].whole = sums[j][v];
    if (sum.accumulate) {
#pragma unroll
      for (int e = 0; e < VECTORS * WIDTH; e++) {
        column[e / WIDTH].part[e % WIDTH] += get_result(&own, AT(e / WIDTH, e % WIDTH, j));
      }
    }
#pragma unroll
    for (int e = 0; e < VECTORS * WIDTH; e++) {
      put_result(&own, AT(e / WIDTH, e % WIDTH, j), column[e / WIDTH].part[e % WIDTH]);
    }
  }
}
#endif
