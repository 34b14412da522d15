// Lays a block out as a packed operand. Strides, conjugation, structure and alpha end here.

// A group packs a square of PACK_SIDE, in 64 shares of 4 x 4 elements.
#define PACK_SIDE 32

// As resident/packing.h describes it.
typedef struct {
  Corner mirror;
  int has_mirror, zeros, is_left, is_across_link;
} Layout;

// Where a share starts in the square, and the strides of its inner and outer loops, as (row, k).
typedef struct {
  uint2 first, inner, outer;
} Walk;

// Neighbouring shares cover a few rows and a few k, which suits either order of the source and
// every packed layout. But the link is fast only for long runs.
Walk walk_of(uint share, const View* source, int is_across_link) {
  if (!is_across_link) return (Walk){(uint2)(share / 8, share % 8), (uint2)(8, 0), (uint2)(0, 8)};
  const Walk down = {(uint2)(share % 32, share / 32), (uint2)(0, 2), (uint2)(0, 8)};
  return abs(source->row_stride) == 1 ? down : (Walk){down.first.yx, down.inner.yx, down.outer.yx};
}

inline __attribute__((always_inline))
void pack_share(uint share, global const Stored* data, const View* source, Stored factor,
                global Real* packed, const Corner* at, const Layout* layout) {
  const Walk walk = walk_of(share, source, layout->is_across_link);
  const uint rows = source->rows, cols = source->cols;
  uint2 first = PACK_SIDE * (uint2)(get_group_id(0), get_group_id(1)) + walk.first;
  for (uint turn = 0; turn < 4; turn++, first += walk.outer) {
    Scalar x[4];
    bool held[4];
#pragma unroll
    for (uint r = 0; r < 4; r++) {
      const uint2 place = first + r * walk.inner;
      held[r] = place.x < rows && place.y < cols && holds(source, place.x, place.y);
      if (held[r]) x[r] = element(data, source, place.x, place.y);
    }
#pragma unroll
    for (uint r = 0; r < 4; r++) {
      const uint2 place = first + r * walk.inner;
      if (held[r] || (place.x < rows && place.y - cols < (uint)layout->zeros)) {
        const Scalar y = held[r] ? scaled(widen(factor), x[r]) : from_real(0);
        put_packed(packed, at, layout->is_left, place, y);
      }
      if (held[r] && layout->has_mirror && (long)place.y - place.x != source->diagonal) {
        const Scalar image = source->structure == HERMITIAN ? conjugate(x[r]) : x[r];
        put_packed(packed, &layout->mirror, layout->is_left, place.yx, scaled(widen(factor), image));
      }
    }
  }
}

// Elements that the source does not hold are left alone: a mirror image may fill them.
GROUP_KERNEL
void pack(global const Stored* restrict data, View source, Stored factor,
          global Real* restrict packed, Corner at, Layout layout) {
  for (uint first = 0; first < 64; first += GROUP) {
    pack_share(first + get_local_id(0), data, &source, factor, packed, &at, &layout);
  }
}
