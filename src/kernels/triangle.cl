// The work along the diagonal of a packed triangle, which `multiply` cannot do.
// Each work-item has one column, and holds STRIP of its rows in registers at a time.
#define STRIP 8
#define COLUMN_ITEMS 64

// Adds the ragged part of an upper triangular product, which `multiply` left out, to one strip.
kernel __attribute__((reqd_work_group_size(COLUMN_ITEMS, 1, 1)))
void multiply_edge(global const Real* restrict left, Corner left_at,
                   global const Real* restrict right, Corner right_at,
                   global Stored* result, View c, Sum sum) {
  const int j = get_global_id(0), top = get_global_id(1) * STRIP;
  if (j >= c.cols) return;
  int begin[STRIP], end[STRIP];
  Scalar sums[STRIP];
#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    begin[i] = top + i + sum.skew / PARTS;
    end[i] = min(full_from(&sum, (top + i) * PARTS), sum.depth) / PARTS;
    sums[i] = 0;
  }
  const int height = min((int)c.rows - top, STRIP);
  for (int k = max(begin[0], 0); k < end[STRIP - 1]; k++) {
    const Scalar b = get_right(right, &right_at, j, k);
#pragma unroll
    for (int i = 0; i < STRIP; i++) {
      if (i < height && begin[i] <= k && k < end[i]) {
        sums[i] += times(get_left(left, &left_at, top + i, k), b);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    global Stored* target = result + address(&c, top + i, j);
    if (i < height) *target = narrow(widen(*target) + sums[i]);
  }
}

// Solves a lower triangular block by substitution, which unlike an inverse is backward stable.
// The solution x replaces b as alpha x, and is packed as -x for the updates of the rows below.
kernel __attribute__((reqd_work_group_size(COLUMN_ITEMS, 1, 1)))
void solve(global const Real* restrict left, Corner left_at, global Real* right, Corner right_at,
           global Stored* result, View b, Stored alpha, int is_unit) {
  const int j = get_global_id(0), last = b.rows - 1;
  if (j >= b.cols) return;
  for (int top = 0; top <= last; top += STRIP) {
    Scalar x[STRIP];
    int row[STRIP];  // a short last strip repeats its last row
#pragma unroll
    for (int i = 0; i < STRIP; i++) {
      row[i] = min(top + i, last);
      x[i] = widen(result[address(&b, row[i], j)]);
    }
#pragma unroll 4
    for (int k = 0; k < top; k++) {
      const Scalar known = get_right(right, &right_at, j, k);
#pragma unroll
      for (int i = 0; i < STRIP; i++) x[i] += times(get_left(left, &left_at, row[i], k), known);
    }
#pragma unroll
    for (int k = 0; k < STRIP; k++) {
      if (top + k > last) continue;
      if (!is_unit) x[k] = quotient(x[k], get_left(left, &left_at, top + k, top + k));
#pragma unroll
      for (int i = k + 1; i < STRIP; i++) {
        x[i] -= times(get_left(left, &left_at, row[i], top + k), x[k]);
      }
      put_right(right, &right_at, j, top + k, -x[k]);
      result[address(&b, top + k, j)] = narrow(scaled(widen(alpha), x[k]));
    }
  }
}
