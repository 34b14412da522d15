// The eigenvectors of a Schur form. This program is always complex. If IS_REAL, the matrices are
// not, and the vector of a 2 x 2 block has its real and imaginary parts in that block's two columns.
// `starts` tells where the diagonal blocks start.
#if IS_REAL
typedef Real Element;
Scalar from_element(Element x) { return from_real(x); }
Element to_element(Scalar x) { return x.x; }
#else
typedef Scalar Element;
Scalar from_element(Element x) { return x; }
Element to_element(Scalar x) { return x; }
#endif

Scalar entry_of(global const Element* data, const View* v, int i, int j) {
  const Scalar x = from_element(data[address(v, i, j)]);
  return v->conjugated ? conjugate(x) : x;
}

typedef struct {
  global Element* first;
  long row_stride, col_stride;
  bool is_pair;
} Vector;

Vector vector_of(global Element* xs, const View* x, global const int* start) {
  const Vector v = {xs + address(x, 0, start[0]), x->row_stride, x->col_stride,
                    start[1] - start[0] == 2};
  return v;
}

Scalar get(const Vector* v, int i) {
  global const Element* const place = v->first + i * v->row_stride;
  Scalar x = from_element(*place);
  if (v->is_pair) x.y = from_element(place[v->col_stride]).x;
  return x;
}

void put(const Vector* v, int i, Scalar x) {
  global Element* const place = v->first + i * v->row_stride;
  *place = to_element(x);
  if (v->is_pair) place[v->col_stride] = x.y;
}

// A vector is scaled down before an element passes this, so that no later product overflows.
#define LARGEST ((Real)0x1p40f)

// Solves m y = r in place, where m has one row or two, by complete pivoting. A pivot is raised to
// `least`. Returns the factor by which r was scaled first.
Real solve_shifted(Scalar m[2][2], bool has_two, Real least, Scalar* r) {
  int p = 0, q = 0;
  for (int e = 1; e < (has_two ? 4 : 1); e++) {
    if (abs1(m[e % 2][e / 2]) > abs1(m[p][q])) p = e % 2, q = e / 2;
  }
  const Scalar pivot = abs1(m[p][q]) < least ? from_real(least) : m[p][q], first = r[p];
  Scalar last_pivot = pivot, last = first;
  if (has_two) {
    const Scalar factor = quotient(m[1 - p][q], pivot);
    last_pivot = m[1 - p][1 - q] - times(factor, m[p][1 - q]);
    if (abs1(last_pivot) < least) last_pivot = from_real(least);
    last = r[1 - p] - times(factor, first);
  }
  const Real size = fmax(abs1(first), abs1(last)), room = LARGEST * abs1(last_pivot);
  const Real scale = size > room ? room / size : 1;
  const Scalar y = quotient(size > room ? last / size * room : last, last_pivot);
  r[has_two ? 1 - q : 0] = y;
  if (has_two) r[q] = quotient(scale * first, pivot) - times(y, quotient(m[p][1 - q], pivot));
  return scale;
}

// A work-item has the vector of one block, from block `first` on. It finds the rows of the blocks
// from `first` and before `end`, from which the terms of all lower rows have been taken.
GROUP_KERNEL void substitute_rows(global const Element* ts, View t, global Element* xs, View x,
                                  global const int* all_starts, View start, int first, int end,
                                  Real tiny) {
#define T(i, j) entry_of(ts, &t, i, j)
  global const int* const starts = all_starts + start.offset;
  const int own = first + get_global_id(0);
  if (own >= start.rows - 1) return;
  const Vector v = vector_of(xs, &x, starts + own);
  const int j = starts[own], top = starts[first], bottom = starts[min(end, own + 1)];
  Scalar value = T(j, j), y[2 * BLOCKS];
  for (int i = top; i < bottom; i++) y[i - top] = get(&v, i);

  // The vector starts as LAPACK's does, which decides its sign.
  if (own < end) y[j - top] = from_real(1);
  if (v.is_pair) {
    const Real b = T(j, j + 1).x, c = T(j + 1, j).x;
    value.y = sqrt(fabs(b)) * sqrt(fabs(c));
    if (own < end) {
      if (fabs(b) < fabs(c)) y[j - top].x = -value.y / c;
      y[j + 1 - top] = (Scalar)(0, fabs(b) < fabs(c) ? 1 : value.y / b);
    }
  }

  const Real least = fmax(EPSILON * abs1(value), tiny);
  Real all_scales = 1;
  for (int block = min(end, own) - 1; block >= first; block--) {
    const int i = starts[block], below = starts[block + 1];
    Scalar m[2][2], r[2];
    for (int p = 0; p < below - i; p++) {
      Scalar sum = y[i + p - top];
#pragma unroll 4
      for (int k = below; k < bottom; k++) sum -= times(T(i + p, k), y[k - top]);
      r[p] = sum;
      for (int q = 0; q < below - i; q++) m[p][q] = T(i + p, i + q);
      m[p][p] -= value;
    }
    const Real scale = solve_shifted(m, below - i == 2, least, r);
    for (int k = top; k < (scale == 1 ? top : bottom); k++) y[k - top] *= scale;
    for (int p = 0; p < below - i; p++) y[i + p - top] = r[p];
    all_scales *= scale;
  }
  for (int i = 0; i < (all_scales == 1 ? 0 : starts[own + 1]); i++) {
    put(&v, i, all_scales * get(&v, i));
  }
  for (int i = top; i < bottom; i++) put(&v, i, y[i - top]);
#undef T
}

// A group multiplies the rows of one vector by their weights, gives it length 1, and turns a complex
// one so that its largest element is real.
GROUP_KERNEL void normalize_vectors(global Element* xs, View x, global const int* starts, View start,
                                    global const Real* weights, View weight) {
  local Scalar sums[GROUP];
  local Real maxima[GROUP];
  local int first_largest;
  const int id = get_local_id(0), n = x.rows;
  const Vector v = vector_of(xs, &x, starts + start.offset + get_group_id(0));
  if (id == 0) first_largest = n - 1;

  Real own = 0;
  for (int i = id; i < n; i += GROUP) own = fmax(own, abs1(get(&v, i)));
  const Real unweighted = group_max(maxima, own);
  int own_row = n - 1;
  own = 0;
  for (int i = id; i < n; i += GROUP) {
    const Scalar y = get(&v, i) / unweighted * weights[weight.offset + i];
    put(&v, i, y);
    if (magnitude(y) > own) own = magnitude(y), own_row = i;
  }
  const Real most = group_max(maxima, own);
  if (own == most) atomic_min(&first_largest, own_row);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  // A real matrix's vector keeps the sign of its real part.
  const int k = first_largest;
  Scalar turn = conjugate(get(&v, k)) / most;
  if (IS_REAL && turn.x < 0) turn = -turn;
  Real squares = 0;
  for (int i = id; i < n; i += GROUP) squares += dot(get(&v, i) / most, get(&v, i) / most);
  const Real length = most * sqrt(group_sum(sums, from_real(squares)).x);
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int i = id; i < n; i += GROUP) {
    const Scalar y = times(turn, get(&v, i) / length);
    put(&v, i, i == k ? from_real(y.x) : y);
  }
}
