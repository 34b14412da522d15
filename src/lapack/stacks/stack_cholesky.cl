// Cholesky's factor in the lower triangle of each member of a stack, and zeros above it. Columns
// stay undivided until the end, so that one barrier serves each. Whatever is not finite in a row
// reaches that row's pivot.
GROUP_KERNEL void factor_members(global Scalar* as, global uchar* doubts, int members,
                                 int team_size, int n) {
  local Real sizes[GROUP];
  const Team team = team_of(team_size, members);
  global Scalar* const a = as + team.member * n * n;

  Real largest = 0;
  for (int i = team.lane; i < n; i += team.size) largest = larger(largest, real_part(a[i * n + i]));
  largest = team_max(sizes, team, largest);

  int is_doubtful = 0;
  for (int k = 0; k < n; k++) {
    const Real pivot = real_part(a[k * n + k]);
    is_doubtful |= !is_sound(pivot, largest);
    const Grid grid = grid_of(team, n - k - 1);
    for (int j = k + 1 + grid.x; j < n; j += grid.across) {
      const Scalar factor = conjugate(a[j * n + k]) / pivot;
      for (int i = j - grid.x + grid.y; i < n; i += grid.down) {
        if (i >= j) a[i * n + j] -= times(a[i * n + k], factor);
      }
    }
    barrier(ALL_MEMORY);
  }

  const Grid grid = grid_of(team, n);
  for (int j = grid.x; j < n; j += grid.across) {
    const Real root = sqrt(real_part(a[j * n + j]));
    for (int i = grid.y; i < n; i += grid.down) {
      if (i != j) a[i * n + j] = i > j ? a[i * n + j] / root : from_real(0);
    }
  }
  barrier(ALL_MEMORY);
  for (int i = team.lane; i < n; i += team.size) {
    a[i * n + i] = from_real(sqrt(real_part(a[i * n + i])));
  }
  if (team.lane == 0) doubts[team.member] = is_doubtful;
}
