// The products of the planes (residues.cl) on NVIDIA's matrix units, through inline PTX. NVIDIA_MMA
// is the architecture whose instructions it may use: 75 or 80.
//
// A work-group takes ACROSS tiles in a run of planes, and each warp 64 x 64 of that. The operands pass
// through a ring of STAGES steps in local memory, and a step is 32 values of k. Planes lie one after
// the other, so the ring does not drain between them; a sum with a skew needs a group for each.
#define MMA_ITEMS (128 * ACROSS)
#define STEP_PIECES (2 * SIDE)              // of one tile
#define STAGE ((1 + ACROSS) * STEP_PIECES)  // the left tile, and then the right ones
#define COPIES (STAGE / MMA_ITEMS)
#define INLINE inline __attribute__((always_inline))

uint address_of(local const void* place) { return (uint)(ulong)place; }

typedef struct {
  global const uint4* tiles[1 + ACROSS];  // at their first step
  int steps;
  local uint4* stages;
  uint4 in_flight[COPIES];
} Ring;

// A step is requested into a stage, and then delivered. After await_step and a barrier, all can read
// it. Each work-item copies a few pieces: in the background from sm_80 on, and else through registers.
INLINE void request_step(Ring* ring, int step, int stage) {
  if (step < ring->steps) {
#pragma unroll
    for (int e = 0; e < COPIES; e++) {
      const int at = e * MMA_ITEMS, item = get_local_id(0);
      global const uint4* const from = ring->tiles[at / STEP_PIECES] + step * STEP_PIECES + at % STEP_PIECES + item;
#if NVIDIA_MMA >= 80
      __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                       : : "r"(address_of(ring->stages + stage * STAGE + at + item)), "l"(from) : "memory");
#else
      ring->in_flight[e] = *from;
#endif
    }
  }
#if NVIDIA_MMA >= 80
  __asm__ volatile("cp.async.commit_group;" : : : "memory");
#endif
}

INLINE void deliver_step(const Ring* ring, int stage) {
#if NVIDIA_MMA < 80
#pragma unroll
  for (int e = 0; e < COPIES; e++) ring->stages[stage * STAGE + e * MMA_ITEMS + get_local_id(0)] = ring->in_flight[e];
#endif
}

INLINE void await_step(void) {
#if NVIDIA_MMA >= 80
  __asm__ volatile("cp.async.wait_group %0;" : : "n"(STAGES - 2) : "memory");
#endif
}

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

INLINE void load_fragments(Fragments* x, local const uint4* left, local const uint4* right) {
#pragma unroll
  for (int i = 0; i < 4; i++) {
    x->left[i] = load_fragment(left + 16 * i);
    x->right[i] = load_fragment(right + 16 * i);
  }
}

// Half of a step, so that the loads of the next can go between the halves.
INLINE void add_fragments(int (*sums)[8][4], const Fragments* x, int which) {
#pragma unroll
  for (int j = 2 * which; j < 2 * which + 2; j++) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      add_bytes(sums[i][2 * j], x->left[i], x->right[j].lo);
      add_bytes(sums[i][2 * j + 1], x->left[i], x->right[j].hi);
    }
  }
}

INLINE void store_sums(int (*sums)[8][4], int plane, global uint* words) {
  const Modulus p = moduli[plane % MODULI];
#pragma unroll
  for (int e = 0; e < 32; e++) {
    words[word_of(e % 4 * 16, e / 4 * 8) - HEADER] = word_for(vload4(0, sums[e % 4][e / 4]), plane, &p);
  }
}

kernel __attribute__((reqd_work_group_size(MMA_ITEMS, 1, 1)))
void multiply_planes(global const uint4* restrict left, int left_top,
                     global const uint4* restrict right, int right_top,
                     global const StoredReal* unused_result, View c, Sum sum,
                     global uint* restrict records) {
  local uint4 stages[STAGES * STAGE];
  const int2 tiles = tiles_of(&c), groups = (int2)(tiles.x, (tiles.y + ACROSS - 1) / ACROSS);
  const uint group = get_group_id(0), run = group / (groups.x * groups.y);
  const uint runs = get_num_groups(0) / (groups.x * groups.y);
  const int first = run * PLANES / runs, end = (run + 1) * PLANES / runs;
  const int2 size = (int2)(SIDE, ACROSS * SIDE);
  const int2 origin = size * in_swaths(group % (groups.x * groups.y), groups);
  if (is_unwanted(&c, origin, size)) return;
  const int item = get_local_id(0), lane = item % 32, warp = item / 32;
  const int row = warp % 2 * 64, col = warp / 2 * 64;

  // Past the last tile, that one is copied again and not used.
  const int skipped = first_piece(&sum, origin.x), steps = (pieces_in(&sum) - skipped) / 2;
  Ring ring = {.steps = (end - first) * steps, .stages = stages};
  ring.tiles[0] = left + plane_of(left_top + origin.x, first, &sum) + skipped * SIDE;
#pragma unroll
  for (int t = 0; t < ACROSS; t++) {
    const int first_col = min(origin.y + t * SIDE, (int)c.cols - 1);
    ring.tiles[1 + t] = right + plane_of(right_top + first_col, first, &sum) + skipped * SIDE;
  }
  local const uint4* const own_left = stages + lane / 16 * SIDE + row + lane % 16;
  local const uint4* const own_right = stages + (1 + col / SIDE) * STEP_PIECES + lane / 8 % 2 * SIDE +
                                       col % SIDE + lane / 16 * 8 + lane % 8;

#pragma unroll
  for (int s = 0; s < STAGES; s++) {
    request_step(&ring, s, s);
    deliver_step(&ring, s);
  }
  await_step();
  barrier(CLK_LOCAL_MEM_FENCE);
  Fragments fragments[2];  // one is loaded while the other is multiplied
  load_fragments(fragments, own_left, own_right);

  const bool is_within = origin.y + col < c.cols;
  records += result_record(&c, origin.x, origin.y + col);
  if (is_within && first == 0 && item % 128 == 0) records[0] = 0;
  records += word_of(row, col) + lane;

  int step = 0, stage = 0;
#pragma unroll 1
  for (int plane = first; plane < end; plane++) {
    int sums[4][8][4] = {{{0}}};
#pragma unroll 1
    for (const int last = step + steps; step < last; step += 2) {
#pragma unroll
      for (int turn = 0; turn < 2; turn++) {
        const int vacant = stage;
        if (++stage == STAGES) stage = 0;
        add_fragments(sums, fragments + turn, 0);

        // After the barrier, all have this step in registers and can see the next in the ring.
        await_step();
        barrier(CLK_LOCAL_MEM_FENCE);
        load_fragments(fragments + 1 - turn, own_left + stage * STAGE, own_right + stage * STAGE);
        request_step(&ring, step + turn + STAGES, vacant);
        add_fragments(sums, fragments + turn, 1);
        deliver_step(&ring, vacant);
      }
    }
    if (is_within) store_sums(sums, plane, records + plane * WORDS);
  }
}
