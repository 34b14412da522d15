// Lays a block out as a packed operand. Strides, conjugation, structure and alpha end here.

// A group of PACK_ITEMS work-items packs a square of PACK_SIDE. Neighbouring items cover a few
// rows and a few k, which suits either order of the source and every packed layout.
#define PACK_SIDE 32
#define PACK_ITEMS 64

// Elements that the source does not hold are left alone: a mirror image may fill them.
kernel __attribute__((reqd_work_group_size(PACK_ITEMS, 1, 1)))
void pack(global const Stored* restrict data, View source, Stored factor,
          global Real* restrict packed, Corner at, int is_left) {
  const uint top = get_group_id(0) * PACK_SIDE + get_local_id(0) / 8;
  const uint first_k = get_group_id(1) * PACK_SIDE + get_local_id(0) % 8;
  for (uint k = first_k; k < first_k + PACK_SIDE && k < (uint)source.cols; k += 8) {
    Scalar x[PACK_SIDE / 8];
    bool held[PACK_SIDE / 8];
#pragma unroll
    for (uint r = 0; r < PACK_SIDE / 8; r++) {
      held[r] = top + 8 * r < (uint)source.rows && holds(&source, top + 8 * r, k);
      if (held[r]) x[r] = element(data, &source, top + 8 * r, k);
    }
#pragma unroll
    for (uint r = 0; r < PACK_SIDE / 8; r++) {
      if (!held[r]) continue;
      const Scalar y = scaled(widen(factor), x[r]);
      if (is_left) {
        put_left(packed + left_row(&at, (top + 8 * r) * PARTS), &at, k, y);
      } else {
        put_right(packed + right_row(&at, top + 8 * r), &at, k, y);
      }
    }
  }
}

// Zeroes `rows` rows from the corner to the end of their last slice.
kernel __attribute__((reqd_work_group_size(PACK_ITEMS, 1, 1)))
void pad(global Real* packed, Corner at, int is_left, int rows) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  packed += is_left ? left_row(&at, row) : right_row(&at, row);
  for (int k = 0; at.k + k < at.depth; k++) {
    packed[is_left ? along_left(&at, k) : along_right(&at, k)] = 0;
  }
}
