// The products of the planes (residues.cl) on NVIDIA's matrix units, through inline PTX. NVIDIA_MMA
// is the architecture whose instructions it may use: 75 or 80.
//
// A work-group takes ACROSS tiles of one plane, and each warp 64 x 64 of that. The operands pass
// through a ring of STAGES steps in local memory, and a step is 32 values of k.
#define MMA_ITEMS (128 * ACROSS)
#define STEP_PIECES (2 * SIDE)               // of one tile
#define STAGE ((1 + ACROSS) * STEP_PIECES)   // the left tile, and then the right ones
#define COPIES (STAGE / MMA_ITEMS)

uint address_of(local const uint4* piece) { return (uint)(ulong)piece; }

// A piece on its way to local memory is started, finished, and then awaited with its whole step.
#if NVIDIA_MMA >= 80
uint4 start_copy(local uint4* to, global const uint4* from) {
  __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(address_of(to)), "l"(from) : "memory");
  return 0;
}
void finish_copy(local uint4* to, uint4 piece) {}
void end_of_step() { __asm__ volatile("cp.async.commit_group;" : : : "memory"); }
#define AWAIT_ALL_BUT(steps) __asm__ volatile("cp.async.wait_group %0;" : : "n"(steps) : "memory")
#else
uint4 start_copy(local uint4* to, global const uint4* from) { return *from; }
void finish_copy(local uint4* to, uint4 piece) { *to = piece; }
void end_of_step() {}
#define AWAIT_ALL_BUT(steps)
#endif

// Lane 4 g + q gets word q of the pieces that lanes g, 8 + g, 16 + g and 24 + g point at.
uint4 load_fragment(local const uint4* piece) {
  uint x, y, z, w;
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"(address_of(piece)) : "memory");
  return (uint4)(x, y, z, w);
}

// Adds a product of 16 x 32 by 32 x 8.
#if NVIDIA_MMA >= 80
void add_bytes(int* c, uint4 a, uint2 b) {
  __asm__ volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
                   "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
                   : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}
#else
void add_quarter_of_bytes(int* c, uint a, uint b) {
  __asm__ volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                   : "+r"(c[0]), "+r"(c[1]) : "r"(a), "r"(b));
}

void add_bytes(int* c, uint4 a, uint2 b) {
  add_quarter_of_bytes(c, a.x, b.x);
  add_quarter_of_bytes(c + 2, a.y, b.x);
  add_quarter_of_bytes(c, a.z, b.y);
  add_quarter_of_bytes(c + 2, a.w, b.y);
}
#endif

// One step of a warp: 4 blocks of 16 rows, and 4 pairs of blocks of 8 columns.
typedef struct {
  uint4 left[4], right[4];
} Fragments;

inline __attribute__((always_inline))
void load_fragments(Fragments* x, local const uint4* left, local const uint4* right) {
#pragma unroll
  for (int i = 0; i < 4; i++) {
    x->left[i] = load_fragment(left + 16 * i);
    x->right[i] = load_fragment(right + 16 * i);
  }
}

// Half of a step, so that the loads of the next can go between the halves.
inline __attribute__((always_inline))
void add_fragments(int (*sums)[8][4], const Fragments* x, int which) {
#pragma unroll
  for (int j = 2 * which; j < 2 * which + 2; j++) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      add_bytes(sums[i][2 * j], x->left[i], x->right[j].lo);
      add_bytes(sums[i][2 * j + 1], x->left[i], x->right[j].hi);
    }
  }
}

// This item's piece of each tile at the first step.
typedef struct {
  global const uint4* tiles[1 + ACROSS];
} Sources;

inline __attribute__((always_inline))
void start_step(uint4* pieces, local uint4* to, const Sources* from, int step) {
#pragma unroll
  for (int e = 0; e < COPIES; e++) {
    const int at = e * MMA_ITEMS;
    pieces[e] = start_copy(to + at, from->tiles[at / STEP_PIECES] + step * STEP_PIECES + at % STEP_PIECES);
  }
  end_of_step();
}

