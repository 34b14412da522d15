// The merges of a level of divide and conquer. lapack/svd/bdsdc.cpp has the picture.
//
// In the vectors of its halves, a node is a diagonal matrix D but for the row between them, z. Its
// values are the roots of 1 + sum of z^2 / (d^2 - root^2), where the d of that row is 0. A root has
// the right vector z / (d^2 - root^2), and the left one is d times that, with -1 in that row.
// What deflates, and with what signs, is as in LAPACK's lasd2 and lasd3.

Real pole_minus(Real x, Real y) { return (x - y) * (x + y); }

typedef PASTE(REAL, 2) Pair;  // an element of a left vector, and the same of the right one

// A node's stretches of arrays that have an element for each row of the matrix.
typedef struct {
  int begin, size;
  int count, centre;   // of its rows, and the one between the halves
  global Real* value;  // of the halves, and then the roots and, from the end, the deflated ones
  // The halves' values in ascending order. Each of their vectors has a `place` in it.
  global int* place;
  global Real *sorted, *z;
  global int* cluster;  // the pole that a value has become part of, or -1
  // The secular equation, divided by `scale`, and its solution.
  global Real *pole, *weight, *base, *offset, *gain;
  // A deflated vector is `own_element` at one place, and `share` times z earlier in that cluster.
  global int* own_place;
  global Real *own_element, *share;
  // One number each. The rotation gathers the z of both halves' null vectors in the first.
  global Real *scale, *all_weights, *cosine, *sine;
  global int* poles;
} Merge;

// The arrays are the columns of two matrices. A node has one row of the grid of groups.
#define LEVEL \
  global const int* nodes, View list, global Real* reals, View r, global int* integers, View k
#define THIS_MERGE merge_of(node_number(nodes, &list, get_group_id(1)), reals, integers, r.rows)

Merge merge_of(Node node, global Real* reals, global int* integers, int n) {
  Merge m = {node.begin, node.end - node.begin};
  m.count = m.size - node.has_spare;
  m.centre = node.middle - 1 - node.begin;
  m.value = reals += node.begin;
  m.sorted = reals += n;
  m.z = reals += n;
  m.pole = reals += n;
  m.weight = reals += n;
  m.base = reals += n;
  m.offset = reals += n;
  m.gain = reals += n;
  m.own_element = reals += n;
  m.share = reals += n;
  m.scale = reals += n;
  m.all_weights = reals + 1;
  m.cosine = reals + 2;
  m.sine = reals + 3;
  m.place = integers += node.begin;
  m.cluster = integers += n;
  m.own_place = integers += n;
  m.poles = integers + n;
  return m;
}

// A kernel may run although the one before it failed, so no index is trusted to be in its node.
int inside(const Merge* m, int index) { return clamp(index, 0, m->count - 1); }
int pole_count(const Merge* m) { return clamp(*m->poles, 1, m->count); }

// A work-item finds the place and the z of one of the halves' right vectors `v`.
GROUP_KERNEL void sort_halves(LEVEL, global const Real* bs, View b, global const Real* vs, View v) {
  const Merge m = THIS_MERGE;
  const int i = get_global_id(0);
  if (i >= m.size) return;
  const Real value = i == m.centre || i == m.count ? 0 : m.value[i];
  int place = i == m.count ? i : 0;
  if (i != m.centre && i != m.count) {
    for (int other = 0; other < m.count; other++) {
      const Real x = other == m.centre ? -1 : m.value[other];
      place += x < value || (x == value && other < i);
    }
  }
  const int is_lower = i > m.centre, row = m.begin + m.centre;
  m.place[i] = place;
  m.sorted[place] = value;
  m.z[place] = bs[address(&b, 2 * row + is_lower, 0)] *
               vs[address(&v, row + is_lower, is_lower ? i - m.centre - 1 : i)];
}

// One work-item for each node. A value whose z is negligible is a singular value already. One that
// is close to the pole before it joins that pole's cluster by a rotation, which leaves one over.
GROUP_KERNEL void deflate(LEVEL, global const Real* bs, View b) {
  const Merge m = THIS_MERGE;
  if (get_global_id(0) > 0) return;
  global const Real* between = bs + address(&b, 2 * (m.begin + m.centre), 0);
  const Real norm = fmax(m.sorted[m.count - 1], fmax(fabs(between[0]), fabs(between[1])));
  const Real scale = ldexp((Real)1, ilogb(norm)), shrink = 1 / scale;
  const Real tolerance = 4 * EPSILON * norm * shrink;

  const Pair null_zs = (Pair)(m.z[0], m.count < m.size ? m.z[m.count] : 0) * shrink;
  Real z = m.count < m.size ? hypot(null_zs.x, null_zs.y) : null_zs.x;
  const Pair turn = m.count < m.size && z > tolerance ? null_zs / z : (Pair)(1, 0);
  if (fabs(z) <= tolerance) z = tolerance;
  m.z[0] = z;
  m.cluster[0] = 0;
  m.pole[0] = 0;
  m.weight[0] = z * z;

  int poles = 1, deflated = m.count;
  Real all_weights = z * z, pole = 0, joint_z = 0;  // the last two of the newest cluster
  for (int i = 1; i < m.count; i++) {
    const Real value = m.sorted[i] * shrink;
    m.z[i] = z = m.z[i] * shrink;
    if (fabs(z) <= tolerance) {
      m.cluster[i] = -1;
      m.value[--deflated] = value * scale;
      m.own_place[deflated] = i;
      m.own_element[deflated] = 1;
      m.share[deflated] = 0;
      continue;
    }
    if (poles > 1 && value - pole <= tolerance) {
      m.value[--deflated] = pole * scale;
      m.own_place[deflated] = i;
      m.own_element[deflated] = -joint_z;
      m.share[deflated] = z / joint_z;
      joint_z = sqrt(joint_z * joint_z + z * z);
    } else {
      poles++;
      joint_z = z;
    }
    pole = value;
    all_weights += z * z;
    m.cluster[i] = poles - 1;
    m.pole[poles - 1] = fmax(pole, tolerance / 2);
    m.weight[poles - 1] = joint_z * joint_z;
  }
  *m.scale = scale;
  *m.all_weights = all_weights;
  *m.cosine = turn.x;
  *m.sine = turn.y;
  *m.poles = poles;
}

