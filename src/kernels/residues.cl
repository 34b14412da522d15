// Double precision from 8-bit products, by Ozaki, Uchino and Imamura's second scheme:
//
//   split      scales each row of a packed operand to integers, and reduces those by every modulus
//   multiply   makes one int8 product for each modulus, and reduces its sums to bytes
//   combine    rebuilds each element by the Chinese remainder theorem, and bounds its error
//   recompute  makes the elements whose bound is too large again, in floating point
//
// This file has what those steps share. They see only reals, since packing has undone the rest.
#define MODULI 16

// One more plane of bytes holds rough magnitudes, whose product bounds |A||B| from below.
#define MAGNITUDES MODULI
#define PLANES (MODULI + 1)

#define SIDE 128  // rows in a tile of an operand, and either side of a tile of the result
#define PIECE 16  // bytes of one row that lie together, as a uint4

typedef struct {
  uint value;
  uint reciprocal;          // ceil(2^39 / value), which divides exactly below 2^31
  uint power_22, power_43;  // those powers of two, reduced
  uint offset;              // 128 - 2^63, reduced
} Modulus;

#define MODULUS(p) \
  {p, ((1ul << 39) + p - 1) / p, (1ul << 22) % p, (1ul << 43) % p, (128 + p - (1ul << 63) % p) % p}

// They are pairwise coprime, and their product P has 125.4 bits.
constant Modulus moduli[MODULI] = {
    MODULUS(256), MODULUS(255), MODULUS(253), MODULUS(251), MODULUS(247), MODULUS(241),
    MODULUS(239), MODULUS(233), MODULUS(229), MODULUS(227), MODULUS(223), MODULUS(217),
    MODULUS(211), MODULUS(199), MODULUS(197), MODULUS(193)};

uint reduced(uint x, const Modulus* p) { return x - (mul_hi(x, p->reciprocal) >> 7) * p->value; }

// What split finds out about a row. Sizes are in the units of its integers.
typedef struct __attribute__((aligned(16))) {
  int shift;    // the integers are the row times 2^shift, rounded
  float norm;   // at least their 2-norm, and that of the row before it was rounded
  float slack;  // at least the 2-norm of the rounding errors; infinite with a NaN or an Inf
  float unit;   // of the magnitudes
  float faint;  // how many magnitudes are 1, which stands for anything below 2 but zero
  float total;  // of the magnitudes
} Scale;

// A split operand has a record for each tile of rows, and within that for each layer: the rows'
// scales, and then each plane as [piece][row]. Zeros fill the depth to a multiple of 64.
#define SCALES (SIDE * sizeof(Scale) / PIECE)

int pieces_in(const Sum* sum) { return (sum->depth + 63) / 64 * (64 / PIECE); }

long operand_record(int row, const Sum* sum) {
  const long record = row / SIDE * get_num_groups(1) + get_group_id(1);
  return record * (SCALES + PLANES * pieces_in(sum) * SIDE);
}

long plane_of(int row, int plane, const Sum* sum) {
  return operand_record(row, sum) + SCALES + plane * pieces_in(sum) * SIDE;
}

// The result has a record of words for each tile: how many elements the guard has rejected, the
// places of the first FEW of them, and then a byte for each element in each plane. combine leaves
// its verdicts in the first plane.
#define HEADER 256
#define WORDS (SIDE * SIDE / 4)

// Up to so many elements of a tile are recomputed one by one, and more by the multiply kernel.
#define FEW 128

int2 tiles_of(const View* c) { return ((int2)(c->rows * PARTS, c->cols) + SIDE - 1) / SIDE; }

long result_record(const View* c, int row, int col) {
  const int2 tiles = tiles_of(c);
  return ((get_group_id(1) * tiles.y + col / SIDE) * tiles.x + row / SIDE) *
         (HEADER + PLANES * WORDS);
}

// A word holds rows g and g + 8 of columns 2 q and 2 q + 1 in a block of 16 x 8, as lane 4 g + q of
// NVIDIA's matrix instructions does.
uint word_of(uint row, uint col) {
  return HEADER + (col % SIDE / 8 * 8 + row % SIDE / 16) * 32 + row % 8 * 4 + col % 8 / 2;
}
uint byte_of(uint row, uint col) { return row / 8 % 2 * 2 + col % 2; }

// Sums of magnitudes are kept as 5 bits of exponent and 3 of fraction, rounded down. Only 0 is 0.
// Past the operands' last rows a sum may be negative, and must still keep to its own byte.
uint compressed(int sum) { return sum <= 0 ? 0 : (as_uint((float)sum) >> 20) - (126 << 3); }
float expanded(uint byte) { return byte == 0 ? 0 : as_float((byte + (126 << 3)) << 20); }

// The word for four sums of a plane. A depth of at most 2^15 keeps them within 2^29.
uint word_for(int4 sums, int plane, const Modulus* p) {
  uint4 bytes;
  if (plane == MAGNITUDES) {
    bytes = (uint4)(compressed(sums.x), compressed(sums.y), compressed(sums.z), compressed(sums.w));
  } else {
    const uint4 positive = as_uint4(sums) + (p->value << 22);
    bytes = (uint4)(reduced(positive.x, p), reduced(positive.y, p), reduced(positive.z, p),
                    reduced(positive.w, p));
  }
  return bytes.x + (bytes.y << 8) + (bytes.z << 16) + (bytes.w << 24);
}

// The first piece in which a row from `top` on may hold more than zeros. It is a multiple of 4.
int first_piece(const Sum* sum, int top) {
  return min(max(top + sum->skew, 0) / 64 * (64 / PIECE), pieces_in(sum));
}
