// Each member of a stack is worked on by a team of work-items, in place and by rows. A team's size
// is a power of two, and all teams of a group pass the same barriers.
#define ALL_MEMORY (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

typedef struct {
  int size;
  int first;  // of the group's work-items
  int lane;
  long member;
} Team;

// A team beyond the last member looks on at that one, with a lane that no loop reaches.
Team team_of(int size, int members) {
  const int id = get_local_id(0), member = get_group_id(0) * (GROUP / size) + id / size;
  const Team team = {size, id - id % size, member < members ? id % size : 1 << 24,
                     min(member, members - 1)};
  return team;
}

// A NaN wins.
Real team_max(local Real* shared, Team team, Real x) {
  shared[get_local_id(0)] = x;
  barrier(ALL_MEMORY);
  for (int lane = 0; lane < team.size; lane++) x = larger(x, shared[team.first + lane]);
  return x;
}

// How a team covers a block of so many columns: up to 32 lanes along a row, and the rest down.
typedef struct {
  int x, across, y, down;
} Grid;

Grid grid_of(Team team, int cols) {
  const int shift = min(32 - clz(max(cols, 1) - 1), min(31 - clz(team.size), 5));
  const Grid grid = {team.lane & ((1 << shift) - 1), 1 << shift, team.lane >> shift,
                     team.size >> shift};
  return grid;
}

// Whether a pivot is too far from 0 for rounding to have decided that, and safely within range.
bool is_sound(Real pivot, Real largest) {
#if DOUBLE
  const Real noise = 0x1p-35, least = 0x1p-960;
#else
  const Real noise = 0x1p-16f, least = 0x1p-100f;
#endif
  return pivot > noise * largest && pivot > least && pivot < 1 / least;
}
