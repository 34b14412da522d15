// Cuppen's divide and conquer for a symmetric tridiagonal matrix, with the vectors of Gu and
// Eisenstat. The matrix is torn into pieces of order 1, and each level merges them in pairs.
//
// With the eigenvalues D of both halves, a merge is the eigenproblem of D + rho z z^T, where z is
// the last row of the upper half's eigenvectors and the first row of the lower half's. Those rows
// are carried along, so the values need no vectors, and are the same with them or without.
#if DOUBLE
#define EPSILON DBL_EPSILON
#define SMALLEST DBL_MIN
#else
#define EPSILON FLT_EPSILON
#define SMALLEST FLT_MIN
#endif

typedef PASTE(REAL, 4) Real4;

// Arrays of n elements, of which each merge has its own stretch.
typedef struct {
  int n;
  global Real* coupling;      // the element to the left of the diagonal
  global Real *first, *last;  // rows of each piece's eigenvectors
  // The values of both halves in one order, their z, the outer rows, and where they came from.
  global Real *sorted, *z, *head, *tail;
  global int* source;
  global int* cluster;  // the pole that a value has become part of, or -1
  // The secular equation, which is divided by `scale`. A root is kept as base + offset, where the
  // base is the nearer pole, so that its distance from every pole is known to full precision.
  global Real *pole, *weight, *base, *offset, *gain;
  // A merge's eigenpairs: the roots, and then the deflated ones, from the end backwards.
  global Real *value, *own_element;
  global int* own_row;
  // At the beginning of each merge.
  global Real *rho, *scale;
  global int* end_of_roots;
} Work;

// They are the columns of two matrices.
#define WORK global Real* reals, View real_view, global int* integers, View integer_view
#define OPEN_WORK work_in(reals, integers, real_view.rows)

Work work_in(global Real* r, global int* k, int n) {
  const Work w = {n,         r,          r + n,      r + 2 * n,  r + 3 * n,  r + 4 * n,
                  r + 5 * n, r + 6 * n,  k,          k + n,      r + 7 * n,  r + 8 * n,
                  r + 9 * n, r + 10 * n, r + 11 * n, r + 12 * n, r + 13 * n, k + 2 * n,
                  r + 14 * n, r + 15 * n, k + 3 * n};
  return w;
}

// At the lowest level, the second half may be empty.
typedef struct {
  int begin, middle, end;
} Merge;

Merge merge_number(long number, int merges, int n) {
  const int begin = number * n / merges, middle = (2 * number + 1) * n / (2 * merges);
  const Merge m = {begin, max(middle, begin + 1), (number + 1) * n / merges};
  return m;
}

Merge merge_around(long i, int merges, int n) {
  return merge_number(((i + 1) * merges - 1) / n, merges, n);
}

// A kernel may run although the one before it failed, so no index is trusted to be in its merge.
int inside(const Merge* m, int index) { return clamp(index, m->begin, m->end - 1); }

Real4 plus4(Real4 x, Real4 y) { return x + y; }
Real4 group_sums(local Real4* tree, Real4 x) { FOLD_GROUP(Real4, tree, x, plus4) }
Real group_product(local Real* tree, Real x) { FOLD_GROUP(Real, tree, x, times) }

GROUP_KERNEL void tear(WORK, global Real* ds, View d, global const Real* es, View e) {
  const Work w = OPEN_WORK;
  const int i = get_global_id(0);
  if (i >= w.n) return;
  const Real left = i > 0 ? es[address(&e, i - 1, 0)] : 0;
  const Real right = i + 1 < w.n ? es[address(&e, i, 0)] : 0;
  ds[address(&d, i, 0)] -= fabs(left) + fabs(right);
  w.coupling[i] = left;
  w.first[i] = w.last[i] = 1;
}

// Each value finds its place among those of the other half.
GROUP_KERNEL void interleave(WORK, int merges, global const Real* ds, View d) {
  const Work w = OPEN_WORK;
  const int i = get_global_id(0);
  if (i >= w.n) return;
  const Merge m = merge_around(i, merges, w.n);
  const bool is_upper = i < m.middle;
  const Real value = ds[address(&d, i, 0)];
  int low = is_upper ? m.middle : m.begin, high = is_upper ? m.end : m.middle;
  while (low < high) {
    const int probe = (low + high) / 2;
    const Real other = ds[address(&d, probe, 0)];
    if (other < value || (other == value && !is_upper)) low = probe + 1;
    else high = probe;
  }
  const int place = i + low - m.middle;
  w.source[place] = i;
  w.sorted[place] = value;
  w.z[place] = is_upper ? w.last[i] : w.coupling[m.middle] < 0 ? -w.first[i] : w.first[i];
  w.head[place] = is_upper ? w.first[i] : 0;
  w.tail[place] = !is_upper || m.middle == m.end ? w.last[i] : 0;
}

