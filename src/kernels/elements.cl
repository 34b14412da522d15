// Device matrices, element by element. A group takes a square, which suits a transposed input too.
#define SQUARE 32

// Element (i, j) of the matrix that the view stands for, stored or not.
Scalar entry(global const Scalar* data, const View* v, long i, long j) {
  if (holds(v, i, j)) return element(data, v, i, j);
  if (v->structure < SYMMETRIC) return from_real(0);
  const Scalar x = element(data, v, j - v->diagonal, i + v->diagonal);
  return v->structure == HERMITIAN ? conjugate(x) : x;
}

// Where element e of this group's square lies, and whether the view stores it.
bool locate(const View* v, uint e, int* i, int* j) {
  const uint squares_down = ((uint)v->rows + SQUARE - 1) / SQUARE, square = get_group_id(0);
  *i = square % squares_down * SQUARE + e % SQUARE;
  *j = square / squares_down * SQUARE + e / SQUARE;
  return *i < v->rows && *j < v->cols && stores(v, *i, *j);
}

GROUP_KERNEL void add(Scalar alpha, global const Scalar* froms, View from, int layers, Scalar beta,
                      global Scalar* tos, View to) {
  for (int e = get_local_id(0), i, j; e < SQUARE * SQUARE; e += GROUP) {
    if (!locate(&to, e, &i, &j)) continue;
    Scalar x = is_zero(alpha) ? from_real(0) : entry(froms, &from, i, j);
#pragma unroll 8
    for (int layer = 1; layer < layers; layer++) {
      x += froms[layer * from.rows * from.cols + address(&from, i, j)];
    }
    global Scalar* const target = tos + address(&to, i, j);
    *target = is_zero(beta) ? scaled(alpha, x) : scaled(alpha, x) + scaled(beta, *target);
  }
}

GROUP_KERNEL void fill(Scalar off_diagonal, Scalar diagonal, global Scalar* as, View a) {
  for (int e = get_local_id(0), i, j; e < SQUARE * SQUARE; e += GROUP) {
    if (locate(&a, e, &i, &j)) as[address(&a, i, j)] = j - i == a.diagonal ? diagonal : off_diagonal;
  }
}

// For each column, one group finds the sum of the magnitudes or the largest of them.
GROUP_KERNEL void measure_columns(global const Scalar* as, View a, int adds, global Real* sizes,
                                  View size) {
  local Scalar sums[GROUP];
  local Real maxima[GROUP];
  const int j = get_group_id(0);
  Real sum = 0, most = 0;
  for (int i = get_local_id(0); i < a.rows; i += GROUP) {
    const Real x = magnitude(entry(as, &a, i, j));
    sum += x;
    most = larger(most, x);
  }
  sum = real_part(group_sum(sums, from_real(sum)));
  most = group_max(maxima, most);
  if (get_local_id(0) == 0) sizes[address(&size, j, 0)] = adds ? sum : most;
}
