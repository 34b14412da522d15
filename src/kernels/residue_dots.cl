// The products of the planes (residues.cl) by dot products of four bytes, or in plain integers.
// 256 work-items take a tile of one plane, with 8 x 8 sums each. They share operands in the cache.

#if defined(NVIDIA_DP4A)
int add_dot(int sum, int a, int b) {
  __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}
#elif defined(AMD_SDOT4)
int add_dot(int sum, int a, int b) { return __builtin_amdgcn_sdot4(a, b, sum, false); }
#elif defined(AMD_SUDOT4)
int add_dot(int sum, int a, int b) { return __builtin_amdgcn_sudot4(true, a, true, b, sum, false); }
#elif defined(KHR_DOT)
int add_dot(int sum, int a, int b) { return sum + dot(as_char4(a), as_char4(b)); }
#endif

#ifdef PLAIN
// In vectors, for the sake of CPUs.
int8 add_dots(int8 sums, int8 a, int b) {
#define BYTE(x, i) ((x) << (24 - 8 * (i)) >> 24)
  return sums + BYTE(a, 0) * BYTE(b, 0) + BYTE(a, 1) * BYTE(b, 1) + BYTE(a, 2) * BYTE(b, 2) +
         BYTE(a, 3) * BYTE(b, 3);
}
#else
int8 add_dots(int8 sums, int8 a, int b) {
#define DOT(i) add_dot(sums.s##i, a.s##i, b)
  return (int8)(DOT(0), DOT(1), DOT(2), DOT(3), DOT(4), DOT(5), DOT(6), DOT(7));
}
#endif

// An item has every eighth row from its first, and two neighbours of every eighth column.
#define COLUMN(j) ((j) / 2 * 8 + (j) % 2)
#define WORD_OF_ROWS(a, w) (int8)(a[0].w, a[1].w, a[2].w, a[3].w, a[4].w, a[5].w, a[6].w, a[7].w)

GROUP_KERNEL
void multiply_planes(global const int4* restrict left, int left_top,
                     global const int4* restrict right, int right_top,
                     global const StoredReal* unused_result, View whole, Sum terms,
                     global uint* restrict records) {
  const View c = whole;
  const Sum sum = terms;
  const int2 tiles = tiles_of(&c);
  const uint item = get_global_id(0) % 256, tile = get_global_id(0) / 256;
  const int plane = tile / (tiles.x * tiles.y);
  const int2 origin = SIDE * in_swaths(tile % (tiles.x * tiles.y), tiles);
  const int row = item / 32 % 2 * 64 + item / 4 % 8, col = item / 64 * 32 + item % 4 * 2;
  if (is_unwanted(&c, origin, SIDE) || origin.x + row >= c.rows * PARTS || origin.y + col >= c.cols) return;

  left += plane_of(left_top + origin.x, plane, &sum) + row;
  right += plane_of(right_top + origin.y, plane, &sum) + col;
  int8 sums[8] = {0, 0, 0, 0, 0, 0, 0, 0};
  for (int piece = first_piece(&sum, origin.x); piece * PIECE < sum.depth; piece++) {
    int4 a[8];
#pragma unroll
    for (int i = 0; i < 8; i++) a[i] = left[piece * SIDE + 8 * i];
#pragma unroll
    for (int j = 0; j < 8; j++) {
      const int4 b = right[piece * SIDE + COLUMN(j)];
      sums[j] = add_dots(sums[j], WORD_OF_ROWS(a, x), b.x);
      sums[j] = add_dots(sums[j], WORD_OF_ROWS(a, y), b.y);
      sums[j] = add_dots(sums[j], WORD_OF_ROWS(a, z), b.z);
      sums[j] = add_dots(sums[j], WORD_OF_ROWS(a, w), b.w);
    }
  }

  records += result_record(&c, origin.x, origin.y);
  if (plane == 0 && item == 0) records[0] = 0;
  records += plane * WORDS + word_of(row, col);
  const Modulus p = moduli[plane % MODULI];
#pragma unroll
  for (int j = 0; j < 8; j += 2) {
#define PUT(i, upper, lower)                                   \
  records[word_of(16 * i, COLUMN(j)) - HEADER] = word_for(     \
      (int4)(sums[j].upper, sums[j + 1].upper, sums[j].lower, sums[j + 1].lower), plane, &p)
    PUT(0, s0, s1);
    PUT(1, s2, s3);
    PUT(2, s4, s5);
    PUT(3, s6, s7);
  }
}