// One work-item for each merge. A value whose z is negligible is an eigenvalue already. One that is
// close to the pole before it joins that pole's cluster by a rotation, which leaves one over.
GROUP_KERNEL void deflate(WORK, int merges) {
  const Work w = OPEN_WORK;
  if (get_global_id(0) >= merges) return;
  const Merge m = merge_number(get_global_id(0), merges, w.n);
  const Real coupling = m.middle < m.end ? fabs(w.coupling[m.middle]) : 0;
  const Real norm = fmax(fmax(fabs(w.sorted[m.begin]), fabs(w.sorted[m.end - 1])), coupling);
  const int exponent = ilogb(fmax(norm, SMALLEST / EPSILON));
  const Real scale = ldexp((Real)1, exponent), shrink = ldexp((Real)1, -exponent);
  const Real rho = coupling * shrink, tolerance = EPSILON;

  int poles = m.begin, deflated = m.end;
  Real pole = 0, length = 0, square = 0;  // of the newest cluster, and of its part of z
  for (int i = m.begin; i < m.end; i++) {
    const Real value = w.sorted[i], z = w.z[i];
    if (rho * fabs(z) <= tolerance) {
      w.cluster[i] = -1;
      w.value[--deflated] = value;
      w.own_row[deflated] = i;
      w.own_element[deflated] = 1;
      continue;
    }
    const Real gap = value * shrink - pole, joint_square = square + z * z;
    if (poles > m.begin && gap * fabs(z) * length <= tolerance * joint_square) {
      const Real shift = gap * (z * z / joint_square);
      w.value[--deflated] = value - shift * scale;
      w.own_row[deflated] = i;
      w.own_element[deflated] = -square;
      pole += shift;
      square = joint_square;
      length = sqrt(square);
    } else {
      poles++;
      pole = value * shrink;
      square = z * z;
      length = fabs(z);
    }
    w.cluster[i] = poles - 1;
    w.pole[poles - 1] = pole;
    w.weight[poles - 1] = rho * square;
  }
  w.rho[m.begin] = rho;
  w.scale[m.begin] = scale;
  w.end_of_roots[m.begin] = poles;
}

// The root in (0, 1) of c - a / y + b / (1 - y), where a > 0 and b >= 0.
Real root_of_model(Real a, Real b, Real c) {
  const Real sum = c + a + b, difference = c - a + b;
  const Real radical = sqrt(difference * difference + 4 * a * b);
  return sum > 0 ? 2 * a / (sum + radical) : (sum - radical) / (2 * c);
}

// One work-group for each root of 1 + sum of weight / (pole - root). It lies at a distance x from
// the nearer pole, on one `side` of it. A step solves a model with the same value and slope and
// only the two poles around it (Li's middle way). Bisection takes over if that strays or is slow.
GROUP_KERNEL void find_roots(WORK, int merges) {
  local Real4 tree[GROUP];
  const int model_steps = 64, all_steps = 192;
  const Work w = OPEN_WORK;
  const int j = get_group_id(0);
  const Merge m = merge_around(j, merges, w.n);
  const int begin = m.begin, end = min(w.end_of_roots[begin], m.end);
  if (j >= end) return;

  // The weights add up to 2 rho at most. That bounds x from below, and the last root from above.
  const Real ample = 8 * w.rho[begin], gap = j + 1 < end ? w.pole[j + 1] - w.pole[j] : ample;
  const Real least = gap / (gap + ample);
  Real base = w.pole[j], side = 1, x = gap / 2, low = least * w.weight[j], high = x;
  int is_found = false;  // PoCL 3 may lose a bool across a barrier
  for (int step = 0; step < all_steps && !is_found; step++) {
    // The terms behind x and ahead of it, and their slopes times the distance to that side's pole.
    Real4 sums = 0;
    for (int i = begin + get_local_id(0); i < end; i += GROUP) {
      const Real inverse = 1 / (side * (w.pole[i] - base) - x), term = w.weight[i] * inverse;
      sums += inverse < 0 ? (Real4)(-term, 0, term * (x * inverse), 0)
                          : (Real4)(0, term, 0, term * ((gap - x) * inverse));
    }
    sums = group_sums(tree, sums);
    if (step == 0 && 1 + (sums.y - sums.x) < 0) {
      base = w.pole[j + 1];
      side = -1;
      low = least * w.weight[j + 1];
      sums = sums.yxwz;
    }
    const Real f = side + (sums.y - sums.x);
    if (f > 0) high = x;
    else low = x;

    const Real y = x / gap;
    Real next = gap * root_of_model(sums.z * y, sums.w * (1 - y), f + sums.z - sums.w);
    is_found = fabs(f) <= 4 * EPSILON * (1 + sums.x + sums.y);
    const bool is_trusted = low < next && next < high && step < model_steps;
    if (!is_found && !is_trusted) next = sqrt(low) * sqrt(high);
    if (low < next && next < high) x = next;
    else is_found = true;
  }
  if (get_local_id(0) == 0) {
    w.base[j] = base;
    w.offset[j] = side * x;
    w.value[j] = (base + side * x) * w.scale[begin];
  }
}

