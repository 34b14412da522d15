// a = inverse(diag(s)) a. A group takes one column.
GROUP_KERNEL void divide_rows(global Scalar* as, View a, global const Real* ss, View s) {
  const int j = get_group_id(0);
  for (int i = get_local_id(0); i < a.rows; i += GROUP) {
    as[address(&a, i, j)] /= ss[address(&s, i, 0)];
  }
}