inline __attribute__((always_inline))
void finish_step(const uint4* pieces, local uint4* to) {
#pragma unroll
  for (int e = 0; e < COPIES; e++) finish_copy(to + e * MMA_ITEMS, pieces[e]);
}

kernel __attribute__((reqd_work_group_size(MMA_ITEMS, 1, 1)))
void multiply_planes(global const uint4* restrict left, int left_top,
                     global const uint4* restrict right, int right_top,
                     global const StoredReal* unused_result, View c, Sum sum,
                     global uint* restrict records) {
  local uint4 ring[STAGES * STAGE];
  const int2 tiles = tiles_of(&c), groups = (int2)(tiles.x, (tiles.y + ACROSS - 1) / ACROSS);
  const uint group = get_group_id(0), plane = group / (groups.x * groups.y);
  const int2 size = (int2)(SIDE, ACROSS * SIDE);
  const int2 origin = size * in_swaths(group % (groups.x * groups.y), groups);
  if (is_unwanted(&c, origin, size)) return;
  const int item = get_local_id(0), lane = item % 32, warp = item / 32;
  const int row = warp % 2 * 64, col = warp / 2 * 64;

  // Past the last tile or the last step, that one is copied again and not used.
  Sources sources;
  sources.tiles[0] = left + plane_of(left_top + origin.x, plane, &sum) + item;
#pragma unroll
  for (int t = 0; t < ACROSS; t++) {
    const int first = min(origin.y + t * SIDE, (int)c.cols - 1);
    sources.tiles[1 + t] = right + plane_of(right_top + first, plane, &sum) + item;
  }
  const int first = first_piece(&sum, origin.x) / 2, last = pieces_in(&sum) / 2 - 1;
  local const uint4* const own_left = ring + lane / 16 * SIDE + row + lane % 16;
  local const uint4* const own_right = ring + (1 + col / SIDE) * STEP_PIECES + lane / 8 % 2 * SIDE +
                                       col % SIDE + lane / 16 * 8 + lane % 8;

  uint4 pieces[COPIES];
#pragma unroll
  for (int s = 0; s < STAGES; s++) {
    start_step(pieces, ring + s * STAGE + item, &sources, min(first + s, last));
    finish_step(pieces, ring + s * STAGE + item);
  }
  AWAIT_ALL_BUT(STAGES - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  Fragments fragments[2];  // one is loaded while the other is multiplied
  load_fragments(fragments, own_left, own_right);

  int sums[4][8][4] = {{{0}}};
  int stage = 0;
#pragma unroll 1
  for (int step = first; step <= last; step += 2) {
#pragma unroll
    for (int turn = 0; turn < 2; turn++) {
      // After the barrier, all have this step in registers and can see the next in the ring.
      local uint4* const vacant = ring + stage + item;
      stage = stage == (STAGES - 1) * STAGE ? 0 : stage + STAGE;
      add_fragments(sums, fragments + turn, 0);
      AWAIT_ALL_BUT(STAGES - 2);
      barrier(CLK_LOCAL_MEM_FENCE);
      load_fragments(fragments + 1 - turn, own_left + stage, own_right + stage);
      start_step(pieces, vacant, &sources, min(step + turn + STAGES, last));
      add_fragments(sums, fragments + turn, 1);
      finish_step(pieces, vacant);
    }
  }
  AWAIT_ALL_BUT(0);

  if (origin.y + col >= c.cols) return;
  records += result_record(&c, origin.x, origin.y + col);
  if (plane == 0 && item % 128 == 0) records[0] = 0;
  records += plane * WORDS + word_of(row, col) + lane;
  const Modulus p = moduli[plane % MODULI];
#pragma unroll
  for (int e = 0; e < 32; e++) {
    records[word_of(e % 4 * 16, e / 4 * 8) - HEADER] = word_for(vload4(0, sums[e % 4][e / 4]), plane, &p);
  }
}
