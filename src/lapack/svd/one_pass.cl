// A step from the left and the products of the step from the right, with one pass over the matrix.
// lapack/svd/bidiagonalize.h has the picture.
//
// A group of at least MARGIN work-items holds COLUMNS whole columns at a time. Each work-item has
// ROWS of their rows, and one of the margin's. LANES work-items add up a column's dot product.
#define LANES 16
#define FOR_ROWS(k, i) _Pragma("unroll") for (int k = 0, i = id; k < ROWS; k++, i += GROUP)
#define FOR_COLUMNS(c) _Pragma("unroll") for (int c = 0; c < COLUMNS; c++)

// Intel's compiler for CPUs otherwise loses a complex column 0 from one batch to the next.
#if IS_GPU
#define HELD
#else
#define HELD volatile
#endif

// Does what eliminate_column does, from the margin's `dots` alone, but leaves column 0 as it is,
// since all groups read it. A group's column of `row_dots` gets its part of the next step's dots.
GROUP_KERNEL
void eliminate_and_dot(global Scalar* as, View a, int pending, global const Scalar* dots, View d,
                       global Real* betas, View beta, global Scalar* taus, View tau,
                       global Scalar* row_dots, View r) {
  local Scalar dot_shares[COLUMNS][GROUP], top_shares[COLUMNS][MARGIN];
  local Scalar dot_sums[COLUMNS][LANES], top_sums[COLUMNS][LANES], tops[COLUMNS], updates[COLUMNS];
  const int id = get_local_id(0), group = get_group_id(0), rows = a.rows, cols = a.cols;
  const int batches = (cols - 1 + COLUMNS - 1) / COLUMNS;

  HELD Scalar x[ROWS];
  Scalar sums[ROWS], margin_sum = from_real(0);
  FOR_ROWS(k, i) x[k] = 0 < i && i < rows ? as[a.offset + i] : from_real(0);
  const Scalar alpha = as[a.offset];
  const Scalar margin_top = id < pending ? as[address(&a, 0, cols + id)] : from_real(0);
  const Scalar margin_dot = id < pending ? sum_of_chunks(dots, &d, id, 0, 1) : from_real(0);
  Real squares = 0;
  FOR_ROWS(k, i) {
    squares += dot(x[k], x[k]);
    sums[k] = from_real(0);
  }
  squares = real_part(group_sum(dot_shares[0], from_real(squares)));
  const Reflector h = step_reflector(alpha, squares);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (group + 1 == get_num_groups(0)) {
    global Scalar* v = as + address(&a, 0, cols + pending);
    FOR_ROWS(k, i) if (0 < i && i < rows) v[i] = times(x[k], h.scale);
    if (id == 0) {
      betas[beta.offset] = h.beta;
      taus[tau.offset] = h.tau;
    }
  }

  for (int batch = group; batch < batches; batch += get_num_groups(0)) {
    // Every other pass goes backwards, and so starts with what is still in the cache.
    const int left = 1 + COLUMNS * (pending & 2 ? batches - 1 - batch : batch);
    Scalar ys[COLUMNS][ROWS], ws[COLUMNS];
    FOR_COLUMNS(c) {
      global const Scalar* y = as + address(&a, 0, left + c);
      const int length = left + c < cols ? rows : 0;
      FOR_ROWS(k, i) ys[c][k] = i < length ? y[i] : from_real(0);
      ws[c] = length > 0 && id < pending ? y[rows + id] : from_real(0);
    }

    // What each column's top and dot would be, had the pending updates been made.
    FOR_COLUMNS(c) {
      Scalar share = -times(margin_dot, ws[c]);
      FOR_ROWS(k, i) share += times(conjugate(x[k]), ys[c][k]);
      dot_shares[c][id] = share;
      const Scalar top = id == 0 ? ys[c][0] : from_real(0);
      if (id < MARGIN) top_shares[c][id] = top - times(margin_top, ws[c]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < COLUMNS * LANES) {
      const int c = id / LANES, lane = id % LANES;
      Scalar tail_dot = from_real(0), top = from_real(0);
#pragma unroll
      for (int k = 0; k < GROUP / LANES; k++) tail_dot += dot_shares[c][lane + k * LANES];
#pragma unroll
      for (int k = 0; k < MARGIN / LANES; k++) top += top_shares[c][lane + k * LANES];
      dot_sums[c][lane] = tail_dot;
      top_sums[c][lane] = top;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < COLUMNS) {
      Scalar tail_dot = from_real(0), top = from_real(0);
#pragma unroll
      for (int lane = 0; lane < LANES; lane++) {
        tail_dot += dot_sums[id][lane];
        top += top_sums[id][lane];
      }
      updates[id] = update_of_column(&h, top, tail_dot);
      tops[id] = top - updates[id];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_COLUMNS(c) {
      global Scalar* y = as + address(&a, 0, left + c);
      if (id == 0 && left + c < cols) y[0] = ys[c][0] = tops[c];
      if (id == pending && left + c < cols) y[rows + id] = ws[c] = updates[c];
      // Column 1 has the head of the next reflector, which is no part of its dots.
      const Scalar factor = left + c > 1 ? conjugate(tops[c]) : from_real(0);
      FOR_ROWS(k, i) sums[k] += times(factor, ys[c][k]);
      margin_sum += times(factor, ws[c]);
    }
  }

  global Scalar* own = row_dots + address(&r, 0, group);
  FOR_ROWS(k, i) if (i < rows) own[i] = sums[k];
  if (id <= pending) own[rows + id] = margin_sum;
}
