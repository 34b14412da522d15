// The steps that make R's dqrdc2 of an unpivoted QR. They are for real types.

// Decides whether column j of the triangle r depends on the ranks[j] columns that were accepted
// before it. If not, it reflects the column's remainder into one row, in all later columns. Every
// work-group decides for itself, and then has one of those. The columns of r have norm 1 or 0.
GROUP_KERNEL void sift_column(global Real* rs, View r, global int* ranks, View rank, int j,
                              Real tolerance) {
  local Real tree[GROUP];
  const int id = get_local_id(0), top = ranks[rank.offset + j], end = min(j + 1, (int)r.rows);
  const int later = j + get_group_id(0);
  global const Real* const x = rs + address(&r, 0, j);
  global Real* const y = rs + address(&r, 0, later);

  Real squares = 0, product = 0;
  for (int i = top + id; i < end; i += GROUP) {
    squares += x[i] * x[i];
    product += x[i] * y[i];
  }
  const Real x_top = top < end ? x[top] : 0, y_top = top < end ? y[top] : 0;
  const Real norm = sqrt(group_sum(tree, squares));
  product = group_sum(tree, product);
  barrier(CLK_GLOBAL_MEM_FENCE);

  const bool is_accepted = norm >= tolerance || top >= r.rows;
  if (later == j && id == 0) ranks[rank.offset + j + 1] = top + is_accepted;
  if (later == j || !is_accepted || norm == 0) return;

  // The reflector's vector is x + shift e(top).
  const Real shift = copysign(norm, x_top);
  const Real factor = (product + shift * y_top) / (shift * (shift + x_top));
  for (int i = top + id; i < end; i += GROUP) y[i] -= factor * (i == top ? x_top + shift : x[i]);
}

// LINPACK's vectors are LAPACK's times tau.
GROUP_KERNEL void scale_reflectors(global Real* as, View a, global const Real* taus, View tau) {
  const int groups = (a.rows + GROUP - 1) / GROUP, j = get_group_id(0) / groups;
  const int i = get_group_id(0) % groups * GROUP + get_local_id(0);
  if (j < i && i < a.rows) as[address(&a, i, j)] *= taus[address(&tau, j, 0)];
}