// One work-group for each root.
GROUP_KERNEL void find_roots(LEVEL) {
  local Real4 tree[GROUP];
  const Merge m = THIS_MERGE;
  const int j = get_group_id(0), poles = pole_count(&m);
  if (j >= poles) return;
  const Root root = secular_root(m.pole, m.weight, poles, j, *m.all_weights, tree);
  if (get_local_id(0) == 0) {
    m.base[j] = root.base;
    m.offset[j] = root.offset;
    m.value[j] = sqrt(root.base * root.base + root.offset) * *m.scale;
  }
}

// One work-group for each pole.
GROUP_KERNEL void correct_weights(LEVEL) {
  local Real tree[GROUP];
  const Merge m = THIS_MERGE;
  const int i = get_group_id(0), poles = pole_count(&m);
  if (i >= poles) return;
  const Real gain = loewner_gain(m.pole, m.weight, m.base, m.offset, poles, i, tree);
  if (get_local_id(0) == 0) m.gain[i] = gain;
}

// Element i of the node's vectors j, in those of its halves, at a length that is safe to square.
Pair vector_element(const Merge* m, int i, int j) {
  const bool is_null = i == m->centre || i == m->count;
  if (j == m->count) return i == j ? (Pair)(1, *m->cosine) : (Pair)(0, is_null ? -*m->sine : 0);
  const int place = is_null ? 0 : inside(m, m->place[i]), cluster = m->cluster[place];
  if (j >= pole_count(m)) {
    // The rotations of a cluster, multiplied out.
    const int own = inside(m, m->own_place[j]);
    if (place == own) return m->own_element[j];
    return place < own && cluster == m->cluster[own] ? m->z[place] * m->share[j] : 0;
  }
  if (cluster < 0) return 0;
  const int k = inside(m, cluster);
  const Root root = {m->base[j], m->offset[j]};
  const Real value = m->value[j] / *m->scale;
  // LAPACK makes the right vector positive if there is only one pole.
  const Real factor = fabs(root.offset) * (pole_count(m) == 1 && m->z[0] > 0 ? -1 : 1);
  const Real right = m->z[place] * m->gain[k] * (factor / pole_minus_root(m->pole[k], root));
  if (!is_null) return (Pair)(m->pole[k] / value * right, right);
  return i == m->centre ? (Pair)(-factor / value, *m->cosine * right) : (Pair)(0, *m->sine * right);
}

// One work-group for each pair of vectors.
GROUP_KERNEL void form_vectors(LEVEL, global Real* xs, View x) {
  local Real4 tree[GROUP];
  const Merge m = THIS_MERGE;
  const int j = get_group_id(0);
  if (j >= m.size) return;
  Real4 squares = 0;
  for (int i = get_local_id(0); i < m.size; i += GROUP) {
    const Pair pair = vector_element(&m, i, j);
    squares.xy += pair * pair;
  }
  const Pair lengths = sqrt(group_sums(tree, squares).xy);
  for (int i = get_local_id(0); i < m.size; i += GROUP) {
    const Pair pair = vector_element(&m, i, j) / lengths;
    xs[address(&x, m.begin + i, j)] = pair.x;
    xs[address(&x, r.rows + m.begin + i, j)] = pair.y;
  }
}

// merged = diag(halves) x, on both sides, for the nodes up to the size `most`.
GROUP_KERNEL
void multiply_halves(LEVEL, int most, global const Real* halves, View h, global const Real* xs,
                     View x, global Real* mergeds, View merged) {
  const Merge m = THIS_MERGE;
  const int e = get_global_id(0), i = e % m.size, j = e / m.size % m.size;
  const int side = e / m.size / m.size;
  if (m.size > most || side > 1) return;
  const int top = side * r.rows + m.begin, middle = m.centre + 1;
  const int begin = i < middle ? 0 : middle, end = i < middle ? middle : m.size;
  Real sum = 0;
  for (int l = begin; l < end; l++) {
    sum += halves[address(&h, top + i, l - begin)] * xs[address(&x, top + l, j)];
  }
  mergeds[address(&merged, top + i, j)] = sum;
}

// A group sets a column of `to` to one of the blocks' vectors. Its three `sources` are the place of
// that vector's value, and the begin and the end of its block.
GROUP_KERNEL
void gather_vectors(global const int* sources, View s, global const Real* vs, View v,
                    global Real* tos, View to) {
  const int j = get_group_id(0);
  const int3 source = vload3(j, sources + s.offset);
  for (int i = get_local_id(0); i < to.rows; i += GROUP) {
    const bool is_in_block = source.y <= i && i < source.z;
    tos[address(&to, i, j)] = is_in_block ? vs[address(&v, i, source.x - source.y)] : 0;
  }
}
