// The product of packed operands on NVIDIA's double-precision tensor cores, through inline PTX.
//
// A work-group of 8 warps owns a 128 x 128 tile, and a warp 64 x 32 of it, as 4 x 4 matrix
// instructions of 16 x 8 x 8. Operands are packed in the order in which the lanes of a warp hold
// them, so they go from the cache to registers in 16-byte loads, with no local memory and no
// barrier. Staging them in local memory reached two thirds of this speed.
#define WARP 32
#define BLOCKS 4            // instructions along each side of a warp's part
#define PAIRS (128 * 8 / 2) // double2s that a tile holds for one instruction's 8 values of k

// Lane 4 g + q holds rows g and g + 8 of a left block at k = q, then the same at k = q + 4.
uint in_left_tile(uint row, uint k) {
  const uint lane = row % 8 * 4 + k % 4;
  return 2 * (k / 8 * PAIRS + (row / 16 * 2 + k / 4 % 2) * WARP + lane) + row / 8 % 2;
}

// And column g of a right block at k = q and q + 4.
uint in_right_tile(uint row, uint k) {
  const uint lane = row % 8 * 4 + k % 4;
  return 2 * (k / 8 * PAIRS + row / 8 * WARP + lane) + k / 4 % 2;
}

#ifndef LAYOUT_ONLY
typedef struct {
  double2 left[2 * BLOCKS], right[BLOCKS];
} Operands;

inline void fetch(Operands* x, global const double2* restrict left,
                  global const double2* restrict right) {
#pragma unroll
  for (int i = 0; i < 2 * BLOCKS; i++) x->left[i] = left[i * WARP];
#pragma unroll
  for (int j = 0; j < BLOCKS; j++) x->right[j] = right[j * WARP];
}

#if TENSOR >= 90
inline void add_block(double* c, double2 a0, double2 a4, double2 b) {
  __asm__("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
          "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
          : "d"(a0.x), "d"(a0.y), "d"(a4.x), "d"(a4.y), "d"(b.x), "d"(b.y));
}
#else
// sm_80 has only a quarter of that instruction.
inline void add_quarter(double* c, double a, double b) {
  __asm__("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
          : "+d"(c[0]), "+d"(c[1])
          : "d"(a), "d"(b));
}

inline void add_block(double* c, double2 a0, double2 a4, double2 b) {
  add_quarter(c, a0.x, b.x);
  add_quarter(c + 2, a0.y, b.x);
  add_quarter(c, a4.x, b.y);
  add_quarter(c + 2, a4.y, b.y);
}
#endif

inline void add_blocks(double (*c)[BLOCKS][4], const Operands* x) {
#pragma unroll
  for (int i = 0; i < BLOCKS; i++) {
#pragma unroll
    for (int j = 0; j < BLOCKS; j++) {
      add_block(c[i][j], x->left[2 * i], x->left[2 * i + 1], x->right[j]);
    }
  }
}

// Lane 4 g + q sums columns 2 q and 2 q + 1 of rows g and g + 8 in each block.
#define HALF (BLOCKS * BLOCKS * 2)
#define SUM(e) blocks[(e) / 4 % BLOCKS][(e) / 4 / BLOCKS][(e) % 4]
#define AT(e) 16 * ((e) / 4 % BLOCKS) + 8 * ((e) % 4 / 2), 8 * ((e) / 4 / BLOCKS) + (e) % 2

kernel __attribute__((reqd_work_group_size(8 * WARP, 1, 1)))
void multiply(global const double2* restrict left, Corner left_at,
              global const double2* restrict right, Corner right_at,
              global StoredReal* result, View c, Sum sum, global const uint* records) {
  enter_layer(&left_at, &right_at, &c, &sum);
  const int2 origin = tile_origin(&c);
  if (is_unwanted(&c, origin, TILE) || !is_tile_to_do(records, &c, origin)) return;
  const int lane = get_local_id(0) % WARP, warp = get_local_id(0) / WARP;
  const int top = origin.x + warp % 2 * 64, first_col = origin.y + warp / 2 * 32;
  if (top >= (int)c.rows * PARTS || first_col >= (int)c.cols) return;

  double blocks[BLOCKS][BLOCKS][4] = {{{0}}};
  const int first_k = full_from(&sum, top);
  if (first_k < sum.depth) {
    left += (left_row(&left_at, top) + along_left(&left_at, first_k)) / 2 + lane;
    right += (right_row(&right_at, first_col) + along_right(&right_at, first_k)) / 2 + lane;
    Operands first, second;  // one is on its way while the other is multiplied
    fetch(&first, left, right);
    for (int k = first_k; k < sum.depth; k += STEP) {
      fetch(&second, left + PAIRS, right + PAIRS);
      add_blocks(blocks, &first);
      left += 2 * PAIRS;
      right += 2 * PAIRS;
      if (k + STEP < sum.depth) fetch(&first, left, right);
      add_blocks(blocks, &second);
    }
  }

  const Result own = result_from(result, &c, top + lane / 4, first_col + 2 * (lane % 4), records);
#pragma unroll
  for (int first = 0; first < 2 * HALF; first += HALF) {
    if (sum.accumulate) {
#pragma unroll
      for (int e = first; e < first + HALF; e++) SUM(e) += get_result(&own, AT(e));
    }
#pragma unroll
    for (int e = first; e < first + HALF; e++) put_result(&own, AT(e), SUM(e));
  }
}
#endif
