// Bisection, which finds the small values of a graded matrix to their own precision. It starts from
// what lapack/eigen/stedc.cl has left.

// How many of a block's eigenvalues are at most x. This is exact for a matrix whose elements differ
// from the block's in their own last digits, however small they are.
int count_up_to(const Work* w, const Merge* block, Real x) {
  int count = 0;
  Real pivot = 1;
#pragma unroll 4
  for (int i = block->begin; i < block->end; i++) {
    pivot = (w->diagonal[i] - x) - w->coupling[i] * (w->coupling[i] / pivot);
    if (fabs(pivot) < SMALLEST) pivot = -SMALLEST;
    count += pivot < 0;
  }
  return count;
}

// How many equal parts a range is cut into. A power of two keeps their ends exact.
#define SECTIONS (GROUP < 2 ? 2 : GROUP < 32 ? GROUP : 32)

// A merged value is right to a few roundings of its block's norm, which is about 1. One work-group
// for each narrows that down to the value's own precision or to `resolution`, by many bisections at
// once.
GROUP_KERNEL void refine_values(WORK, Real resolution) {
  local Real tree[GROUP];
  const Work w = OPEN_WORK;
  const int id = get_local_id(0), place = get_group_id(0);
  const Merge block = merge_around(w.merges, w.n, place);
  if (block.middle == block.end) return;
  Real width = 256 * EPSILON, low = w.piece_value[place] - width / 2;
  while (width > fmax(EPSILON * fabs(low), resolution)) {
    width /= SECTIONS;
    const bool is_below =
        id + 1 < SECTIONS && count_up_to(&w, &block, low + (id + 1) * width) <= place - block.begin;
    low += width * group_sum(tree, is_below ? 1 : 0);
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (id == 0) w.piece_value[place] = low + width / 2;
}
