// Row i of `to` is row origins[i] of `from`. The work-items of a group lie along the rows or along
// the columns, whichever is the order of `to` in memory.
GROUP_KERNEL void gather_rows(global const Scalar* froms, View from, global const int* origins,
                              View origin, global Scalar* tos, View to, int lies_by_rows) {
  const int length = lies_by_rows ? to.cols : to.rows, groups = (length + GROUP - 1) / GROUP;
  const int line = get_group_id(0) / groups;
  const int along = get_group_id(0) % groups * GROUP + get_local_id(0);
  if (along >= length) return;
  const int i = lies_by_rows ? line : along, j = lies_by_rows ? along : line;
  tos[address(&to, i, j)] = element(froms, &from, origins[address(&origin, i, 0)], j);
}
