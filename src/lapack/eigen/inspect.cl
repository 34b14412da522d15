// One work-group for each row of a Hermitian matrix, of which `a` is the lower triangle. It finds
// the magnitudes of the row's largest element, of its diagonal one, and of the largest that lies
// outside the three middle diagonals. A NaN wins.
GROUP_KERNEL void measure_rows(global const Scalar* as, View a, global Real* sizes, View size) {
  local Real tree[GROUP];
  const int i = get_group_id(0);
  Real most = 0, outside = 0;
  for (int j = get_local_id(0); j < a.cols; j += GROUP) {
    const Real x = magnitude(element(as, &a, max(i, j), min(i, j)));
    most = larger(most, x);
    if (abs(i - j) > 1) outside = larger(outside, x);
  }
  most = group_max(tree, most);
  outside = group_max(tree, outside);
  if (get_local_id(0) != 0) return;
  sizes[address(&size, i, 0)] = most;
  sizes[address(&size, i, 1)] = magnitude(element(as, &a, i, i));
  sizes[address(&size, i, 2)] = outside;
}
