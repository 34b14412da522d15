// Lays a block out as a packed operand. Strides, conjugation, structure and alpha end here.

// A group packs a square of PACK_SIDE, in 64 shares. Neighbouring shares cover a few rows and a few
// k, which suits either order of the source and every packed layout.
#define PACK_SIDE 32

inline __attribute__((always_inline))
void pack_share(uint share, global const Stored* data, const View* source, Stored factor,
                global Real* packed, const Corner* at, int is_left) {
  const uint top = get_group_id(0) * PACK_SIDE + share / 8;
  const uint first_k = get_group_id(1) * PACK_SIDE + share % 8;
  for (uint k = first_k; k < first_k + PACK_SIDE && k < (uint)source->cols; k += 8) {
    Scalar x[PACK_SIDE / 8];
    bool held[PACK_SIDE / 8];
#pragma unroll
    for (uint r = 0; r < PACK_SIDE / 8; r++) {
      held[r] = top + 8 * r < (uint)source->rows && holds(source, top + 8 * r, k);
      if (held[r]) x[r] = element(data, source, top + 8 * r, k);
    }
#pragma unroll
    for (uint r = 0; r < PACK_SIDE / 8; r++) {
      if (!held[r]) continue;
      const Scalar y = scaled(widen(factor), x[r]);
      if (is_left) {
        put_left(packed + left_row(at, (top + 8 * r) * PARTS), at, k, y);
      } else {
        put_right(packed + right_row(at, top + 8 * r), at, k, y);
      }
    }
  }
}

// Elements that the source does not hold are left alone: a mirror image may fill them.
GROUP_KERNEL
void pack(global const Stored* restrict data, View source, Stored factor,
          global Real* restrict packed, Corner at, int is_left) {
  for (uint first = 0; first < 64; first += GROUP) {
    pack_share(first + get_local_id(0), data, &source, factor, packed, &at, is_left);
  }
}

// Zeroes `rows` rows from the corner to the end of their last slice.
GROUP_KERNEL
void pad(global Real* packed, Corner at, int is_left, int rows) {
  const int row = get_global_id(0);
  if (row >= rows) return;
  packed += is_left ? left_row(&at, row) : right_row(&at, row);
  for (int k = 0; at.k + k < at.depth; k++) {
    packed[is_left ? along_left(&at, k) : along_right(&at, k)] = 0;
  }
}
