// The work along the diagonal of a packed triangle, which `multiply` cannot do.
// Each work-item keeps a strip of one column in registers.
#define STRIP 8

// The packed rows of the strip from `top`. A short strip repeats the last row.
void find_rows(long* rows, const Corner* at, int top, int last) {
#pragma unroll
  for (int i = 0; i < STRIP; i++) rows[i] = left_row(at, min(top + i, last) * PARTS);
}

// Adds the ragged part of an upper triangular product, which `multiply` left out.
GROUP_KERNEL
void multiply_edge(global const Real* restrict left, Corner left_at,
                   global const Real* restrict right, Corner right_at,
                   global Stored* result, View c, Sum sum) {
  const int j = get_global_id(0), top = get_global_id(1) * STRIP, last = c.rows - 1;
  if (j >= c.cols) return;
  long rows[STRIP];
  find_rows(rows, &left_at, top, last);
  right += right_row(&right_at, j);
  int begin[STRIP], end[STRIP];
  Scalar sums[STRIP];
#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    begin[i] = top + i + sum.skew / PARTS;
    end[i] = min(full_from(&sum, (top + i) * PARTS), sum.depth) / PARTS;
    sums[i] = 0;
  }
#pragma unroll 4
  for (int k = max(begin[0], 0); k < end[STRIP - 1]; k++) {
    const Scalar b = get_right(right, &right_at, k);
#pragma unroll
    for (int i = 0; i < STRIP; i++) {
      const Scalar with_k = sums[i] + times(get_left(left + rows[i], &left_at, k), b);
      if (begin[i] <= k && k < end[i]) sums[i] = with_k;
    }
  }
#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    global Stored* target = result + address(&c, top + i, j);
    if (top + i <= last) *target = narrow(widen(*target) + sums[i]);
  }
}
