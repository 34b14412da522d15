// Cholesky on a lower triangular diagonal block, in one work-group. Strips of columns take turns in
// local memory.
#define ORDER (128 / PARTS)
#define STRIP 16

// A pivot that is not positive stays on the diagonal as it is. What follows it is of no use.
GROUP_KERNEL void factor_block(global Scalar* as, View a) {
  local Scalar strip[STRIP][ORDER];
  const int order = a.rows;
  as += a.offset;
#define AT(i, j) as[(i) * a.row_stride + (j) * a.col_stride]
#define FOR_EACH_IN_STRIP(i, c)                                           \
  for (int e = get_local_id(0), i, c; e < STRIP * ORDER; e += GROUP) \
    if (i = e % ORDER, c = e / ORDER, i >= first + c && i < order)

  for (int first = 0; first < order; first += STRIP) {
    FOR_EACH_IN_STRIP(i, c) {
      Scalar x = AT(i, first + c);
#pragma unroll 8
      for (int k = 0; k < first; k++) x -= times(AT(i, k), conjugate(AT(first + c, k)));
      strip[c][i] = x;
    }
    // Columns are left undivided until the end, so that one barrier serves each.
    for (int j = 0; j < STRIP; j++) {
      barrier(CLK_LOCAL_MEM_FENCE);
      FOR_EACH_IN_STRIP(i, c) {
        if (c <= j) continue;
        const Real pivot = real_part(strip[j][first + j]);
        strip[c][i] -= times(strip[j][i], conjugate(strip[j][first + c]) / pivot);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    FOR_EACH_IN_STRIP(i, c) {
      const Real pivot = real_part(strip[c][first + c]), root = pivot > 0 ? sqrt(pivot) : pivot;
      AT(i, first + c) = i == first + c ? from_real(root) : strip[c][i] / root;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}
