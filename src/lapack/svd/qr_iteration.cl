// Demmel and Kahan's QR iteration, for the leaves of divide and conquer. The signs of the vectors
// follow from each rotation, shift and test for convergence, so all those are as in LAPACK's bdsqr.
//
// A bidiagonal matrix is one array, in which the two diagonals alternate. Read backwards, it is the
// reversed transpose, so a sweep goes either way.
#pragma OPENCL FP_CONTRACT OFF  // so that exact inputs meet the same ties as in LAPACK

#if DOUBLE
#define ROUNDOFF (DBL_EPSILON / 2)
#define TOLERANCE (98.70149282610821 * ROUNDOFF)  // ROUNDOFF^(7/8)
#define TINY DBL_MIN
#else
#define ROUNDOFF (FLT_EPSILON / 2)
#define TOLERANCE (10 * ROUNDOFF)
#define TINY FLT_MIN
#endif

typedef PASTE(REAL, 2) Rotation;  // a cosine and a sine

// Turns (f, g) into (r, 0), with the signs of LAPACK's lartg.
Rotation rotation(Real f, Real g, Real* r) {
  if (g == 0) {
    *r = f;
    return (Rotation)(1, 0);
  }
  // A subnormal length would have too few digits.
  const Real lift = fabs(f) + fabs(g) < TINY / ROUNDOFF ? 1 / ROUNDOFF : 1;
  const Real length = (f < 0 ? -1 : 1) * hypot(f * lift, g * lift);
  *r = length / lift;
  return (Rotation)(f * lift, g * lift) / length;
}

// The matrix, and one row each of its left and right vectors.
enum { LEFT, RIGHT };
typedef struct {
  Real b[2 * LEAF + 1], rows[2][LEAF + 1];
} Leaf;

void rotate_row(Leaf* leaf, int side, int i, int j, Rotation by) {
  const Real x = leaf->rows[side][i], y = leaf->rows[side][j];
  leaf->rows[side][i] = by.x * x + by.y * y;
  leaf->rows[side][j] = by.x * y - by.y * x;
}

// Moves the first `count` elements beside the diagonal to its other side.
void cross_diagonal(Leaf* leaf, int side, int count) {
  for (int i = 0; i < count; i++) {
    Real* d = leaf->b + 2 * i;
    const Rotation by = rotation(d[0], d[1], d);
    d[1] = by.y * d[2];
    d[2] *= by.x;
    rotate_row(leaf, side, i, i + 1, by);
  }
}

// Makes rows i and i + 1 diagonal, with the larger magnitude first, as LAPACK's lasv2 does.
void solve_pair(Leaf* leaf, int i) {
  Real* b = leaf->b + 2 * i;
  const bool is_reversed = fabs(b[2]) > fabs(b[0]);
  const Real f = b[is_reversed ? 2 : 0], g = b[1], h = b[is_reversed ? 0 : 2];
  Rotation left, right;
  if (fabs(f / g) < ROUNDOFF) {
    left = (Rotation)(1, h / g);
    right = (Rotation)(f / g, 1);
    b[0] = g;
    b[2] = f / g * h;
  } else {
    const Real slope = g / f, gap = (fabs(f) - fabs(h)) / fabs(f), sum = 2 - gap;
    const Real outer = hypot(sum, slope), inner = hypot(gap, slope), growth = (outer + inner) / 2;
    const Real steep = gap == 0 ? copysign((Real)1, slope) : slope / (inner + gap);
    const Real tangent = (slope / (outer + sum) + steep) * (1 + growth) / 2;
    right = (Rotation)(1, tangent) / hypot((Real)1, tangent);
    left = (Rotation)(right.x + right.y * slope, h / f * right.y) / growth;
    b[0] = f * growth;
    b[2] = h / growth;
  }
  b[1] = 0;
  rotate_row(leaf, LEFT, i, i + 1, is_reversed ? right.yx : left);
  rotate_row(leaf, RIGHT, i, i + 1, is_reversed ? left.yx : right);
}

// The smaller singular value of (f, g; 0, h), where g is not zero.
Real smaller_value(Real f, Real g, Real h) {
  const Real high = fmax(fabs(f), fabs(h)), low = fmin(fabs(f), fabs(h));
  return low * (2 * high / (hypot(high + low, g) + hypot(high - low, g)));
}

