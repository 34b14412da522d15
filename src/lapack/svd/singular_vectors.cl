// Small steps on singular vectors. A group takes one column.

// Negates the columns of q for which r has a negative diagonal element.
GROUP_KERNEL void match_signs(global const Scalar* rs, View r, global Scalar* qs, View q) {
  const int j = get_group_id(0);
  if (real_part(rs[address(&r, j, j)]) >= 0) return;
  for (int i = get_local_id(0); i < q.rows; i += GROUP) qs[address(&q, i, j)] *= -1;
}

GROUP_KERNEL void divide_rows(global Scalar* as, View a, global const Real* ss, View s) {
  const int j = get_group_id(0);
  for (int i = get_local_id(0); i < a.rows; i += GROUP) {
    as[address(&a, i, j)] /= ss[address(&s, i, 0)];
  }
}
