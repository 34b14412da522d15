// Cuppen's divide and conquer for a symmetric tridiagonal matrix, with the vectors of Gu and
// Eisenstat. The host has torn the matrix into leaves, and each level merges pieces in pairs.
//
// With the eigenvalues D of both halves, a merge is the eigenproblem of D + rho z z^T, where z is
// the last row of the upper half's eigenvectors and the first row of the lower half's. Those rows
// are carried along, so the values need no vectors, and are the same with them or without.

Real pole_minus(Real x, Real y) { return x - y; }

// Arrays of n elements, of which each merge has its own stretch.
typedef struct {
  int n;
  global const int* merges;
  global const Real *diagonal, *coupling;  // untorn, and the element to its left
  global Real* piece_value;                // at first the torn diagonal
  global Real* remainder;                  // of the couplings in the leaves: 0 on convergence
  global Real *first, *last;               // rows of each piece's eigenvectors
  // The values of both halves in one order, their z, the outer rows, and where they came from.
  global Real *sorted, *z, *head, *tail;
  global int* source;
  global int* cluster;  // the pole that a value has become part of, or -1
  // The secular equation, with its roots as lapack/secular.cl keeps them.
  global Real *pole, *weight, *base, *offset, *gain;
  // A merge's eigenpairs: the roots, and then the deflated ones, from the end backwards.
  global Real *value, *own_element, *length;
  global int* own_row;
  global int* pair;  // their numbers, in ascending order of value
  // At the beginning of each merge.
  global int *end_of_roots, *lone_sign;
} Work;

// They are the columns of three matrices.
#define WORK                                                                   \
  global Real* reals, View real_view, global int* integers, View integer_view, \
      global const int* table, View merges
#define OPEN_WORK work_in(reals, integers, table + merges.offset, real_view.rows)

Work work_in(global Real* r, global int* k, global const int* merges, int n) {
  const Work w = {n,          merges,     r,          r + n,      r + 2 * n,
                  r + 3 * n,  r + 4 * n,  r + 5 * n,  r + 6 * n,  r + 7 * n,
                  r + 8 * n,  r + 9 * n,  k,          k + n,      r + 10 * n,
                  r + 11 * n, r + 12 * n, r + 13 * n, r + 14 * n, r + 15 * n,
                  r + 16 * n, r + 17 * n, k + 2 * n,  k + 3 * n,  k + 4 * n,
                  k + 5 * n};
  return w;
}

// The lower half is empty for a leaf that only waits for its turn.
typedef struct {
  int begin, middle, end;
} Merge;

// A kernel may run although the step before it failed, so no index is trusted to be in its range.
Merge merge_around(global const int* merges, int n, int i) {
  const int begin = clamp(merges[i], 0, i), end = clamp(merges[i + 2 * n], i + 1, n);
  const Merge m = {begin, clamp(merges[i + n], begin + 1, end), end};
  return m;
}

int inside(const Merge* m, int index) { return clamp(index, m->begin, m->end - 1); }

Real rho_of(const Work* w, const Merge* m) {
  return m->middle < m->end ? fabs(w->coupling[m->middle]) : 0;
}

// The work-group of a leaf's first row solves it. Each work-item repeats the whole iteration for
// one row of the vectors, which is quicker than waiting for one that tells the rotations.
GROUP_KERNEL void solve_leaves(WORK, global Real* qs, View q) {
  const Work w = OPEN_WORK;
  const int begin = get_group_id(0);
  const Merge m = merge_around(w.merges, w.n, begin);
  if (begin != m.begin && begin != m.middle) return;
  const int n = min((begin == m.begin ? m.middle : m.end) - begin, LEAF);

  local Real torn[LEAF];
  for (int k = get_local_id(0); k < n; k += GROUP) torn[k] = w.piece_value[begin + k];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  for (int i = get_local_id(0); i < n; i += GROUP) {
    Real d[LEAF], e[LEAF], row[LEAF];
    for (int k = 0; k < n; k++) {
      d[k] = torn[k];
      e[k] = k + 1 < n ? w.coupling[begin + k + 1] : 0;
      row[k] = k == i;
    }
    steqr(n, d, e, row);
    w.piece_value[begin + i] = d[i];
    w.remainder[begin + i] = e[i];
    for (int k = 0; k < n; k++) {
      if (i == 0) w.first[begin + k] = row[k];
      if (i == n - 1) w.last[begin + k] = row[k];
      if (k < q.cols) qs[address(&q, begin + i, k)] = row[k];
    }
  }
}

