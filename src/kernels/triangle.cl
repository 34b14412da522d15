// The work along the diagonal of a packed triangle, which `multiply` cannot do.
// Each work-item keeps a strip of one column in registers.
#define STRIP 8
#define EDGE_ITEMS (GROUP < 64 ? GROUP : 64)
#define BLOCK_ROWS (128 / PARTS)
#define SOLVE_STRIPS (GROUP < BLOCK_ROWS / STRIP ? GROUP : BLOCK_ROWS / STRIP)
#define SOLVE_COLUMNS (GROUP / SOLVE_STRIPS)

// The packed rows of the strip from `top`. A short strip repeats the last row.
void find_rows(long* rows, const Corner* at, int top, int last) {
#pragma unroll
  for (int i = 0; i < STRIP; i++) rows[i] = left_row(at, min(top + i, last) * PARTS);
}

// Adds the ragged part of an upper triangular product, which `multiply` left out.
kernel __attribute__((reqd_work_group_size(EDGE_ITEMS, 1, 1)))
void multiply_edge(global const Real* restrict left, Corner left_at,
                   global const Real* restrict right, Corner right_at,
                   global Stored* result, View c, Sum sum) {
  const int j = get_global_id(0), top = get_global_id(1) * STRIP, last = c.rows - 1;
  if (j >= c.cols) return;
  long rows[STRIP];
  find_rows(rows, &left_at, top, last);
  right += right_row(&right_at, j);
  int begin[STRIP], end[STRIP];
  Scalar sums[STRIP];
#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    begin[i] = top + i + sum.skew / PARTS;
    end[i] = min(full_from(&sum, (top + i) * PARTS), sum.depth) / PARTS;
    sums[i] = 0;
  }
#pragma unroll 4
  for (int k = max(begin[0], 0); k < end[STRIP - 1]; k++) {
    const Scalar b = get_right(right, &right_at, k);
#pragma unroll
    for (int i = 0; i < STRIP; i++) {
      const Scalar with_k = sums[i] + times(get_left(left + rows[i], &left_at, k), b);
      if (begin[i] <= k && k < end[i]) sums[i] = with_k;
    }
  }
#pragma unroll
  for (int i = 0; i < STRIP; i++) {
    global Stored* target = result + address(&c, top + i, j);
    if (top + i <= last) *target = narrow(widen(*target) + sums[i]);
  }
}

// Solves a lower triangular block by substitution, which unlike an inverse is backward stable.
// The solution x replaces b as alpha x, and is packed as -x for the updates of the rows below.
//
// A group has a few columns, from top to bottom. Strips take turns: one is solved, and shown to
// those below it, which take it off their own rows. A group with too few items for all the strips
// makes several passes.
GROUP_KERNEL
void solve(global const Real* restrict left, Corner left_at,
           global Real* restrict right, Corner right_at,
           global Stored* restrict result, View b, Stored alpha, int is_unit) {
  local Scalar shown[BLOCK_ROWS][SOLVE_COLUMNS];
  const int column = get_local_id(0) % SOLVE_COLUMNS, j = get_group_id(0) * SOLVE_COLUMNS + column;
  const int last = b.rows - 1;
  for (int pass = 0; pass < BLOCK_ROWS; pass += SOLVE_STRIPS * STRIP) {
    const int top = pass + get_local_id(0) / SOLVE_COLUMNS * STRIP;
    const bool has_work = j < b.cols && top <= last;
    long rows[STRIP];
    find_rows(rows, &left_at, top, last);
    Scalar x[STRIP];
#pragma unroll
    for (int i = 0; i < STRIP; i++) {
      x[i] = has_work ? widen(result[address(&b, min(top + i, last), j)]) : from_real(0);
    }

    for (int turn = 0; turn <= min(last, pass + SOLVE_STRIPS * STRIP - 1); turn += STRIP) {
      if (has_work && turn > 0 && top >= turn) {
#pragma unroll
        for (int k = turn - STRIP; k < turn; k++) {
#pragma unroll
          for (int i = 0; i < STRIP; i++) {
            x[i] -= times(get_left(left + rows[i], &left_at, k), shown[k][column]);
          }
        }
      }
      if (has_work && top == turn) {
#pragma unroll
        for (int k = 0; k < STRIP; k++) {
          const int pivot = min(top + k, last);
          if (!is_unit) x[k] = quotient(x[k], get_left(left + rows[k], &left_at, pivot));
          shown[top + k][column] = x[k];
#pragma unroll
          for (int i = k + 1; i < STRIP; i++) {
            x[i] -= times(get_left(left + rows[i], &left_at, pivot), x[k]);
          }
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }

#pragma unroll
    for (int i = 0; i < STRIP; i++) {
      if (!has_work || top + i > last) continue;
      put_right(right + right_row(&right_at, j), &right_at, top + i, -x[i]);
      result[address(&b, top + i, j)] = narrow(scaled(widen(alpha), x[i]));
    }
  }
}
