// Rebuilds the elements of a product from their residues (residues.cl), and guards them.

// For each modulus p, the multiple of P / p that leaves 1 when divided by p: its four words from the
// lowest, and then its share of P in units of 2^-20.
constant uint weights[MODULI][5] = {
    {0x02e00f01, 0x38869293, 0xc414656f, 0x055a110a, 135168},
    {0x1e9b2000, 0xa14a062a, 0xfb6e9b40, 0x247850d7, 921102},
    {0x1789df00, 0xb05acfa5, 0xe2f2d2c3, 0x1fffd89a, 808191},
    {0xbbbd6700, 0x87f9916b, 0xacf04661, 0x19f80a3f, 655882},
    {0x100dd100, 0xb97d6303, 0x2b052a8b, 0x16b10abb, 573108},
    {0x0d14b500, 0xc1cc75f8, 0x648a1736, 0x00dc8191, 21755},
    {0x2799c800, 0x4a076123, 0x9b984ac8, 0x1ff687bb, 807272},
    {0x7d646f00, 0xc9cfaa52, 0x134a76b4, 0x29292a13, 1039575},
    {0x151d0600, 0xc340b57b, 0x505de66c, 0x05705dbe, 137368},
    {0x0d603f00, 0xadc43fa0, 0x2e79c7ff, 0x16dca3fa, 577410},
    {0x74905e00, 0xdb0d2a75, 0x43831857, 0x0654790a, 159873},
    {0xbb44ad00, 0x490b99d0, 0x89424a89, 0x0d33892a, 333418},
    {0xb8ff4e00, 0xf617dc87, 0x9aee4461, 0x1b2745cf, 685799},
    {0xb14f0b00, 0xb41649fb, 0x86dd427c, 0x096367ec, 237115},
    {0xd63c3900, 0x0bcd579b, 0xe8e217d6, 0x1a57e7d4, 665340},
    {0x03d6f400, 0x62cc34ae, 0xf2435d63, 0x18f40d0e, 630232},
};
#define P_LOW 0x49e5694da9b2e100ul
#define P_HIGH 0x2984652cbaccc54ful

// The integer between -P / 2 and P / 2 that has byte `e` of each word as a residue.
Binary rebuilt(const uint* words, int e, ulong* sign) {
  ulong sum[3] = {0, 0, 0};
  uint top = 0, share = 1 << 19;
#pragma unroll
  for (int m = 0; m < MODULI; m++) {
    const uint residue = words[m] >> 8 * e & 255;
#pragma unroll
    for (int i = 0; i < 3; i++) sum[i] += (ulong)residue * weights[m][i];
    top += residue * weights[m][3];
    share = mad24(residue, weights[m][4], share);
  }
  // Less that many P. The result fits 128 bits, so what overflows them does not matter.
  const uint quotient = share >> 20;
  sum[0] += (ulong)quotient * (uint)-P_LOW;
  sum[1] += (ulong)quotient * (uint)(-P_LOW >> 32) + (sum[0] >> 32);
  sum[2] += (ulong)quotient * (uint)~P_HIGH + (sum[1] >> 32);
  top += quotient * (uint)(~P_HIGH >> 32) + (uint)(sum[2] >> 32);
  const ulong low = upsample((uint)sum[1], (uint)sum[0]), high = upsample(top, (uint)sum[2]);
  *sign = high & SIGN_BIT;
  return *sign ? normalized(~high + (low == 0), -low, 0) : normalized(high, low, 0);
}

bool may_be_whole(const Scale* row) { return row->shift < (row->slack == 0 ? 63 : 0); }

// Whether the element for row a and column b is sure to be within tolerance |a|.|b| of the truth.
// `size` is its magnitude, and `overlap` the product of the magnitudes' plane.
bool is_accurate(const Scale* a, const Scale* b, float size, float overlap, float tolerance) {
  const float error = a->slack * b->norm + a->norm * b->slack;
  if (!isfinite(error)) return false;
  if (error == 0 || overlap == 0) return true;  // nothing was rounded, or every term is zero

  // Two lower bounds on |a|.|b|. A faint magnitude may stand for next to nothing.
  const float doubtful = fmin(127 * a->faint, b->total) + fmin(127 * b->faint, a->total);
  const float least = fmax(size - error, (0.99f * overlap - doubtful) * a->unit * b->unit);

  // A row with a norm above 2^62 loses the last digits of whole numbers. Floating point has them
  // exactly, while their sums stay below 2^53.
  const int shift = a->shift + b->shift;
  if (may_be_whole(a) && may_be_whole(b) && least < power_of_two(clamp(54 + shift, -126, 127))) return false;
  return error <= tolerance * least;
}

// A work-item takes one word of each plane. The elements that it rejects stay as they are.
GROUP_KERNEL
void combine(global const uint4* restrict left, int left_top, global const uint4* restrict right,
             int right_top, global StoredReal* restrict result, View whole, Sum terms,
             float tolerance, global uint* restrict records) {
  View c = whole;
  const Sum sum = terms;
  c.offset += get_group_id(1) * c.rows * c.cols;
  const uint word = get_global_id(0) % WORDS, tile = get_global_id(0) / WORDS, down = tiles_of(&c).x;
  const int row = tile % down * SIDE + word / 32 % 8 * 16 + word / 4 % 8;
  const int col = tile / down * SIDE + word / 256 * 8 + word % 4 * 2;
  const Result own = result_from(result, &c, row, col, records);
  bool is_wanted[4];
#pragma unroll
  for (int e = 0; e < 4; e++) is_wanted[e] = is_stored(&own, e / 2 * 8, e % 2);
  if (!(is_wanted[0] | is_wanted[1] | is_wanted[2] | is_wanted[3])) return;

  records += result_record(&c, row, col);
  uint words[PLANES];
#pragma unroll
  for (int plane = 0; plane < PLANES; plane++) words[plane] = records[HEADER + plane * WORDS + word];
  global const Scale* const rows = (global const Scale*)(left + operand_record(left_top + row, &sum));
  global const Scale* const cols = (global const Scale*)(right + operand_record(right_top + col, &sum));
  const Scale a[2] = {rows[row % SIDE], rows[row % SIDE + 8]};
  const Scale b[2] = {cols[col % SIDE], cols[col % SIDE + 1]};
  Real before[4];
#pragma unroll
  for (int e = 0; e < 4; e++) before[e] = sum.accumulate ? get_result(&own, e / 2 * 8, e % 2) : 0;

  uint verdicts = 0;
#pragma unroll
  for (int e = 0; e < 4; e++) {
    ulong sign;
    Binary x = rebuilt(words, e, &sign);
    const float size = significand(x) * power_of_two(max(x.exponent, 0));
    const float overlap = expanded(words[MAGNITUDES] >> 8 * e & 255);
    x.exponent -= x.digits == 0 ? 0 : a[e / 2].shift + b[e % 2].shift;
    const Real value = PASTE(as_, REAL)(sign | rounded(x));
    if (!is_wanted[e]) continue;
    if (is_accurate(a + e / 2, b + e % 2, size, overlap, tolerance)) {
      *place_of(&own, e / 2 * 8, e % 2) = sum.accumulate ? sum_of(before[e], value) : value;
    } else {
      verdicts |= 1 << 8 * e;
    }
  }

  records[HEADER + word] = verdicts;
  if (verdicts == 0) return;
  for (uint e = 0, listed = atomic_add(records, popcount(verdicts)); e < 4 && listed < FEW; e++) {
    if (verdicts >> 8 * e & 1) records[++listed] = (col % SIDE + e % 2) * SIDE + row % SIDE + e / 2 * 8;
  }
}
