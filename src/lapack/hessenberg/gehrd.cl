// One column of the reduction to Hessenberg form, in four launches. It follows
// lapack/qr/householder.cl.
//
// `a` has the rows that the panel's reflectors reach, and the columns from the panel's first, so
// the reflector of column k starts in row k. The reflectors so far are I - W V^H, and Y is A W.
// `work` has WIDTH columns each for V, W and Y, one for inner products, one for tau, and then the
// slices of a product that are yet to be added up.
#define WORK(i, j) works[work.offset + (i) + (j) * work.col_stride]
#define V(i, k) WORK(i, k)
#define W(i, k) WORK(i, WIDTH + (k))
#define Y(i, k) WORK(i, 2 * WIDTH + (k))
#define DOT(k) WORK(k, 3 * WIDTH)
#define TAU(k) WORK(k, 3 * WIDTH + 1)
#define SLICE(i, s) WORK(i, 3 * WIDTH + 2 + (s))

Scalar inner_product(global const Scalar* x, global const Scalar* y, int length,
                     local Scalar* tree) {
  Scalar sum = from_real(0);
#pragma unroll 4
  for (int i = get_local_id(0); i < length; i += GROUP) sum += times(conjugate(x[i]), y[i]);
  return group_sum(tree, sum);
}

// DOT = F^H x, with a group to each column of F.
GROUP_KERNEL void project(global const Scalar* fs, View f, global const Scalar* xs, View x,
                          global Scalar* works, View work) {
  local Scalar tree[GROUP];
  const int k = get_group_id(0);
  const Scalar sum = inner_product(fs + address(&f, 0, k), xs + x.offset, x.rows, tree);
  if (get_local_id(0) == 0) DOT(k) = sum;
}

// One group subtracts V DOT from column k, and makes its reflector.
GROUP_KERNEL void reflect_next(global Scalar* as, View a, global Scalar* works, View work, int k) {
  local Scalar tree[GROUP], head;
  global Scalar* const column = as + address(&a, 0, k);
  for (int i = get_local_id(0); i < a.rows; i += GROUP) {
    Scalar sum = from_real(0);
#pragma unroll 8
    for (int l = 0; l < k; l++) sum += times(V(i, l), DOT(l));
    column[i] -= sum;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  const Scalar tau = make_reflector(column + k, a.rows - k, tree, &head);
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int i = get_local_id(0); i < a.rows; i += GROUP) {
    V(i, k) = i > k ? column[i] : from_real(i == k);
  }
  if (get_local_id(0) == 0) TAU(k) = tau;
}

// A v for reflector k, where a group has some rows of one slice of the columns. The first groups
// find V^H v as well.
GROUP_KERNEL void multiply_rest(global const Scalar* as, View a, global Scalar* works, View work,
                                int k, int slices) {
  local Scalar tree[GROUP];
  const int group = get_group_id(0), slice = group % slices, n = a.rows;
  const int i = group / slices * GROUP + get_local_id(0), share = (n - k + slices - 1) / slices;
  if (i < n) {
    global const Scalar* const row = as + address(&a, i, 1);
    const int first = k + slice * share, end = min(first + share, n);
    Scalar sum = from_real(0);
#pragma unroll 8
    for (int j = first; j < end; j++) sum += times(row[j * a.col_stride], V(j, k));
    SLICE(i, slice) = sum;
  }
  const Scalar dot = inner_product(&V(0, min(group, k)), &V(0, k), group < k ? n : 0, tree);
  if (get_local_id(0) == 0 && group < k) DOT(group) = dot;
}

// Column k of W and of Y. If the panel goes on, its next column is multiplied from the right.
GROUP_KERNEL void extend_panel(global Scalar* as, View a, global Scalar* works, View work, int k,
                               int slices, int goes_on) {
  const int i = get_global_id(0);
  if (i >= a.rows) return;
  Scalar w = V(i, k), y = from_real(0), change = from_real(0);
#pragma unroll 8
  for (int s = 0; s < slices; s++) y += SLICE(i, s);
#pragma unroll 8
  for (int l = 0; l < k; l++) {
    w -= times(W(i, l), DOT(l));
    y -= times(Y(i, l), DOT(l));
    change += times(Y(i, l), conjugate(V(k, l)));
  }
  W(i, k) = times(TAU(k), w);
  Y(i, k) = y = times(TAU(k), y);
  if (goes_on) as[address(&a, i, k + 1)] -= change + y;
}
