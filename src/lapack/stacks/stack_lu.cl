// Gaussian elimination with partial pivoting on [A | B], for each member of a stack. L is not kept.
#define SCOUTS 16  // the lanes that search for a pivot

// Takes multiples of row k of m off its rows from `top` to `bottom`, from column `left` on, as it
// would take to clear column k of a.
void eliminate(Team team, global const Scalar* a, int n, int k, Scalar pivot, global Scalar* m,
               int width, int top, int bottom, int left) {
  const Grid grid = grid_of(team, width - left);
  for (int j = left + grid.x; j < width; j += grid.across) {
    const Scalar factor = quotient(m[k * width + j], pivot);
    for (int i = top + grid.y; i < bottom; i += grid.down) {
      m[i * width + j] -= times(a[i * n + k], factor);
    }
  }
}

void exchange_rows(Team team, global Scalar* m, int width, int one, int other, int left) {
  for (int j = left + team.lane; j < width; j += team.size) {
    const Scalar x = m[one * width + j];
    m[one * width + j] = m[other * width + j];
    m[other * width + j] = x;
  }
}

// B becomes the solution. With no columns, `bs` gets each determinant instead: the parts of its
// sign, and its logarithm.
GROUP_KERNEL void solve_members(global Scalar* as, global Real* bs, global uchar* doubts,
                                int members, int team_size, int n, int nrhs, int b_is_identity) {
  local Real sizes[GROUP];
  local Scalar candidates[GROUP];
  local int their_rows[GROUP];
  const Team team = team_of(team_size, members);
  const int scouts = min(team.size, SCOUTS);
  global Scalar* const a = as + team.member * n * n;
  global Scalar* const b = (global Scalar*)bs + team.member * n * nrhs;

  Real largest = 0;
  for (int e = team.lane; e < n * n; e += team.size) {
    largest = larger(largest, abs1(a[e]));
    if (b_is_identity) b[e] = from_real(e % (n + 1) == 0 ? 1 : 0);
  }
  largest = team_max(sizes, team, largest);

  int is_doubtful = 0;
  Scalar sign = from_real(1);
  Real logarithm = 0;
  for (int k = 0; k < n; k++) {
    Scalar pivot = from_real(0);
    int row = k;
    for (int i = team.lane < scouts ? k + team.lane : n; i < n; i += scouts) {
      const Scalar x = a[i * n + k];
      if (abs1(x) > abs1(pivot)) pivot = x, row = i;
    }
    candidates[get_local_id(0)] = pivot;
    their_rows[get_local_id(0)] = row;
    barrier(ALL_MEMORY);

    // The first of the largest, as in LAPACK.
    for (int scout = team.first; scout < team.first + scouts; scout++) {
      const Scalar x = candidates[scout];
      const int i = their_rows[scout];
      if (abs1(x) > abs1(pivot) || (abs1(x) == abs1(pivot) && i < row)) pivot = x, row = i;
    }
    exchange_rows(team, a, n, k, row, k);
    exchange_rows(team, b, nrhs, k, row, 0);
    barrier(ALL_MEMORY);

    eliminate(team, a, n, k, pivot, a, n, k + 1, n, k + 1);
    eliminate(team, a, n, k, pivot, b, nrhs, k + 1, n, 0);
    is_doubtful |= !is_sound(abs1(pivot), largest);
    if (nrhs == 0 && team.lane == 0) {
      sign = times(row == k ? sign : -sign, pivot / magnitude(pivot));
      logarithm += log(magnitude(pivot));
    }
    barrier(ALL_MEMORY);
  }
  if (team.lane == 0) doubts[team.member] = is_doubtful;
  if (team.lane == 0 && nrhs == 0) {
    global Real* const determinant = bs + team.member * (PARTS + 1);
    determinant[0] = real_part(sign);
#if PARTS == 2
    determinant[1] = sign.y;
#endif
    determinant[PARTS] = logarithm;
  }

  // The rows of B stay undivided until the end, so that one barrier serves each step.
  for (int k = n - 1; k >= 0; k--) {
    eliminate(team, a, n, k, a[k * n + k], b, nrhs, 0, k, 0);
    barrier(ALL_MEMORY);
  }
  for (int e = team.lane; e < n * nrhs; e += team.size) {
    b[e] = quotient(b[e], a[e / nrhs * (n + 1)]);
    if (!isfinite(abs1(b[e]))) doubts[team.member] = 1;
  }
}