// One work-group for each pole. Loewner's formula gives the weight for which the computed roots are
// exact, and vectors made with that are orthogonal however close the roots lie. z grows by `gain`.
GROUP_KERNEL void correct_weights(WORK, int merges) {
  local Real tree[GROUP];
  const Work w = OPEN_WORK;
  const int i = get_group_id(0);
  const Merge m = merge_around(i, merges, w.n);
  const int begin = m.begin, end = min(w.end_of_roots[begin], m.end);
  if (i >= end) return;
  const Real pole = w.pole[i];
  Real product = 1;
  for (int j = begin + get_local_id(0); j < end; j += GROUP) {
    product *= ((w.base[j] - pole) + w.offset[j]) / (j == i ? w.weight[i] : w.pole[j] - pole);
  }
  product = group_product(tree, product);
  if (get_local_id(0) == 0) w.gain[i] = sqrt(product);
}

// Element i of a merge's eigenvector j, at any length. A cluster's rotations are multiplied out:
// they spread a root's element over the cluster in proportion to z, and each has left a vector that
// is orthogonal to z within the rows that had joined by then.
Real vector_element(const Work* w, const Merge* m, int i, int j, bool is_root) {
  const int cluster = w->cluster[i];
  if (is_root) {
    if (cluster < 0) return 0;
    const int k = inside(m, cluster);
    return w->z[i] * w->gain[k] / ((w->pole[k] - w->base[j]) - w->offset[j]);
  }
  const int own = inside(m, w->own_row[j]);
  if (i == own) return w->own_element[j];
  return i < own && cluster >= 0 && cluster == w->cluster[own] ? w->z[i] * w->z[own] : 0;
}

// One work-group for each eigenpair, which it puts in ascending order. Each merge's vectors go into
// its own rows of u, which has room for some of them, after the first `skipped`.
GROUP_KERNEL void form_vectors(WORK, int merges, global Real* ds, View d, global Real* us, View u,
                               int skipped) {
  local Real4 tree[GROUP];
  const Work w = OPEN_WORK;
  const int id = get_local_id(0), j = get_group_id(0);
  const Merge m = merge_around(j, merges, w.n);
  const int is_root = j < w.end_of_roots[m.begin];
  const Real value = w.value[j];
  Real4 sums = 0;
  for (int i = m.begin + id; i < m.end; i += GROUP) {
    const Real x = vector_element(&w, &m, i, j, is_root);
    const bool precedes = w.value[i] < value || (w.value[i] == value && i > j);
    sums += (Real4)(x * x, x * w.head[i], x * w.tail[i], precedes ? 1 : 0);
  }
  sums = group_sums(tree, sums);
  const Real length = sqrt(sums.x);
  const int rank = sums.w, col = rank - skipped;
  if (id == 0) {
    ds[address(&d, m.begin + rank, 0)] = value;
    w.first[m.begin + rank] = sums.y / length;
    w.last[m.begin + rank] = sums.z / length;
  }
  if (col < 0 || col >= u.cols) return;
  for (int i = m.begin + id; i < m.end; i += GROUP) {
    us[address(&u, inside(&m, w.source[i]), col)] = vector_element(&w, &m, i, j, is_root) / length;
  }
}

// z = q u for a level of small merges. A piece's vectors are in its rows of the first columns.
GROUP_KERNEL void multiply_pieces(int merges, global const Real* qs, View q, global const Real* us,
                                  View u, global Real* zs, View z) {
  const int i = get_global_id(0), j = get_group_id(1);
  if (i >= z.rows) return;
  const Merge m = merge_around(i, merges, z.rows);
  if (j >= m.end - m.begin) return;
  const int begin = i < m.middle ? m.begin : m.middle, end = i < m.middle ? m.middle : m.end;
  Real sum = 0;
  for (int k = begin; k < end; k++) sum += qs[address(&q, i, k - begin)] * us[address(&u, k, j)];
  zs[address(&z, i, j)] = sum;
}
