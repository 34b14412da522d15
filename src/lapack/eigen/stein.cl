// Gives real vectors the signs of LAPACK's stein: the element of the largest magnitude is positive.
// A work-group has one column.
GROUP_KERNEL void make_largest_positive(global Real* zs, View z) {
  local Real tree[GROUP];
  const int j = get_group_id(0);
  Real above = 0, below = 0;
  for (int i = get_local_id(0); i < z.rows; i += GROUP) {
    above = fmax(above, zs[address(&z, i, j)]);
    below = fmax(below, -zs[address(&z, i, j)]);
  }
  above = group_max(tree, above);
  if (above >= group_max(tree, below)) return;
  for (int i = get_local_id(0); i < z.rows; i += GROUP) zs[address(&z, i, j)] *= -1;
}
