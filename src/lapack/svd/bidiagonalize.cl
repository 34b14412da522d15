// One step of the reduction to bidiagonal form, in two launches. lapack/svd/bidiagonalize.h has the
// picture. Steps from the right get the transposed view, so either of its strides may be 1.

// A group is a tile of work-items. NEAR of them lie side by side in memory. Each loads BATCH
// elements before it uses any, to wait for memory only once.
#define NEAR (GROUP < 32 ? GROUP : 32)
#define FAR (GROUP / NEAR)
#define DEPTH (BATCH / COLUMNS)

// dots(j, s) is the dot product of columns 0 and `skipped` + j of `a`, over chunk s of its rows. A
// work-item has a share of COLUMNS columns, which all use the elements of column 0 that it loads.
GROUP_KERNEL
void column_dots(global const Scalar* restrict as, View a, int skipped, int chunk,
                 global Scalar* restrict dots, View d) {
  local Scalar shares[COLUMNS][FAR][NEAR + 1];
  const int id = get_local_id(0), near = id % NEAR, far = id / NEAR, down = a.row_stride == 1;
  const int lanes = down ? NEAR : FAR, lane = down ? near : far;
  const int breadth = down ? FAR : NEAR, place = down ? far : near;
  // Every other step goes backwards through memory, and so starts with what is still in the cache.
  const int minor = get_group_id(0), major = get_group_id(1), last = get_num_groups(1) - 1;
  const int s = down ? minor : last - major, left = (down ? major : minor) * COLUMNS * breadth;
  const int end = min((s + 1) * chunk, (int)a.rows);

  global const Scalar* x = as + a.offset;
  global const Scalar* y[COLUMNS];
  Scalar sums[COLUMNS];
#pragma unroll
  for (int c = 0; c < COLUMNS; c++) {
    y[c] = x + min(skipped + left + place + c * breadth, (int)a.cols - 1) * a.col_stride;
    sums[c] = from_real(0);
  }
  for (int first = s * chunk + lane; first < end; first += DEPTH * lanes) {
    Scalar xs[DEPTH], ys[DEPTH][COLUMNS];
#pragma unroll
    for (int k = 0; k < DEPTH; k++) {
      const int i = first + k * lanes;
      const long at = min(i, end - 1) * a.row_stride;
      xs[k] = i < end ? x[at] : from_real(0);
#pragma unroll
      for (int c = 0; c < COLUMNS; c++) ys[k][c] = y[c][at];
    }
#pragma unroll
    for (int e = 0; e < DEPTH * COLUMNS; e++) {
      sums[e % COLUMNS] += times(conjugate(xs[e / COLUMNS]), ys[e / COLUMNS][e % COLUMNS]);
    }
  }

#pragma unroll
  for (int c = 0; c < COLUMNS; c++) shares[c][far][near] = sums[c];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = id; j < min(COLUMNS * breadth, (int)a.cols - skipped - left); j += GROUP) {
    Scalar sum = from_real(0);
    if (down) {
#pragma unroll
      for (int other = 0; other < NEAR; other++) sum += shares[j / FAR][j % FAR][other];
    } else {
#pragma unroll
      for (int other = 0; other < FAR; other++) sum += shares[j / NEAR][other][j % NEAR];
    }
    dots[address(&d, left + j, s)] = sum;
  }
}

// So many work-items share the chunks of each of the margin's dots.
#define SHARES 4
Scalar sum_of_shares(local const Scalar* first) {
  return (first[0] + first[MARGIN]) + (first[2 * MARGIN] + first[3 * MARGIN]);
}

// Turns column 0 of `a` into a reflector, adds its effect to the `pending` updates in the margins,
// and brings row 0 up to date. `dots` are those of the rows from 1 on, the margin's included.
GROUP_KERNEL
void eliminate_column(global Scalar* as, View a, int pending, global const Scalar* dots, View d,
                      global Real* betas, View beta, global Scalar* taus, View tau) {
  // After the margin's dots come the squares of column 0.
  local Scalar margin_tops[MARGIN], margin_dots[SHARES][MARGIN], top_sums[GROUP], dot_sums[GROUP];
  const int id = get_local_id(0), lane = id / NEAR, j = get_group_id(0) * NEAR + id % NEAR;
  const bool has_column = 0 < j && j < a.cols, has_row = 0 < j && j < a.rows;
  const Scalar alpha = as[a.offset];
  const Scalar below = lane == 0 && has_row ? as[address(&a, j, 0)] : from_real(0);
  Scalar top = lane == 0 && has_column ? as[address(&a, 0, j)] : from_real(0);
  Scalar tail_dot = has_column ? sum_of_chunks(dots, &d, j, lane, FAR) : from_real(0);
  for (int e = id; e < SHARES * MARGIN; e += GROUP) {
    const int k = e % MARGIN, share = e / MARGIN;
    if (k > pending) continue;
    if (k < pending && share == 0) margin_tops[k] = as[address(&a, 0, a.cols + k)];
    margin_dots[share][k] = sum_of_chunks(dots, &d, k < pending ? a.cols + k : 0, share, SHARES);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // What column j's top and dot would be, had the pending updates been made.
  for (int first = lane; has_column && first < pending; first += BATCH * FAR) {
    Scalar ws[BATCH];
#pragma unroll
    for (int b = 0; b < BATCH; b++) {
      const int k = first + b * FAR;
      ws[b] = k < pending ? as[address(&a, a.rows + k, j)] : from_real(0);
    }
#pragma unroll
    for (int b = 0; b < BATCH; b++) {
      const int k = min(first + b * FAR, pending - 1);
      top -= times(margin_tops[k], ws[b]);
      tail_dot -= times(sum_of_shares(margin_dots[0] + k), ws[b]);
    }
  }
  top_sums[id] = top;
  dot_sums[id] = tail_dot;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane > 0) return;
  for (int other = 1; other < FAR; other++) {
    top += top_sums[id + other * NEAR];
    tail_dot += dot_sums[id + other * NEAR];
  }

  const Reflector h = step_reflector(alpha, real_part(sum_of_shares(margin_dots[0] + pending)));
  if (has_column) {
    const Scalar w = update_of_column(&h, top, tail_dot);
    as[address(&a, a.rows + pending, j)] = w;
    as[address(&a, 0, j)] = top - w;
  }
  if (has_row) {
    const Scalar v = times(below, h.scale);
    as[address(&a, j, 0)] = v;
    as[address(&a, j, a.cols + pending)] = v;
  }
  if (j == 0) {
    betas[beta.offset] = h.beta;
    taus[tau.offset] = h.tau;
  }
}

// Ends a panel of one column, whose two steps began at the corner of `a`: A = A - V W, and column 0
// gets its reflector.
GROUP_KERNEL void update_after_column(global Scalar* as, View a) {
  const int i = 1 + get_global_id(0), j = get_group_id(1);
  if (i >= a.rows || j == 1) return;
  global Scalar* x = as + address(&a, i, j);
  global const Scalar *v = as + address(&a, i, a.cols), *w = as + address(&a, a.rows, j);
  *x = j == 0 ? v[0] : *x - times(v[0], w[0]) - times(v[a.col_stride], w[1]);
}
