// The steps of an LU that the whole device shares. A group takes a few columns.
#define COLUMNS 8

// c -= l u for a strip l. The three are blocks of one column-major matrix.
GROUP_KERNEL void update_panel(global const Scalar* ls, View l, global const Scalar* us, View u,
                               global Scalar* cs, View c) {
  const int i = get_global_id(0), first = get_group_id(1) * COLUMNS, last = c.cols - 1;
  if (i >= c.rows) return;
  Scalar x[COLUMNS];
#pragma unroll
  for (int j = 0; j < COLUMNS; j++) x[j] = cs[address(&c, i, min(first + j, last))];
#pragma unroll 4
  for (int k = 0; k < l.cols; k++) {
    const Scalar factor = ls[address(&l, i, k)];
#pragma unroll
    for (int j = 0; j < COLUMNS; j++) x[j] -= times(factor, us[address(&u, k, min(first + j, last))]);
  }
#pragma unroll
  for (int j = 0; j < COLUMNS; j++) {
    if (first + j <= last) cs[address(&c, i, first + j)] = x[j];
  }
}

int exchanged(int row, int one, int other) { return row == one ? other : row == other ? one : row; }

// Exchanges each row i with row pivots[i] - top, from the first or from the last. GROUP exchanges
// are one gather: each item traces its two rows back to where their contents come from.
GROUP_KERNEL void swap_rows(global Scalar* as, View a, global const int* pivots, View p, int top,
                            int backwards) {
  local int partners[GROUP];
  const int id = get_local_id(0), first = get_group_id(0) * COLUMNS, last = a.cols - 1;
  const int rounds = (p.rows + GROUP - 1) / GROUP;
  for (int round = 0; round < rounds; round++) {
    const int begin = (backwards ? rounds - 1 - round : round) * GROUP;
    const int count = min((int)p.rows - begin, GROUP);
    const int own = begin + min(id, count - 1), other = pivots[p.offset + own] - top;
    partners[id] = other;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    int for_own = own, for_other = other;
    int to_other = other < begin || other >= begin + count ? other : -1;  // if it is ours to write
    for (int step = 0; step < count; step++) {
      const int t = backwards ? step : count - 1 - step, partner = partners[t];
      for_own = exchanged(for_own, begin + t, partner);
      for_other = exchanged(for_other, begin + t, partner);
      if (partner == other && t < id) to_other = -1;
    }
    Scalar x[COLUMNS], y[COLUMNS];
#pragma unroll
    for (int j = 0; j < COLUMNS; j++) {
      x[j] = as[address(&a, for_own, min(first + j, last))];
      y[j] = as[address(&a, for_other, min(first + j, last))];
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

#pragma unroll
    for (int j = 0; j < COLUMNS; j++) {
      if (id >= count || first + j > last) continue;
      as[address(&a, own, first + j)] = x[j];
      if (to_other >= 0) as[address(&a, to_other, first + j)] = y[j];
    }
  }
}
