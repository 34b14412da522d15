// Turns rows of a packed operand into their scales and planes (residues.cl).

// sqrt(P / 2), rounded down. By Cauchy and Schwarz, no sum of a product then reaches P / 2.
#define LARGEST_NORM 0x1.21p62f

// Some elements of a row, in units of 2^exponent.
typedef struct {
  int exponent;
  float sum, squares, nonzeros;
} Norms;

Norms norms_of(ulong bits) {
  const Binary x = taken_apart(bits);
  const float size = significand(x);
  return (Norms){x.exponent, size, size * size, x.digits != 0};
}

// What is too small for a float counts as somewhat larger, which keeps the norm an upper bound.
Norms joined(Norms x, Norms y) {
  const int exponent = max(x.exponent, y.exponent);
  const float of_x = power_of_two(max(x.exponent - exponent, -60));
  const float of_y = power_of_two(max(y.exponent - exponent, -60));
  return (Norms){exponent, of_x * x.sum + of_y * y.sum,
                 of_x * of_x * x.squares + of_y * of_y * y.squares, x.nonzeros + y.nonzeros};
}

// The 2% covers the rounding of the floats, and leaves combine room to find its quotient.
Scale scale_for(Norms row) {
  if (row.nonzeros == 0) return (Scale){.unit = 1};
  const float norm = sqrt(1.02f * row.squares);
  const int growth = ilogb(LARGEST_NORM / norm);
  const float mean = row.sum / row.nonzeros * power_of_two(growth);
  return (Scale){.shift = growth - row.exponent, .norm = norm * power_of_two(growth), .unit = mean / 32};
}

// The row as a team of work-items reads it.
typedef struct {
  global const ulong* data;
  Corner at;
  int is_left, begin, end;
} Row;

ulong bits_at(const Row* row, int k) {
  if (k < row->begin || k >= row->end) return 0;
  return row->data[row->is_left ? along_left(&row->at, k) : along_right(&row->at, k)];
}

// Writes one piece of each plane. Returns how many of its elements were rounded, how many are
// faint, and the sum of their magnitudes.
uint4 split_piece(const Row* row, int piece, const Scale* scale, global uint4* to, int plane_size) {
  const float per_unit = 0x1p31f / scale->unit;
  uint limbs[PIECE][3], word[4] = {0, 0, 0, 0};
  uint4 counts = 0;
#pragma unroll
  for (int i = 0; i < PIECE; i++) {
    const ulong bits = bits_at(row, piece * PIECE + i);
    const Binary x = taken_apart(bits);
    const int dropped = 63 - x.exponent - scale->shift;
    const ulong size = dropped > 64 ? 0 : ((x.digits >> (dropped - 1)) + 1) >> 1;
    const uint magnitude = x.digits == 0 ? 0 : clamp((uint)(size >> 31) * per_unit, 1.0f, 127.0f);
    word[i / 4] += magnitude << (i % 4 * 8);
    counts += (uint4)(x.digits << max(64 - dropped, 0) != 0, magnitude == 1, magnitude, 0);

    const ulong positive = SIGN_BIT + (bits & SIGN_BIT ? -size : size);
    limbs[i][0] = positive & 0x3FFFFF;
    limbs[i][1] = positive >> 22 & 0x1FFFFF;
    limbs[i][2] = positive >> 43;
  }
  to[MAGNITUDES * plane_size] = vload4(0, word);

  // Each residue comes out 128 too large, and flipping its top bit makes it a signed byte.
#pragma unroll 1
  for (int m = 0; m < MODULI; m++) {
    const Modulus p = moduli[m];
    word[0] = word[1] = word[2] = word[3] = 0;
#pragma unroll
    for (int i = 0; i < PIECE; i++) {
      const uint x = mad24(limbs[i][2], p.power_43, mad24(limbs[i][1], p.power_22, limbs[i][0]));
      word[i / 4] += reduced(x + p.offset, &p) << (i % 4 * 8);
    }
    to[m * plane_size] = vload4(0, word) ^ 0x80808080;
  }
  return counts;
}

// A team of `team` work-items takes each row, and reads it twice: for its norm, and to split it.
GROUP_KERNEL
void split(global const ulong* restrict packed, Corner at, int is_left, int rows, Sum terms,
           int team, global uint4* restrict records, int first_row) {
  local Norms norms[GROUP];
  local uint4 counts[GROUP];
  const Sum sum = terms;
  const int item = get_local_id(0), teams = GROUP / team, member = item / teams;
  const int i = get_group_id(0) * teams + item % teams, pieces = i < rows ? pieces_in(&sum) : 0;
  Row row = {packed, at, is_left, full_from(&sum, i), sum.depth};
  row.at.k += get_group_id(1) * sum.depth;
  row.data += is_left ? left_row(&row.at, i) : right_row(&row.at, i);

  Norms found = norms_of(0);
  for (int piece = member; piece < pieces; piece += team) {
#pragma unroll
    for (int k = 0; k < PIECE; k++) found = joined(found, norms_of(bits_at(&row, piece * PIECE + k)));
  }
  norms[item] = found;
  barrier(CLK_LOCAL_MEM_FENCE);
  found = norms_of(0);
  for (int other = item % teams; other < GROUP; other += teams) found = joined(found, norms[other]);
  Scale scale = scale_for(found);

  global uint4* const planes = records + plane_of(first_row + i, 0, &sum) + i % SIDE;
  uint4 count = 0;
  for (int piece = member; piece < pieces; piece += team) {
    count += split_piece(&row, piece, &scale, planes + piece * SIDE, pieces * SIDE);
  }
  counts[item] = count;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (member > 0 || i >= rows) return;
  for (int other = item + teams; other < GROUP; other += teams) count += counts[other];
  scale.slack = found.exponent == EXPONENT_NOT_FINITE ? INFINITY : sqrt((float)count.x) / 2;
  scale.faint = count.y;
  scale.total = count.z;
  ((global Scale*)(records + operand_record(first_row + i, &sum)))[i % SIDE] = scale;
}
