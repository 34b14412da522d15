// The reflector I - tau v v^H whose adjoint turns (alpha, tail) into (beta, 0), with the signs that
// LAPACK's larfg chooses. Its vector v is (1, scale * tail).
typedef struct {
  Real beta;
  Scalar tau, scale;
} Reflector;

// The caller keeps the vector's norm well inside the range.
Reflector reflector(Scalar alpha, Real norm_of_tail) {
#if PARTS == 2
  const Real rest = hypot(alpha.y, norm_of_tail);
#else
  const Real rest = norm_of_tail;
#endif
  Reflector h = {real_part(alpha), from_real(0), from_real(0)};
  if (rest == 0) return h;
  h.beta = -copysign(hypot(real_part(alpha), rest), real_part(alpha));
  h.tau = (from_real(h.beta) - alpha) / h.beta;
  if (norm_of_tail != 0) h.scale = quotient(from_real(1), alpha - from_real(h.beta));
  return h;
}

// A smaller sum of squares may have lost digits to underflow.
#if DOUBLE
#define LEAST_SQUARES_SUM (DBL_MIN / DBL_EPSILON)
#else
#define LEAST_SQUARES_SUM (FLT_MIN / FLT_EPSILON)
#endif

// Brings the squares of elements at either end of the range well inside it.
#if DOUBLE
#define RESCUE 0x1p600
#else
#define RESCUE 0x1p100f
#endif