// Each value finds its place among those of the other half.
GROUP_KERNEL void interleave(WORK) {
  const Work w = OPEN_WORK;
  const int i = get_global_id(0);
  if (i >= w.n) return;
  const Merge m = merge_around(w.merges, w.n, i);
  const bool is_upper = i < m.middle;
  const Real value = w.piece_value[i];
  int low = is_upper ? m.middle : m.begin, high = is_upper ? m.end : m.middle;
  while (low < high) {
    const int probe = (low + high) / 2;
    const Real other = w.piece_value[probe];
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

// The work-group of a merge's first row goes through it, by the rules of LAPACK's laed2. A value
// whose z is negligible is an eigenvalue already. One that is close to the pole before it joins
// that pole's cluster by a rotation, which leaves one over. Our z has the length sqrt(2).
GROUP_KERNEL void deflate(WORK) {
  local Real tree[GROUP];
  const Work w = OPEN_WORK;
  const Merge m = merge_around(w.merges, w.n, get_group_id(0));
  if (get_group_id(0) != m.begin) return;
  const Real root_two = sqrt((Real)2);
  Real most = fmax(fabs(w.sorted[m.begin]), fabs(w.sorted[m.end - 1]));
  for (int i = m.begin + get_local_id(0); i < m.end; i += GROUP) {
    most = fmax(most, fabs(w.z[i]) / root_two);
  }
  const Real tolerance = 8 * ROUNDOFF * group_max(tree, most), rho = rho_of(&w, &m);
  if (get_local_id(0) != 0) return;

  // Of the newest cluster. Its z keeps its sign while it has one member, and is positive after.
  Real pole = 0, cluster_z = 0, square = 0;
  int poles = m.begin, deflated = m.end;
  for (int i = m.begin; i < m.end; i++) {
    const Real value = w.sorted[i], z = w.z[i];
    if (root_two * rho * fabs(z) <= tolerance) {
      w.cluster[i] = -1;
      w.value[--deflated] = value;
      w.own_row[deflated] = i;
      w.own_element[deflated] = 1;
      continue;
    }
    const Real gap = value - pole, joint_square = square + z * z;
    if (poles > m.begin && gap * fabs(z * cluster_z) <= tolerance * joint_square) {
      const Real shift = gap * (z * z / joint_square);
      w.value[--deflated] = value - shift;
      w.own_row[deflated] = i;
      w.own_element[deflated] = -copysign(square, cluster_z);
      pole += shift;
      square = joint_square;
      cluster_z = sqrt(square);
    } else {
      poles++;
      pole = value;
      square = z * z;
      cluster_z = z;
    }
    w.cluster[i] = poles - 1;
    w.pole[poles - 1] = pole;
    w.weight[poles - 1] = rho * square;
  }
  w.end_of_roots[m.begin] = poles;
  // A lone pole keeps its vector as it is, where z / (pole - root) would have the sign of -z.
  w.lone_sign[m.begin] = poles == m.begin + 1 && cluster_z > 0 ? -1 : 1;
}

int count_of_poles(const Work* w, const Merge* m) {
  return min(w->end_of_roots[m->begin], m->end) - m->begin;
}

// One work-group for each root.
GROUP_KERNEL void find_roots(WORK) {
  local Real4 tree[GROUP];
  const Work w = OPEN_WORK;
  const int j = get_group_id(0);
  const Merge m = merge_around(w.merges, w.n, j);
  const int begin = m.begin, count = count_of_poles(&w, &m);
  if (j - begin >= count) return;
  const Root root =
      secular_root(w.pole + begin, w.weight + begin, count, j - begin, 2 * rho_of(&w, &m), tree);
  if (get_local_id(0) != 0) return;
  w.base[j] = root.base;
  w.offset[j] = root.offset;
  w.value[j] = root.base + root.offset;
}

// One work-group for each pole, whose z grows by `gain` so that the computed roots are exact.
GROUP_KERNEL void correct_weights(WORK) {
  local Real tree[GROUP];
  const Work w = OPEN_WORK;
  const Merge m = merge_around(w.merges, w.n, get_group_id(0));
  const int begin = m.begin, count = count_of_poles(&w, &m), i = get_group_id(0) - begin;
  if (i >= count) return;
  const Real gain = loewner_gain(w.pole + begin, w.weight + begin, w.base + begin, w.offset + begin,
                                 count, i, tree);
  if (get_local_id(0) == 0) w.gain[begin + i] = w.lone_sign[begin] * gain;
}

// Element i of a merge's eigenvector j, at any length. A cluster's rotations are multiplied out:
// they spread a root's element over the cluster in proportion to z, and each has left a vector that
// is orthogonal to z within the rows that had joined by then.
Real vector_element(const Work* w, const Merge* m, int i, int j) {
  const int cluster = w->cluster[i];
  if (j < w->end_of_roots[m->begin]) {
    if (cluster < 0) return 0;
    const int k = inside(m, cluster);
    return w->z[i] * w->gain[k] / ((w->pole[k] - w->base[j]) - w->offset[j]);
  }
  const int own = inside(m, w->own_row[j]);
  if (i == own) return w->own_element[j];
  if (i > own || cluster < 0 || cluster != w->cluster[own]) return 0;
  return (w->own_element[j] < 0 ? w->z[i] : -w->z[i]) * w->z[own];
}

// One work-group for each eigenpair, which it measures and puts in ascending order. Among equal
// values the roots come first, and the others in the order in which they were deflated.
GROUP_KERNEL void sort_pairs(WORK) {
  local Real4 tree[GROUP];
  const Work w = OPEN_WORK;
  const int j = get_group_id(0);
  const Merge m = merge_around(w.merges, w.n, j);
  const int end_of_roots = w.end_of_roots[m.begin];
  const Real value = w.value[j];
  Real4 sums = 0;
  for (int i = m.begin + get_local_id(0); i < m.end; i += GROUP) {
    const Real x = vector_element(&w, &m, i, j);
    const bool wins_tie = min(i, j) < end_of_roots ? i < j : i > j;
    const bool precedes = w.value[i] < value || (w.value[i] == value && wins_tie);
    sums += (Real4)(x * x, x * w.head[i], x * w.tail[i], precedes ? 1 : 0);
  }
  sums = group_sums(tree, sums);
  if (get_local_id(0) != 0) return;
  const int place = m.begin + (int)sums.w;
  const Real length = sqrt(sums.x);
  w.length[j] = length;
  w.pair[place] = j;
  w.piece_value[place] = value;
  w.first[place] = sums.y / length;
  w.last[place] = sums.z / length;
}

// Writes the merge's vector of the value at `place` into its own rows of `column`.
void write_vector(const Work* w, const Merge* m, int place, global Real* column) {
  const int j = inside(m, w->pair[place]);
  const Real length = w->length[j];
  for (int i = m->begin + get_local_id(0); i < m->end; i += GROUP) {
    column[inside(m, w->source[i])] = vector_element(w, m, i, j) / length;
  }
}

// One work-group for each vector. Each merge has its own in the first columns of u.
GROUP_KERNEL void write_vectors(WORK, global Real* us, View u) {
  const Work w = OPEN_WORK;
  const int place = get_group_id(0);
  const Merge m = merge_around(w.merges, w.n, place);
  if (place - m.begin < u.cols) write_vector(&w, &m, place, us + address(&u, 0, place - m.begin));
}

// One work-group for each column of u, which is zero outside the block of its vector.
GROUP_KERNEL void write_chosen_vectors(WORK, global const int* places, View place_view,
                                       global Real* us, View u) {
  const Work w = OPEN_WORK;
  const int place = clamp(places[get_group_id(0)], 0, w.n - 1);
  const Merge m = merge_around(w.merges, w.n, place);
  global Real* const column = us + address(&u, 0, get_group_id(0));
  for (int i = get_local_id(0); i < w.n; i += GROUP) {
    if (i < m.begin || i >= m.end) column[i] = 0;
  }
  write_vector(&w, &m, place, column);
}

// z = diag(q) u, in the rows of the merges up to the order `largest`.
GROUP_KERNEL void multiply_small_halves(global const int* table, View merges, int largest,
                                        int fills_all_columns, global const Real* qs, View q,
                                        global const Real* us, View u, global Real* zs, View z) {
  const int i = get_global_id(0), j = get_group_id(1);
  if (i >= z.rows) return;
  const Merge m = merge_around(table + merges.offset, z.rows, i);
  if (m.end - m.begin > largest || (j >= m.end - m.begin && !fills_all_columns)) return;
  const int begin = i < m.middle ? m.begin : m.middle;
  const int end = min(i < m.middle ? m.middle : m.end, begin + (int)q.cols);
  Real sum = 0;
  for (int k = begin; k < end; k++) sum += qs[address(&q, i, k - begin)] * us[address(&u, k, j)];
  zs[address(&z, i, j)] = sum;
}
