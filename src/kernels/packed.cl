// The operands of `multiply`, and what both versions of that kernel share.
//
// A packed operand is real and dense, with a row for each row (left) or column (right) of the
// product, and k running along the rows. It is a sequence of tiles of TILE_M or TILE_N rows, each
// contiguous, in an order that the multiply kernel chooses.
//
// A complex product is laid out as a real one of twice the height and depth: a + bi becomes
// [a -b; b a] on the left and [a b] on the right, so rows of the result alternate between parts.

// A position in a packed operand whose rows are `depth` long, all counted in reals.
typedef struct {
  long depth, row, k;
} Corner;

// Where an element lies in its tile: the sum of a term for its row and a term for its k. The slices
// of STEP values of k follow one another.
uint in_left_tile(uint row, uint k);
uint in_right_tile(uint row, uint k);

// Where a row, counted from the corner, has its element for k = 0.
long left_row(const Corner* at, uint row) {
  row += at->row;
  return row / TILE_M * TILE_M * at->depth + in_left_tile(row % TILE_M, 0);
}

long right_row(const Corner* at, uint row) {
  row += at->row;
  return row / TILE_N * TILE_N * at->depth + in_right_tile(row % TILE_N, 0);
}

// How far along its row an element lies, counted from the corner.
uint along_left(const Corner* at, uint k) { return in_left_tile(0, at->k + k); }
uint along_right(const Corner* at, uint k) { return in_right_tile(0, at->k + k); }

// Elements by their first row, and by a k that counts whole elements.
#if PARTS == 2
Scalar get_left(global const Real* row, const Corner* at, uint k) {
  row += along_left(at, 2 * k);
  return (Scalar)(row[0], row[in_left_tile(1, 0)]);
}
Scalar get_right(global const Real* row, const Corner* at, uint k) {
  row += along_right(at, 2 * k);
  return (Scalar)(row[0], row[in_right_tile(0, 1)]);
}
void put_left(global Real* row, const Corner* at, uint k, Scalar x) {
  row += along_left(at, 2 * k);
  row[0] = x.x;
  row[in_left_tile(1, 0)] = x.y;
  row[in_left_tile(0, 1)] = negated(x.y);
  row[in_left_tile(1, 1)] = x.x;
}
void put_right(global Real* row, const Corner* at, uint k, Scalar x) {
  row += along_right(at, 2 * k);
  row[0] = x.x;
  row[in_right_tile(0, 1)] = x.y;
}
#else
Scalar get_left(global const Real* row, const Corner* at, uint k) { return row[along_left(at, k)]; }
Scalar get_right(global const Real* row, const Corner* at, uint k) { return row[along_right(at, k)]; }
void put_left(global Real* row, const Corner* at, uint k, Scalar x) { row[along_left(at, k)] = x; }
void put_right(global Real* row, const Corner* at, uint k, Scalar x) { row[along_right(at, k)] = x; }
#endif

// Into either operand, at (row, k) from the corner.
void put_packed(global Real* packed, const Corner* at, int is_left, uint2 place, Scalar x) {
  if (is_left) {
    put_left(packed + left_row(at, place.x * PARTS), at, place.y, x);
  } else {
    put_right(packed + right_row(at, place.x), at, place.y, x);
  }
}

// What one launch of `multiply` adds up, in reals. Row r of an upper triangular left operand starts
// at k = r + skew. For a full operand, skew is so far below zero that no row starts late.
typedef struct {
  int depth, skew, accumulate;
} Sum;

// The first k from which every row of the tile that holds `row` is full. `multiply` starts there,
// and leaves the ragged part to `multiply_edge`, since a triangle's zeros must not be factors.
int full_from(const Sum* sum, int row) {
  const int past_edge = max(row / TILE_M * TILE_M + TILE_M + sum->skew, 0);
  return (past_edge + STEP - 1) / STEP * STEP;
}

// Which of so many tiles comes at this turn. Work-groups walk across the result in swaths of SWATH
// tiles, so that those which run together share their operands in the cache.
int2 in_swaths(uint turn, int2 tiles) {
  const uint top = turn / (SWATH * tiles.y) * SWATH;
  const uint height = min((uint)SWATH, tiles.x - top);
  const uint in_swath = turn - top * tiles.y;
  return (int2)(top + in_swath % height, in_swath / height);
}

#define TILE (int2)(TILE_M, TILE_N)

// The first row and column of this work-group's tile.
int2 tile_origin(const View* c) {
  return TILE * in_swaths(get_group_id(0), ((int2)(c->rows * PARTS, c->cols) + TILE - 1) / TILE);
}

// Whether a block of this size lies wholly in the triangle that c does not store.
bool is_unwanted(const View* c, int2 origin, int2 size) {
  const long least = origin.y - (origin.x + size.x - 1) / PARTS - c->diagonal;
  const long most = origin.y + size.y - 1 - origin.x / PARTS - c->diagonal;
  return least > c->above || most < -c->below;
}

// Moves on to this group's layer of a sum that is split along k.
void enter_layer(Corner* left, Corner* right, View* c, const Sum* sum) {
  const long layer = get_group_id(1);
  left->k += layer * sum->depth;
  right->k += layer * sum->depth;
  c->offset += layer * c->rows * c->cols;
}

// The result as one work-item sees it, from its own first row and column on, in reals. That row is
// even, or else all steps down from it are. A shallow product spends much of its time here, so each
// element takes only a few instructions.
typedef struct {
  global StoredReal* first;
  long row_step, col_step;
  int rows, cols, least, most;  // the last two bound the diagonals that c stores
  const View* c;
  int2 origin;
  global const uint* records;
} Result;

// After a product from integers, `multiply` does only what the guard's records say it has rejected.
#ifdef RECOMPUTING
bool is_tile_to_do(global const uint* records, const View* c, int2 origin);
bool is_element_to_do(const Result* r, int i, int j);
#else
bool is_tile_to_do(global const uint* records, const View* c, int2 origin) { return true; }
bool is_element_to_do(const Result* r, int i, int j) { return true; }
#endif

Result result_from(global StoredReal* data, const View* c, int row, int col,
                   global const uint* records) {
  const long distance = col - row / PARTS - c->diagonal, far = 1 << 20;
  return (Result){data + address(c, row / PARTS, col) * PARTS + row % PARTS,
                  c->row_stride * PARTS,
                  c->col_stride * PARTS,
                  c->rows * PARTS - row,
                  c->cols - col,
                  clamp(-c->below - distance, -far, far),
                  clamp(c->above - distance, -far, far),
                  c,
                  (int2)(row, col),
                  records};
}

bool is_stored(const Result* r, int i, int j) {
  return (i < r->rows) & (j < r->cols) & (j - i / PARTS >= r->least) & (j - i / PARTS <= r->most);
}

global StoredReal* place_of(const Result* r, int i, int j) {
  return r->first + j * r->col_step + i / PARTS * r->row_step + i % PARTS;
}

// Get many before putting any, or each load waits for the store before it.
Real get_result(const Result* r, int i, int j) { return is_stored(r, i, j) ? *place_of(r, i, j) : 0; }

void put_result(const Result* r, int i, int j, Real x) {
  if (is_stored(r, i, j) && is_element_to_do(r, i, j)) *place_of(r, i, j) = x;
}
