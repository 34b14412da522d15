// The head of every program: the element type, its arithmetic, and views.
// PARTS is 1 for real and 2 for complex elements. DOUBLE is the precision of the caller's arrays,
// and WIDE asks for arithmetic in double whatever that is. SOFT_DOUBLE stands in for DOUBLE on a
// device without double precision; soft_double.cl has its arithmetic.
#ifndef WIDE
#define WIDE 0
#endif
#ifndef SOFT_DOUBLE
#define SOFT_DOUBLE 0
#endif

// GROUP is how many work-items a group has: a power of two that may be as small as 1.
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

#if SOFT_DOUBLE
#define REAL ulong
#elif DOUBLE || WIDE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#else
#define REAL float
#endif
#if WIDE && !DOUBLE
#define STORED float
#else
#define STORED REAL
#endif

typedef REAL Real;          // what kernels compute in
typedef STORED StoredReal;  // what the caller's arrays hold

#if SOFT_DOUBLE
#define ONE (0x3FFul << 52)
Real negated(Real x) { return x ^ 1ul << 63; }
#else
#define ONE 1
Real negated(Real x) { return -x; }
Real sum_of(Real x, Real y) { return x + y; }
#endif

#if PARTS == 2
typedef PASTE(REAL, 2) Scalar;
typedef PASTE(STORED, 2) Stored;

Scalar widen(Stored x) { return (Scalar)(x.x, x.y); }
Stored narrow(Scalar x) { return (Stored)(x.x, x.y); }
Scalar from_real(Real x) { return (Scalar)(x, 0); }
Real real_part(Scalar x) { return x.x; }
Scalar conjugate(Scalar x) { return (Scalar)(x.x, negated(x.y)); }
bool is_one(Scalar x) { return x.x == ONE && x.y == 0; }
#else
typedef Real Scalar;
typedef StoredReal Stored;

Scalar widen(Stored x) { return x; }
Stored narrow(Scalar x) { return x; }
Scalar from_real(Real x) { return x; }
Real real_part(Scalar x) { return x; }
Scalar conjugate(Scalar x) { return x; }
bool is_one(Scalar x) { return x == ONE; }
#endif

#if SOFT_DOUBLE
Scalar times(Scalar x, Scalar y);
#elif PARTS == 2
Scalar times(Scalar x, Scalar y) { return (Scalar)(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x); }

// Smith's division, which never squares the divisor.
Scalar quotient(Scalar x, Scalar y) {
  if (fabs(y.x) < fabs(y.y)) {
    x = (Scalar)(x.y, -x.x);
    y = (Scalar)(y.y, -y.x);
  }
  const Real slope = y.y / y.x;
  return (Scalar)(x.x + x.y * slope, x.y - x.x * slope) / (y.x + y.y * slope);
}
#else
Scalar times(Scalar x, Scalar y) { return x * y; }
Scalar quotient(Scalar x, Scalar y) { return x / y; }
#endif

// A factor of one must not touch x: (1, 0) times an infinity has a NaN in it.
Scalar scaled(Scalar factor, Scalar x) { return is_one(factor) ? x : times(factor, x); }

// A Matrix (core/matrix.h) in a device buffer, as runtime/resident.h passes it.
enum { GENERAL, UNIT, SYMMETRIC, HERMITIAN };
typedef struct {
  long offset, rows, cols, row_stride, col_stride;
  long below, above, diagonal;
  int structure, conjugated;
} View;

long address(const View* v, long i, long j) {
  return v->offset + i * v->row_stride + j * v->col_stride;
}

bool stores(const View* v, long i, long j) {
  const long distance = j - i - v->diagonal;
  return -v->below <= distance && distance <= v->above;
}

// Whether the view has an element of its own at (i, j): one in its band, or on a unit diagonal.
bool holds(const View* v, long i, long j) {
  return stores(v, i, j) || (j - i == v->diagonal && v->structure == UNIT);
}

// That element.
Scalar element(global const Stored* data, const View* v, long i, long j) {
  const bool on_diagonal = j - i == v->diagonal;
  if (on_diagonal && v->structure == UNIT) return from_real(ONE);
  const Scalar x = widen(data[address(v, i, j)]);
  if (on_diagonal && v->structure == HERMITIAN) return from_real(real_part(x));
  return v->conjugated ? conjugate(x) : x;
}
