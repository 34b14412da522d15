// What packing and combine need of double precision, for a device that has none: a Real is the bits
// of a double. Whatever is not finite becomes NaN, which hands the element to the host.
#if SOFT_DOUBLE
#define NAN_BITS (0xFFFul << 51)

Real product_of(Real x, Real y) {
  const Binary a = taken_apart(x), b = taken_apart(y);
  if (max(a.exponent, b.exponent) == EXPONENT_NOT_FINITE) return NAN_BITS;
  const Binary product =
      normalized(mul_hi(a.digits, b.digits), a.digits * b.digits, a.exponent + b.exponent - 126);
  return ((x ^ y) & SIGN_BIT) | rounded(product);
}

Real sum_of(Real x, Real y) {
  const Real larger = x << 1 >= y << 1 ? x : y, smaller = x ^ y ^ larger;
  const Binary a = taken_apart(larger), b = taken_apart(smaller);
  if (a.exponent == EXPONENT_NOT_FINITE) return NAN_BITS;
  if (a.exponent - b.exponent > 62 || b.digits == 0) return a.digits == 0 ? x & y : larger;

  // As 128 bits, with the top one free for a carry.
  const int gap = a.exponent - b.exponent + 1;
  const ulong high = b.digits >> gap, low = b.digits << (64 - gap);
  const Binary sum = (x ^ y) & SIGN_BIT
                         ? normalized((a.digits >> 1) - high - (low != 0), -low, a.exponent - 126)
                         : normalized((a.digits >> 1) + high, low, a.exponent - 126);
  return sum.digits == 0 ? 0 : (larger & SIGN_BIT) | rounded(sum);
}

Scalar times(Scalar x, Scalar y) {
#if PARTS == 2
  return (Scalar)(sum_of(product_of(x.x, y.x), negated(product_of(x.y, y.y))),
                  sum_of(product_of(x.x, y.y), product_of(x.y, y.x)));
#else
  return product_of(x, y);
#endif
}
#endif
