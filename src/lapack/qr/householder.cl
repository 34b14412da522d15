// Householder QR of a panel, and the triangular factor of a block of reflectors.

// A work-item loads BATCH rows before it uses any, to wait for memory only once.
#define FOR_BATCH(k, i, first) \
  _Pragma("unroll") for (int k = 0, i = first; k < BATCH; k++, i += GROUP)

// Applies I - tau v v^H to c. Both have `length` rows, and one more before them, where v is 1.
void reflect(global const Scalar* v, Scalar tau, global Scalar* c, int length, local Scalar* tree) {
  const int id = get_local_id(0);
  const Scalar top = id == 0 ? c[-1] : from_real(0);
  Scalar sum = top, vs[BATCH], cs[BATCH];
  for (int first = id; first < length; first += BATCH * GROUP) {
    FOR_BATCH(k, i, first) vs[k] = i < length ? v[i] : from_real(0);
    FOR_BATCH(k, i, first) cs[k] = i < length ? c[i] : from_real(0);
    FOR_BATCH(k, i, first) sum += times(conjugate(vs[k]), cs[k]);
  }
  const Scalar w = times(tau, group_sum(tree, sum));
  if (id == 0) c[-1] = top - w;
  for (int first = id; first < length; first += BATCH * GROUP) {
    FOR_BATCH(k, i, first) vs[k] = i < length ? v[i] : from_real(0);
    FOR_BATCH(k, i, first) cs[k] = i < length ? c[i] : from_real(0);
    FOR_BATCH(k, i, first) if (i < length) c[i] = cs[k] - times(vs[k], w);
  }
}

// The sum of squares of factor * x, without its first element.
Real tail_squares(global const Scalar* x, int length, Real factor, local Scalar* tree) {
  Real sum = 0;
  Scalar xs[BATCH];
  for (int first = get_local_id(0); first < length; first += BATCH * GROUP) {
    FOR_BATCH(k, i, first) xs[k] = 0 < i && i < length ? x[i] * factor : from_real(0);
    FOR_BATCH(k, i, first) sum += dot(xs[k], xs[k]);
  }
  return real_part(group_sum(tree, from_real(sum)));
}

// LAPACK's larfg: turns x into its length and a reflector's vector, and returns tau.
Scalar make_reflector(global Scalar* x, int length, local Scalar* tree, local Scalar* head) {
  const int id = get_local_id(0);
  if (id == 0) *head = x[0];
  Real factor = 1, squares = tail_squares(x, length, 1, tree);
  if (squares < LEAST_SQUARES_SUM || isinf(squares)) {
    factor = squares < 1 ? RESCUE : 1 / RESCUE;
    squares = tail_squares(x, length, factor, tree);
  }
  Real norm = sqrt(squares);
  if (factor > 1 && abs1(*head) > 1) {
    norm /= factor;
    factor = 1;
  }
  const Reflector h = reflector(*head * factor, norm);
  Scalar xs[BATCH];
  for (int first = id; first < length; first += BATCH * GROUP) {
    FOR_BATCH(k, i, first) xs[k] = i < length ? x[i] * factor : from_real(0);
    FOR_BATCH(k, i, first) if (i < length) x[i] = times(xs[k], h.scale);
  }
  if (id == 0) x[0] = from_real(h.beta / factor);
  return h.tau;
}

// Steps `begin` to `end` of LAPACK's geqr2 on a column-major panel, whose columns from `begin` on
// still lack the reflectors from `pending` on. The first group makes these steps' reflectors. Each
// other group brings one later column up to date.
GROUP_KERNEL
void qr_steps(global Scalar* as, View a, global Scalar* taus, View tau, int pending, int begin,
              int end) {
  local Scalar tree[GROUP], head;
  const int group = get_group_id(0), rows = a.rows;
  for (int j = group == 0 ? begin : end - 1 + group; j < end + group; j++) {
    for (int k = pending; k < (group == 0 ? j : begin); k++) {
      reflect(as + address(&a, k + 1, k), conjugate(taus[address(&tau, k, 0)]),
              as + address(&a, k + 1, j), rows - k - 1, tree);
      barrier(CLK_GLOBAL_MEM_FENCE);
    }
    if (group > 0) return;
    const Scalar made = make_reflector(as + address(&a, j, j), rows - j, tree, &head);
    if (get_local_id(0) == 0) taus[address(&tau, j, 0)] = made;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}

// V^H V is found from a high and a low part of V. No column is longer than sqrt(2), and so the
// products of the high parts sum exactly.
#define HIGH_UNIT (DOUBLE ? 0x1p-25f : 0x1p-11f)

// Writes them side by side.
GROUP_KERNEL void split_parts(global const Scalar* vs, View v, global Scalar* ps, View parts) {
  const int i = get_global_id(0), j = get_group_id(1);
  if (i >= v.rows) return;
  const Scalar x = vs[address(&v, i, j)];
  const Scalar high = rint(x * (Real)(1 / HIGH_UNIT)) * (Real)HIGH_UNIT;
  ps[address(&parts, i, j)] = high;
  ps[address(&parts, i, v.cols + j)] = x - high;
}

// Adds up the four quarters of the parts' products, the largest last.
GROUP_KERNEL
void join_parts(global const Scalar* ps, View products, global Scalar* grams, View gram) {
  const int i = get_global_id(0), j = get_group_id(1), width = gram.cols;
  if (i >= width) return;
  global const Scalar* high = ps + address(&products, i, j);
  global const Scalar* low = ps + address(&products, i, width + j);
  grams[address(&gram, i, j)] = high[0] + (high[width] + low[0] + low[width]);
}

// LAPACK's larft: the upper triangle t for which the reflectors' product is I - V t V^H, from
// gram = V^H V. The rows of t are independent, at most WIDEST, and a group has one.
GROUP_KERNEL
void triangular_factor(global const Scalar* grams, View gram, global const Scalar* taus, View tau,
                       global Scalar* ts, View t) {
  local Scalar row[WIDEST];
  const int i = get_group_id(0), width = t.cols;
  for (int start = 0; start < width; start += GROUP) {
    const int j = start + get_local_id(0), own = j < width ? j : -1;
    const Scalar own_tau = element(taus, &tau, max(own, 0), 0);
    Scalar sum = from_real(j == i), products[BATCH];
    for (int first = i; first < min(start + GROUP, width); first += BATCH) {
#pragma unroll
      for (int b = 0; b < BATCH; b++) {
        products[b] = first + b < own ? grams[address(&gram, j, first + b)] : from_real(0);
      }
#pragma unroll
      for (int b = 0; b < BATCH; b++) {
        if (first + b == own) row[j] = times(sum, own_tau);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (first + b < own) sum -= times(row[first + b], conjugate(products[b]));
      }
    }
    if (j < width) ts[address(&t, i, j)] = j < i ? from_real(0) : times(sum, own_tau);
  }
}
