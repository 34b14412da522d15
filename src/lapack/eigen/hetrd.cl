// Householder's reduction of a Hermitian matrix to tridiagonal form, in two launches a column.
//
// Within a panel the matrix is a - pairs swapped^H, where each reflector has added the columns
// (v, w) to `pairs` and (w, v) to `swapped`. Column j is up to date. With r = j + 1, let x be its
// part below row r: then v = e(r) + scale x. The first kernel multiplies by x and not by v, so it
// need not wait for the norm of x, and the second has all the sums that it needs.

// All else is in the columns of one matrix, since each argument slows a launch down.
enum { DIAGONAL, SUBDIAGONAL, TAU, DOTS, FORMS, PAIRS };
enum { SWAPPED = PAIRS + 2 * WIDTH, SHARES = SWAPPED + 2 * WIDTH };
#define A(j) (as + a.offset + (j) * a.col_stride)
#define WORK(j) (ws + work.offset + (j) * work.col_stride)

// A work-group takes a square of TILE x TILE, with ACROSS items side by side in each column.
#define ACROSS (GROUP < 16 ? GROUP : 16)
#define ALONG (GROUP / ACROSS)
#define ROWS_EACH (TILE / ACROSS)

// share[i] = the sum of the first `count` of sums[][i]
void write_share(local Scalar (*sums)[TILE + 1], int count, global Scalar* share, int rows) {
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < min(rows, TILE); i += GROUP) {
    Scalar sum = 0;
    for (int k = 0; k < count; k++) sum += sums[k][i];
    share[i] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The first groups find the DOTS, [pairs x]^H x. Each of the others reads one tile of a's lower
// triangle. It gives SHARES of a x to the tile's rows and columns, and one of the FORMS x^H a x.
GROUP_KERNEL void multiply_trailing(global const Scalar* as, View a, global Scalar* ws, View work,
                                    int j) {
  local Scalar sums[ACROSS][TILE + 1], tree[GROUP];
  const int id = get_local_id(0), group = get_group_id(0);
  const int n = a.rows, r = j + 1, done = 2 * (j % WIDTH);
  global const Scalar* const x = A(j);

  if (group <= done) {
    global const Scalar* const y = group < done ? WORK(PAIRS + group) : x;
    Scalar dot = 0;
#pragma unroll 4
    for (int i = r + 1 + id; i < n; i += GROUP) dot += times(conjugate(y[i]), x[i]);
    dot = group_sum(tree, dot);
    if (id == 0) WORK(DOTS)[group] = dot;
    return;
  }

  // Every other column goes backwards, and so starts with what is still in the cache.
  const int number = j % 2 == 0 ? group - done - 1 : get_num_groups(0) - 1 - group;
  int from_end = sqrt(2.0f * number);
  if (from_end * (from_end + 1) / 2 > number) from_end--;
  const int tile_col = (n - 1) / TILE - from_end;
  const int tile_row = (n - 1) / TILE - (number - from_end * (from_end + 1) / 2);
  const int left = tile_col * TILE, top = tile_row * TILE;
  const int across = id % ACROSS, along = id / ACROSS;

  Scalar xs[ROWS_EACH], row_sums[ROWS_EACH];
#pragma unroll
  for (int k = 0; k < ROWS_EACH; k++) {
    const int i = top + across + k * ACROSS;
    xs[k] = r < i && i < n ? x[i] : 0;
    row_sums[k] = 0;
  }
#pragma unroll 1  // more would cost registers, and so groups in flight
  for (int col = left + along; col < min(left + TILE, n); col += ALONG) {
    const int first_row = col < r ? n : col;
    const Scalar factor = r < col ? x[col] : 0;
    Scalar elements[ROWS_EACH], col_sum = 0;
#pragma unroll
    for (int k = 0; k < ROWS_EACH; k++) {
      const int i = top + across + k * ACROSS;
      elements[k] = first_row <= i && i < n ? A(col)[i] : 0;
    }
#pragma unroll
    for (int k = 0; k < ROWS_EACH; k++) {
      // The diagonal goes half to its row and half to its column.
      const bool on_diagonal = top + across + k * ACROSS == col;
      const Scalar y = on_diagonal ? from_real(real_part(elements[k]) / 2) : elements[k];
      row_sums[k] += times(y, factor);
      col_sum += times(conjugate(y), xs[k]);
    }
    sums[across][col - left] = col_sum;
  }
  write_share(sums, ACROSS, WORK(SHARES + tile_row + 1) + left, n - left);

  Scalar form = 0;
#pragma unroll
  for (int k = 0; k < ROWS_EACH; k++) {
    sums[along][across + k * ACROSS] = row_sums[k];
    form += 2 * times(conjugate(xs[k]), row_sums[k]);
  }
  write_share(sums, ALONG, WORK(SHARES + tile_col) + top, n - top);
  form = group_sum(tree, form);
  if (id == 0) WORK(FORMS)[number] = form;
}

// The sum of x[k * stride] for k = first, first + step, ... below `end`, four loads at a time.
Scalar sum_every(int step, int first, int end, global const Scalar* x, long stride) {
  Scalar sum = 0;
  for (; first < end; first += 4 * step) {
    Scalar terms[4];
#pragma unroll
    for (int k = 0; k < 4; k++) {
      terms[k] = first + k * step < end ? x[(first + k * step) * stride] : 0;
    }
    sum += (terms[0] + terms[1]) + (terms[2] + terms[3]);
  }
  return sum;
}

// The matrix is scaled to far above 1, so it does no harm to drop what is less than this. The
// square of what is kept, times epsilon, does not underflow.
#if DOUBLE
#define NEGLIGIBLE 0x1p-480
#else
#define NEGLIGIBLE 0x1p-48f
#endif

// A work-group has LANES rows, of which the first is always row r, and sums each in SLICES parts.
#define SLICES (256 / LANES)

// Makes the reflector of column j and its pair, and brings column r up to date.
GROUP_KERNEL void finish_column(global Scalar* as, View a, global Scalar* ws, View work, int j) {
  local Scalar next_parts[SLICES][LANES], product_parts[SLICES][LANES], tree[GROUP];
  const int id = get_local_id(0), n = a.rows, r = j + 1, done = 2 * (j % WIDTH);
  const int start = r + get_group_id(0) * (LANES - 1), tiles = (n - 1) / TILE - r / TILE + 1;
  global const Scalar* const dots = WORK(DOTS);
  const Scalar alpha = A(j)[r], square = dots[done];

  // Column r, the product with x and the form, all of the matrix as it stands now.
  for (int item = id; item < SLICES * LANES; item += GROUP) {
    const int lane = item % LANES, slice = item / LANES, i = lane == 0 ? r : start + lane;
    if (i >= n) continue;
    Scalar next = slice == 0 ? A(r)[i] : 0, product = 0;
#pragma unroll
    for (int step = 0; step < 2 * WIDTH; step += SLICES) {
      const int k = step + slice;
      const Scalar y = k < done ? WORK(PAIRS + k)[i] : 0;
      next -= times(y, conjugate(k < done ? WORK(SWAPPED + k)[r] : 0));
      product -= times(y, k < done ? dots[k ^ 1] : 0);
    }
    product += sum_every(SLICES, slice, tiles + 1, WORK(SHARES + r / TILE) + i, work.col_stride);
    next_parts[slice][lane] = next;
    product_parts[slice][lane] = product;
  }
  Scalar form = sum_every(GROUP, id, tiles * (tiles + 1) / 2, WORK(FORMS), 1);
  for (int k = id; k < done; k += GROUP) form -= times(conjugate(dots[k]), dots[k ^ 1]);
  form = group_sum(tree, form);

  for (int lane = id; lane < min(LANES, n - start); lane += GROUP) {
    const int i = start + lane;
    const Scalar x = lane > 0 ? A(j)[i] : 0;
    Scalar next = 0, product = 0, product_r = 0;
    Real diagonal = 0;
    for (int slice = 0; slice < SLICES; slice++) {
      next += next_parts[slice][lane];
      product += product_parts[slice][lane];
      diagonal += real_part(next_parts[slice][0]);
      product_r += product_parts[slice][0];
    }
    const Real norm = sqrt(real_part(square));
    const Reflector h = reflector(abs1(alpha) > NEGLIGIBLE ? alpha : from_real(real_part(alpha)),
                                  norm > NEGLIGIBLE ? norm : 0);

    // w = tau a v - |tau|^2 (v^H a v) v / 2
    product_r = times(h.scale, product_r);
    const Real form_of_v = diagonal + 2 * real_part(product_r) +
                           real_part(times(conjugate(h.scale), h.scale)) * real_part(form);
    const Real along_v = real_part(times(conjugate(h.tau), h.tau)) * form_of_v / 2;
    const Scalar w_r = times(h.tau, from_real(diagonal) + product_r) - from_real(along_v);
    if (lane > 0) {
      const Scalar v = times(h.scale, x);
      const Scalar w = times(h.tau, next + times(h.scale, product)) - along_v * v;
      A(j)[i] = WORK(PAIRS + done)[i] = WORK(SWAPPED + done + 1)[i] = v;
      WORK(PAIRS + done + 1)[i] = WORK(SWAPPED + done)[i] = w;
      A(r)[i] = next - times(v, conjugate(w_r)) - w;
    } else if (start == r) {
      WORK(DIAGONAL)[r] = from_real(diagonal - 2 * real_part(w_r));
      WORK(SUBDIAGONAL)[j] = from_real(h.beta);
      WORK(TAU)[j] = h.tau;
    }
  }
}
