// Doubles taken apart and put together with integer instructions, which a GPU with weak double
// precision runs far faster.
#define SIGN_BIT (1ul << 63)
#define INFINITY_BITS (0x7FFul << 52)

// A magnitude of digits 2^(exponent - 63). The top bit of the digits is set, unless they are 0.
typedef struct {
  ulong digits;
  int exponent;
} Binary;

enum { EXPONENT_OF_ZERO = -2000, EXPONENT_NOT_FINITE = 1024 };

Binary taken_apart(ulong bits) {
  const int biased = bits >> 52 & 2047;
  const ulong fraction = bits << 12 >> 1;
  if (biased != 0) return (Binary){fraction | 1ul << 63, biased - 1023};
  if (fraction == 0) return (Binary){0, EXPONENT_OF_ZERO};
  const int zeros = clz(fraction);
  return (Binary){fraction << zeros, -1022 - zeros};
}

// (high 2^64 + low) 2^exponent. The last digit is set if any that are cut off were.
Binary normalized(ulong high, ulong low, int exponent) {
  if (high == 0) {
    if (low == 0) return (Binary){0, EXPONENT_OF_ZERO};
    high = low;
    low = 0;
    exponent -= 64;
  }
  const int zeros = clz(high);
  return (Binary){high << zeros | low >> 1 >> (63 - zeros) | (low << zeros != 0),
                  exponent + 127 - zeros};
}

// The bits of the nearest double, with ties to even.
ulong rounded(Binary x) {
  const int biased = x.exponent + 1023, dropped = 11 + max(1 - biased, 0);
  if (biased >= 2047) return INFINITY_BITS;
  if (dropped > 64) return 0;
  const ulong kept = x.digits >> 1 >> (dropped - 1), rest = x.digits << (64 - dropped);
  return ((ulong)max(biased - 1, 0) << 52) + kept + ((rest | (kept & 1)) > 1ul << 63);
}

// 2^exponent, for an exponent of a normal float.
float power_of_two(int exponent) { return as_float((exponent + 127) << 23); }

// x / 2^x.exponent, to the precision of a float.
float significand(Binary x) { return (uint)(x.digits >> 32) * 0x1p-31f; }
