// One work-group for each row of a Hermitian matrix, of which `a` is the lower triangle. It finds
// the largest magnitude on the diagonal, next to it, and further out. A NaN wins.
GROUP_KERNEL void measure_rows(global const Scalar* as, View a, global Real* sizes, View size) {
  local Real tree[GROUP];
  const int i = get_group_id(0);
  Real beside = 0, outside = 0;
  for (int j = get_local_id(0); j < a.cols; j += GROUP) {
    const Real x = magnitude(element(as, &a, max(i, j), min(i, j)));
    if (abs(i - j) == 1) beside = larger(beside, x);
    if (abs(i - j) > 1) outside = larger(outside, x);
  }
  beside = group_max(tree, beside);
  outside = group_max(tree, outside);
  if (get_local_id(0) != 0) return;
  sizes[address(&size, i, 0)] = magnitude(element(as, &a, i, i));
  sizes[address(&size, i, 1)] = beside;
  sizes[address(&size, i, 2)] = outside;
}
