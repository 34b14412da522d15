// Solves A X + X B = C in place, for a lower quasi-triangle A and an upper one B, both column-major.
//
// Their diagonal blocks cut X into cells, and SIDE x SIDE cells make a tile. A cell depends on
// those above it and to its left. So the tiles are solved in waves along the antidiagonals, and so
// are the cells of each tile. `row_starts` and `col_starts` tell where the cells start and end.

typedef struct {
  global const Scalar *a, *b;
  global Scalar* c;
  long a_stride, b_stride, c_down, c_across;
  global const int *row_starts, *col_starts;
  int cells_down, cells_across;
} Equation;

#define EQUATION_PARAMETERS                                                                 \
  global const Scalar *as, View a, global const Scalar *bs, View b, global Scalar *cs, View c, \
      global const int *row_starts, View row_start, global const int *col_starts, View col_start
#define EQUATION                                                                      \
  {as + a.offset, bs + b.offset, cs + c.offset, a.col_stride, b.col_stride,           \
   c.row_stride,  c.col_stride,  row_starts + row_start.offset, col_starts + col_start.offset, \
   row_start.rows - 1, col_start.rows - 1}

#define A(i, j) e->a[(i) + (j) * e->a_stride]
#define B(i, j) e->b[(i) + (j) * e->b_stride]
#define C(i, j) e->c[(i) * e->c_down + (j) * e->c_across]

// The rows, or the columns, of `count` cells: from x, and before y.
int2 rows_of(const Equation* e, int first, int count) {
  return (int2)(e->row_starts[clamp(first, 0, e->cells_down)],
                e->row_starts[clamp(first + count, 0, e->cells_down)]);
}
int2 cols_of(const Equation* e, int first, int count) {
  return (int2)(e->col_starts[clamp(first, 0, e->cells_across)],
                e->col_starts[clamp(first + count, 0, e->cells_across)]);
}

// Takes from C(i, j) the terms of the solved rows `above`, and of the solved columns `before`.
void subtract_terms(const Equation* e, int i, int j, int2 above, int2 before) {
  Scalar sum = from_real(0);
#pragma unroll 4
  for (int k = above.x; k < above.y; k++) sum += times(A(i, k), C(k, j));
#pragma unroll 4
  for (int k = before.x; k < before.y; k++) sum += times(C(i, k), B(k, j));
  C(i, j) -= sum;
}

#define MOST_UNKNOWNS (PARTS == 2 ? 1 : 4)

// By elimination with complete pivoting. Returns whether a pivot had to be raised to `least`.
bool solve_cell(const Equation* e, int2 rows, int2 cols, Real least) {
  const int height = rows.y - rows.x, n = min(height * (cols.y - cols.x), MOST_UNKNOWNS);
  Scalar m[MOST_UNKNOWNS][MOST_UNKNOWNS + 1];
  int2 places[MOST_UNKNOWNS];
  for (int p = 0; p < n; p++) places[p] = (int2)(rows.x + p % height, cols.x + p / height);
  for (int p = 0; p < n; p++) {
    const int i = places[p].x, j = places[p].y;
    for (int q = 0; q < n; q++) {
      const int k = places[q].x, l = places[q].y;
      m[p][q] = (j == l ? A(i, k) : from_real(0)) + (i == k ? B(l, j) : from_real(0));
    }
    m[p][n] = C(i, j);
  }

  bool is_raised = false;
  for (int k = 0; k < n; k++) {
    int row = k, col = k;
    for (int p = k; p < n; p++) {
      for (int q = k; q < n; q++) {
        if (abs1(m[p][q]) > abs1(m[row][col])) row = p, col = q;
      }
    }
    Scalar x;
    for (int q = k; q <= n; q++) x = m[k][q], m[k][q] = m[row][q], m[row][q] = x;
    for (int p = 0; p < n; p++) x = m[p][k], m[p][k] = m[p][col], m[p][col] = x;
    const int2 place = places[k];
    places[k] = places[col];
    places[col] = place;
    if (abs1(m[k][k]) <= least) m[k][k] = from_real(least), is_raised = true;
    for (int p = k + 1; p < n; p++) {
      const Scalar factor = quotient(m[p][k], m[k][k]);
      for (int q = k + 1; q <= n; q++) m[p][q] -= times(factor, m[k][q]);
    }
  }
  for (int k = n - 1; k >= 0; k--) {
    const Scalar x = quotient(m[k][n], m[k][k]);
    for (int p = 0; p < k; p++) m[p][n] -= times(m[p][k], x);
    C(places[k].x, places[k].y) = x;
  }
  return is_raised;
}

// A group solves one tile of a wave. The first of them is `first` tiles down.
GROUP_KERNEL void solve_tiles(EQUATION_PARAMETERS, int wave, int first, Real least,
                              global int* flags, View is_raised) {
  const Equation equation = EQUATION, *const e = &equation;
  const int down = first + get_group_id(0), top = down * SIDE, left = (wave - down) * SIDE;
  const int height = min(SIDE, e->cells_down - top), width = min(SIDE, e->cells_across - left);
  for (int step = 0; step < height + width - 1; step++) {
    for (int cell = get_local_id(0); cell < height * width; cell += GROUP) {
      const int p = cell % height, q = cell / height;
      if (p + q < step) continue;
      const int2 rows = rows_of(e, top + p, 1), cols = cols_of(e, left + q, 1);
      const int2 above = rows_of(e, top + step - 1 - q, step > q);
      const int2 before = cols_of(e, left + step - 1 - p, step > p);
      for (int j = cols.x; j < cols.y; j++) {
        for (int i = rows.x; i < rows.y; i++) subtract_terms(e, i, j, above, before);
      }
      if (p + q == step && solve_cell(e, rows, cols, least)) atomic_or(flags + is_raised.offset, 1);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}

// A group takes the terms of a solved wave from one later tile.
GROUP_KERNEL void update_tiles(EQUATION_PARAMETERS, int wave) {
  const Equation equation = EQUATION, *const e = &equation;
  const int down = get_group_id(0), across = get_group_id(1);
  if (down + across <= wave || min(down, across) > wave) return;
  const int2 rows = rows_of(e, down * SIDE, SIDE), cols = cols_of(e, across * SIDE, SIDE);
  const int2 above = rows_of(e, (wave - across) * SIDE, SIDE);
  const int2 before = cols_of(e, (wave - down) * SIDE, SIDE);
  const int height = rows.y - rows.x;
  for (int k = get_local_id(0); k < height * (cols.y - cols.x); k += GROUP) {
    subtract_terms(e, rows.x + k % height, cols.x + k / height, above, before);
  }
}