// Estimates the least singular value of the rows `from` to `to`. If an element beside the diagonal
// is within `tolerance` of the estimate so far, it sets that to zero instead, and returns -1.
Real least_value(Real* b, int from, int to, Real tolerance) {
  const int step = from < to ? 1 : -1;
  Real estimate = fabs(b[2 * from]), least = estimate;
  for (int i = from; i != to && estimate > 0; i += step) {
    Real* e = b + 2 * i + step;
    if (fabs(*e) <= tolerance * estimate) {
      *e = 0;
      return -1;
    }
    estimate = fabs(e[step]) * (estimate / (estimate + fabs(*e)));
    least = fmin(least, estimate);
  }
  return least;
}

// It subtracts nothing, so that tiny values keep their digits.
void sweep_without_shift(Leaf* leaf, int from, int to) {
  const int step = from < to ? 1 : -1, first_side = from < to ? RIGHT : LEFT;
  Rotation first = (Rotation)(1, 0), second = first;
  Real* d = leaf->b + 2 * from;
  for (int i = from; i != to; i += step, d += 2 * step) {
    Real r;
    first = rotation(*d * first.x, d[step], &r);
    if (i != from) d[-step] = second.y * r;
    second = rotation(second.x * r, d[2 * step] * first.y, d);
    rotate_row(leaf, first_side, i, i + step, first);
    rotate_row(leaf, 1 - first_side, i, i + step, second);
  }
  d[-step] = *d * first.x * second.y;
  *d = *d * first.x * second.x;
}

void sweep_with_shift(Leaf* leaf, int from, int to, Real shift) {
  const int step = from < to ? 1 : -1, first_side = from < to ? RIGHT : LEFT;
  Real* d = leaf->b + 2 * from;
  Real kept = (fabs(*d) - shift) * (copysign((Real)1, *d) + shift / *d), bulge = d[step];
  for (int i = from; i != to; i += step, d += 2 * step) {
    Real r;
    const Rotation first = rotation(kept, bulge, &r);
    if (i != from) d[-step] = r;
    const Real e = first.x * d[step] - first.y * *d, next = first.x * d[2 * step];
    const Rotation second = rotation(first.x * *d + first.y * d[step], first.y * d[2 * step], d);
    kept = second.x * e + second.y * next;
    d[2 * step] = second.x * next - second.y * e;
    if (i + step != to) {
      bulge = second.y * d[3 * step];
      d[3 * step] *= second.x;
    }
    rotate_row(leaf, first_side, i, i + step, first);
    rotate_row(leaf, 1 - first_side, i, i + step, second);
  }
  d[-step] = kept;
}

void diagonalize(Leaf* leaf, int n) {
  Real* b = leaf->b;
  const Real least_of_all = least_value(b, 0, n - 1, -1) / sqrt((Real)n);
  const Real negligible = fmax(TOLERANCE * least_of_all, 6 * n * n * TINY);
  int last = n - 1, swept_first = -1, swept_last = -1, step = 1;
  for (int steps_left = 6 * n * n; last > 0 && steps_left > 0;) {
    // The lowest block that is not diagonal yet.
    int first = last;
    Real most = fabs(b[2 * last]);
    for (; first > 0 && fabs(b[2 * first - 1]) > negligible; first--) {
      most = fmax(most, fmax(fabs(b[2 * first - 1]), fabs(b[2 * first - 2])));
    }
    if (first > 0) b[2 * first - 1] = 0;
    if (last - first < 2) {
      if (first < last) solve_pair(leaf, first);
      last = first - 1;
      continue;
    }

    // A new block is swept from its larger end.
    if (first > swept_last || last < swept_first) {
      step = fabs(b[2 * first]) >= fabs(b[2 * last]) ? 1 : -1;
    }
    const int from = step > 0 ? first : last, to = step > 0 ? last : first;
    Real* end = b + 2 * to;
    if (fabs(end[-step]) <= TOLERANCE * fabs(*end)) {
      end[-step] = 0;
      continue;
    }
    const Real least = least_value(b, from, to, TOLERANCE);
    if (least < 0) continue;

    const Real shift = smaller_value(end[-2 * step], end[-step], *end), ratio = shift / b[2 * from];
    if (n * TOLERANCE * (least / most) <= ROUNDOFF || ratio * ratio < ROUNDOFF) {
      sweep_without_shift(leaf, from, to);
    } else {
      sweep_with_shift(leaf, from, to, shift);
    }
    swept_first = first;
    swept_last = last;
    steps_left -= last - first;
  }
}

