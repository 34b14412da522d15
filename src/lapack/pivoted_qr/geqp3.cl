// Householder QR that brings the longest column to the front, in two launches a column. It follows
// lapack/qr/householder.cl. The norms are kept as LAPACK keeps them, so that ties fall alike.

// The columns of `norms`: the norm of what remains of each column, and that when it was last summed.
#define NORM(j) ns[address(&norms, j, 0)]
#define SUMMED(j) ns[address(&norms, j, 1)]

// The square root of the unit roundoff. Below it, a shortened norm has lost half its digits.
#if DOUBLE
#define LEAST_REMAINDER 0x1.6a09e667f3bcdp-27
#else
#define LEAST_REMAINDER 0x1p-12f
#endif

// The norm of the `length` elements that follow x[0]. A sum that is not needed has no terms, since
// PoCL compiles a barrier under a condition wrongly here.
Real norm_below(global const Scalar* x, int length, local Scalar* tree) {
  const Real squares = tail_squares(x, length + 1, 1, tree);
  const bool is_in_range = squares >= LEAST_SQUARES_SUM && !isinf(squares);
  const Real factor = squares < 1 ? RESCUE : 1 / RESCUE;
  const Real rescued = tail_squares(x, is_in_range ? 0 : length + 1, factor, tree);
  return is_in_range ? sqrt(squares) : sqrt(rescued) / factor;
}

// Of rows k and on. A work-group has one column, from column k on.
GROUP_KERNEL void measure_columns(global const Scalar* as, View a, global Real* ns, View norms,
                                  int k) {
  local Scalar tree[GROUP];
  const int j = k + get_group_id(0);
  const Real norm = norm_below(as + address(&a, k - 1, j), a.rows - k, tree);
  if (get_local_id(0) == 0) NORM(j) = SUMMED(j) = norm;
}

// One work-group exchanges column k with the first of the longest, and makes its reflector.
GROUP_KERNEL void take_longest(global Scalar* as, View a, global Real* ns, View norms,
                               global Scalar* taus, View tau, global int* partners, View partner,
                               int k) {
  local Scalar tree[GROUP], head;
  local Real sizes[GROUP];
  local int first;
  const int id = get_local_id(0), last = a.cols - 1;
  Real own = -1;
  int own_column = k;
  for (int j = k + id; j <= last; j += GROUP) {
    if (NORM(j) > own) {
      own = NORM(j);
      own_column = j;
    }
  }
  if (id == 0) first = last;
  if (own == group_max(sizes, own)) atomic_min(&first, own_column);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  const int longest = first;
  global Scalar *const front = as + address(&a, 0, k), *const other = as + address(&a, 0, longest);
  Scalar xs[BATCH], ys[BATCH];
  for (int top = id; top < a.rows; top += BATCH * GROUP) {
    FOR_BATCH(b, i, top) xs[b] = i < a.rows ? front[i] : from_real(0);
    FOR_BATCH(b, i, top) ys[b] = i < a.rows ? other[i] : from_real(0);
    FOR_BATCH(b, i, top) if (i < a.rows) front[i] = ys[b], other[i] = xs[b];
  }
  barrier(CLK_GLOBAL_MEM_FENCE);

  const Scalar made = make_reflector(front + k, a.rows - k, tree, &head);
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (id != 0) return;
  taus[address(&tau, k, 0)] = made;
  partners[address(&partner, k, 0)] = longest;
  NORM(longest) = NORM(k);
  SUMMED(longest) = SUMMED(k);
}

// A work-group applies reflector k to one later column, and takes row k out of that column's norm.
GROUP_KERNEL void reflect_column(global Scalar* as, View a, global Real* ns, View norms,
                                 global const Scalar* taus, View tau, int k) {
  local Scalar tree[GROUP];
  const int j = k + 1 + get_group_id(0), length = a.rows - k - 1;
  global Scalar* const column = as + address(&a, k, j);
  const Real norm = NORM(j), summed = SUMMED(j);
  reflect(as + address(&a, k + 1, k), conjugate(taus[address(&tau, k, 0)]), column + 1, length, tree);
  barrier(CLK_GLOBAL_MEM_FENCE);

  const Real share = magnitude(*column) / norm, remainder = fmax(1 - share * share, 0);
  const bool is_stale = norm != 0 && remainder * (norm / summed) * (norm / summed) <= LEAST_REMAINDER;
  const Real fresh = norm_below(column, is_stale ? length : 0, tree);
  if (get_local_id(0) != 0) return;
  NORM(j) = is_stale ? fresh : norm * sqrt(remainder);
  if (is_stale) SUMMED(j) = fresh;
}
