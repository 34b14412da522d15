// The singular values of a real bidiagonal matrix, by bisection. `b` holds its two diagonals
// interleaved, which are the off-diagonal of the Golub-Kahan matrix. That has a zero diagonal, and
// the singular values and their negatives for eigenvalues.
#if DOUBLE
#define BITS 63
#define FROM_BITS(bits) as_double(bits)
#define TINY DBL_MIN
#define LEAST_VALUE (DBL_MIN / DBL_EPSILON)
#else
#define BITS 31
#define FROM_BITS(bits) as_float((uint)(bits))
#define TINY FLT_MIN
#define LEAST_VALUE (FLT_MIN / FLT_EPSILON)
#endif

// How many singular values are x or more. This count is exact for a matrix whose elements differ
// from b's in the last digits only (Demmel and Kahan), so small values are as accurate as large.
int count_from(global const Real* b, int length, Real x) {
  int count = 0;
  Real pivot = -x;
#pragma unroll 4
  for (int i = 0; i < length; i++) {
    pivot = -x - b[i] * (b[i] / pivot);
    if (fabs(pivot) < TINY) pivot = TINY;
    count += pivot > 0;
  }
  return count;
}

// Positive numbers are ordered as their bits are, so a value is found from its top bit down. A team
// of work-items tries all values of the next `digit_bits` bits at once, but for 0, which needs no
// trial. The largest comes first.
GROUP_KERNEL
void singular_values(global const Real* bs, View b, int digit_bits, int team, global Real* ss,
                     View s) {
  local int is_reached[GROUP];
  const int id = get_local_id(0), member = id % team, digit = member + 1;
  const int k = get_global_id(0) / team;
  ulong bits = 0;
  for (int shift = (BITS - 1) / digit_bits * digit_bits; shift >= 0; shift -= digit_bits) {
    const ulong trial = bits + ((ulong)digit << shift);
    is_reached[id] = digit < 1 << digit_bits && k < s.rows && trial >> BITS == 0 &&
                     count_from(bs + b.offset, b.rows, max(FROM_BITS(trial), LEAST_VALUE)) > k;
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong highest = 0;
    for (int other = 0; other < team; other++) {
      if (is_reached[id - member + other]) highest = other + 1;
    }
    bits += highest << shift;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (member == 0 && k < s.rows) ss[address(&s, k, 0)] = FROM_BITS(bits);
}
