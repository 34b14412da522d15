// Solves a lower triangular block of a packed triangle by substitution, which unlike an inverse is
// backward stable.
//
// A group has a few columns, and cuts their rows into strips. A team of work-items, one for each
// column, keeps a strip in registers. Strips take turns: one is solved and shown to those below it,
// which take it off their own rows.
#define STRIPS 8
#define HEIGHT (16 / PARTS)
#define TEAM (GROUP < 32 ? GROUP : 32)
#define TEAMS (GROUP / TEAM)

typedef Scalar Square[HEIGHT][HEIGHT];  // by columns

// A team fetches the square in strip i and the columns of strip k. A short strip repeats its last row.
void fetch(local Square* to, global const Real* left, const Corner* at, int i, int k, int last) {
#pragma unroll 8
  for (int first = 0; first < HEIGHT * HEIGHT; first += TEAM) {
    const uint e = first + get_local_id(0) % TEAM;
    const int row = min(i * HEIGHT + (int)(e % HEIGHT), last), col = min(k * HEIGHT + (int)(e / HEIGHT), last);
    (*to)[e / HEIGHT][e % HEIGHT] = get_left(left + left_row(at, row * PARTS), at, col);
  }
}

// The solution x replaces b as alpha x, and is packed as -x for the updates of the rows below.
GROUP_KERNEL
void solve(global const Real* restrict left, Corner left_at,
           global Real* restrict right, Corner right_at,
           global Stored* restrict result, View b, Stored alpha, int is_unit) {
  local Square below[STRIPS] __attribute__((aligned(16))), diagonal[2] __attribute__((aligned(16)));
  local Scalar shown[HEIGHT][TEAM];
  const int member = get_local_id(0) % TEAM, team = get_local_id(0) / TEAM;
  const int j = get_group_id(0) * TEAM + member, last = b.rows - 1;
#define FOR_OWN_STRIPS \
  for (int own = 0, strip = team; own < STRIPS / TEAMS && strip * HEIGHT <= last; own++, strip += TEAMS)

  Scalar x[STRIPS / TEAMS][HEIGHT];
  FOR_OWN_STRIPS {
    if (strip == 0) fetch(diagonal, left, &left_at, 0, 0, last);
#pragma unroll
    for (int i = 0; i < HEIGHT; i++) {
      x[own][i] = j < b.cols ? widen(result[address(&b, min(strip * HEIGHT + i, last), j)]) : from_real(0);
    }
  }

  for (int turn = 0; turn * HEIGHT <= last; turn++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_OWN_STRIPS {
      if (strip > turn) fetch(below + strip, left, &left_at, strip, turn, last);
      if (strip == turn + 1) fetch(diagonal + strip % 2, left, &left_at, strip, strip, last);
      if (strip != turn || j >= b.cols) continue;
#pragma unroll
      for (int k = 0; k < HEIGHT; k++) {
        local const Scalar* const column = diagonal[turn % 2][k];
        if (!is_unit) x[own][k] = quotient(x[own][k], column[k]);
        shown[k][member] = x[own][k];
#pragma unroll
        for (int i = k + 1; i < HEIGHT; i++) x[own][i] -= times(column[i], x[own][k]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_OWN_STRIPS {
      if (strip <= turn || j >= b.cols) continue;
#pragma unroll 2
      for (int k = 0; k < HEIGHT; k++) {
#pragma unroll
        for (int i = 0; i < HEIGHT; i++) x[own][i] -= times(below[strip][k][i], shown[k][member]);
      }
    }
  }

  if (j >= b.cols) return;
  right += right_row(&right_at, j);
  FOR_OWN_STRIPS {
#pragma unroll
    for (int i = 0; i < HEIGHT; i++) {
      const int row = strip * HEIGHT + i;
      if (row > last) continue;
      put_right(right, &right_at, row, -x[own][i]);
      result[address(&b, row, j)] = narrow(scaled(widen(alpha), x[own][i]));
    }
  }
}
