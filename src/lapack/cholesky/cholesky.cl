// Cholesky on a lower triangular diagonal block, in the registers of one work-group.
// Only the current column passes through local memory, and columns are left undivided until their
// whole layer is finished.

// A pivot that is not positive stays on the diagonal as it is. What follows it is of no use.
GROUP_KERNEL void factor_block(global Scalar* as, View a) {
  local Scalar shown[2][LAYERS * SIDE];  // in turn, so that one barrier serves each column
  const int order = a.rows, x = get_local_id(0) % SIDE, y = get_local_id(0) / SIDE;

  Scalar own[LAYERS][LAYERS];  // element (x + SIDE i, y + SIDE k) of what is left of the block
#pragma unroll
  for (int e = 0; e < LAYERS * LAYERS; e++) {
    const int i = e % LAYERS, k = e / LAYERS, row = x + SIDE * i, col = y + SIDE * k;
    if (k > i) continue;
    own[i][k] = y < SIDE && col <= row && row < order ? as[address(&a, row, col)] : from_real(0);
  }

  for (int first = 0; first < order; first += SIDE) {
    Real own_pivot = 0;
    for (int j = 0; j < SIDE; j++) {
      local Scalar* const column = shown[(first + j) % 2];
      if (y == j) {
#pragma unroll
        for (int i = 0; i < LAYERS; i++) column[x + SIDE * i] = own[i][0];
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      const Real pivot = real_part(column[j]);
      if (y == j) own_pivot = pivot;
      Scalar down[LAYERS], across[LAYERS];
#pragma unroll
      for (int i = 0; i < LAYERS; i++) {
        down[i] = column[x + SIDE * i];
        across[i] = conjugate(column[y % SIDE + SIDE * i]);
      }
      // This keeps the inverse of a subnormal pivot in range.
      const Real shift = pivot < 0x1p-100f ? 0x1p60f : 1, inverse = 1 / (pivot * shift);
#pragma unroll
      for (int k = 0; k < LAYERS; k++) {
        const Scalar factor = across[k] * shift * inverse;
#pragma unroll
        for (int i = k; i < LAYERS; i++) {
          if (k > 0 || y > j) own[i][k] -= times(down[i], factor);
        }
      }
    }

    const Real root = own_pivot > 0 ? sqrt(own_pivot) : own_pivot, inverse = 1 / root;
#pragma unroll
    for (int i = 0; i < LAYERS; i++) {
      const int row = first + x + SIDE * i, col = first + y;
      if (y < SIDE && col <= row && row < order) {
        as[address(&a, row, col)] = row == col ? from_real(root) : own[i][0] * inverse;
      }
#pragma unroll
      for (int k = 0; k < LAYERS; k++) {
        if (k < i) own[i - 1][k] = own[i][k + 1];
      }
    }
  }
}