void exchange(int* order, int i, int j) {
  const int former = order[i];
  order[i] = order[j];
  order[j] = former;
}

// LAPACK sorts by selection, downwards and then upwards, which decides the order of equal values.
void sort_values(const Real* b, int n, int* order) {
  for (int place = n - 1; place > 0; place--) {
    int least = 0;
    for (int i = 1; i <= place; i++) least = b[2 * order[i]] <= b[2 * order[least]] ? i : least;
    exchange(order, place, least);
  }
  for (int place = 0; place < n; place++) {
    int least = place;
    for (int i = place + 1; i < n; i++) least = b[2 * order[i]] < b[2 * order[least]] ? i : least;
    exchange(order, place, least);
  }
}

// A work-item has one row of a leaf's vectors, and repeats the iteration, so that none waits.
GROUP_KERNEL
void solve_leaves(global const int* nodes, View list, global const Real* bs, View b,
                  global Real* values, View value, global Real* evens, View even, global Real* odds,
                  View odd) {
  const Node node = node_number(nodes, &list, get_group_id(0));
  const int size = clamp(node.end - node.begin, 0, LEAF + node.has_spare);
  const int n = size - node.has_spare, row = get_group_id(1) * GROUP + get_local_id(0);
  if (row >= size) return;
  Leaf leaf;
  int order[LEAF + 1];
  for (int k = 0; k <= 2 * n; k++) {
    leaf.b[k] = k < n + size - 1 ? bs[address(&b, 2 * node.begin + k, 0)] : 0;
  }
  for (int j = 0; j < size; j++) {
    leaf.rows[LEFT][j] = leaf.rows[RIGHT][j] = j == row;
    order[j] = j;
  }

  if (node.has_spare) {
    cross_diagonal(&leaf, RIGHT, n);
    cross_diagonal(&leaf, LEFT, n - 1);
  }
  diagonalize(&leaf, n);
  // LAPACK gives a value's sign to the right vector, but for a last row that stands alone.
  const int signed_side = node.begin + 1 == value.rows ? LEFT : RIGHT;
  for (int j = 0; j < n; j++) {
    if (leaf.b[2 * j] < 0) leaf.rows[signed_side][j] *= -1;
    leaf.b[2 * j] = fabs(leaf.b[2 * j]);
  }
  sort_values(leaf.b, n, order);

  if (row < n) values[address(&value, node.begin + row, 0)] = leaf.b[2 * order[row]];
  global Real* vectors = node.depth % 2 ? odds : evens;
  const View v = node.depth % 2 ? odd : even;
  for (int j = 0; j < size; j++) {
    vectors[address(&v, node.begin + row, j)] = leaf.rows[LEFT][order[j]];
    vectors[address(&v, value.rows + node.begin + row, j)] = leaf.rows[RIGHT][order[j]];
  }
}

// Makes a lower bidiagonal matrix upper, by rotations from the left. One work-item does it.
GROUP_KERNEL void rotate_to_upper(global Real* bs, View b, global Real* rotations, View r) {
  if (get_global_id(0) > 0) return;
  Real d = bs[b.offset];
  for (int i = 0; i < r.cols; i++) {
    const Real next = bs[address(&b, 2 * i + 2, 0)];
    const Rotation by = rotation(d, bs[address(&b, 2 * i + 1, 0)], &d);
    bs[address(&b, 2 * i, 0)] = d;
    bs[address(&b, 2 * i + 1, 0)] = by.y * next;
    vstore2(by, 0, rotations + address(&r, 0, i));
    d = by.x * next;
  }
  bs[address(&b, 2 * r.cols, 0)] = d;
}

// Undoes those rotations on the left vectors, of which a work-item has one.
GROUP_KERNEL
void rotate_back(global const Real* restrict rotations, View r, global Real* restrict us, View u) {
  const int j = get_global_id(0);
  if (j >= u.cols) return;
  Real below = us[address(&u, r.cols, j)];
  for (int i = r.cols - 1; i >= 0; i--) {
    const Rotation by = vload2(0, rotations + address(&r, 0, i));
    const Real above = us[address(&u, i, j)];
    us[address(&u, i + 1, j)] = by.x * below + by.y * above;
    below = by.x * above - by.y * below;
  }
  us[address(&u, 0, j)] = below;
}
