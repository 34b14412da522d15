// The implicit QL iteration for a small symmetric tridiagonal matrix, in one work-item. The signs
// of its vectors depend on each shift and each rotation, so those are the ones of LAPACK's steqr.
//
// d is the diagonal, e[i] couples i and i + 1, and `row` is one row of the vectors.
#if DOUBLE
#define SMALLEST DBL_MIN
#define SQUARE_LIMIT 504  // numbers of this exponent, or its negative, can be squared and summed
#else
#define SMALLEST FLT_MIN
#define SQUARE_LIMIT 56
#endif
#define ROUNDOFF (EPSILON / 2)

// One sweep more or less changes signs, so the roundings too are those of a plain build of LAPACK.
#pragma OPENCL FP_CONTRACT OFF

// hypot, for numbers that are not both zero. It is exact if one of them is.
Real hypotenuse(Real x, Real y) {
  const Real most = fmax(fabs(x), fabs(y)), ratio = fmin(fabs(x), fabs(y)) / most;
  return most * sqrt(1 + ratio * ratio);
}

// It turns (x, y) into (r, 0). As in LAPACK's lartg, the cosine is never negative.
typedef struct {
  Real c, s, r;
} Rotation;

Rotation rotation_for(Real x, Real y) {
  Rotation g = {1, 0, x};
  if (y == 0) return g;
  const Real small = ldexp((Real)1, -SQUARE_LIMIT);
  const bool is_small = fmax(fabs(x), fabs(y)) < small;
  if (is_small) {
    x /= small * small;
    y /= small * small;
  }
  const Real length = sqrt(x * x + y * y);
  g.r = x < 0 ? -length : length;
  g.c = fabs(x) / length;
  g.s = y / g.r;
  if (is_small) g.r *= small * small;
  return g;
}

void rotate_pair(Real c, Real s, Real* x, Real* y) {
  const Real turned = c * *x + s * *y;
  *y = c * *y - s * *x;
  *x = turned;
}

// Diagonalizes the leading 2 x 2 with the signs of LAPACK's laev2. The value that is larger in
// magnitude comes first, and the other is the determinant over it.
void solve_order_two(Real* d, Real* e, Real* row) {
  const Real sum = d[0] + d[1], difference = d[0] - d[1], twice = 2 * e[0];
  const Real gap = hypotenuse(difference, twice);
  const Real outer = (sum < 0 ? sum - gap : sum + gap) / 2;
  const int big = fabs(d[0]) > fabs(d[1]) ? 0 : 1;
  d[1] = sum == 0 ? -outer : d[big] / outer * d[1 - big] - e[0] / outer * e[0];
  d[0] = outer;
  e[0] = 0;

  // (x, y) is the vector of the value that lies nearer to the second diagonal element.
  const Real far = difference < 0 ? difference - gap : difference + gap;
  const bool is_steep = fabs(far) > fabs(twice);
  const Real tangent = is_steep ? -twice / far : -far / twice;
  const Real cosine = 1 / sqrt(1 + tangent * tangent);
  const Real x = is_steep ? tangent * cosine : cosine, y = is_steep ? cosine : tangent * cosine;
  const bool is_outer = (sum < 0) != (difference < 0);
  rotate_pair(is_outer ? x : -y, is_outer ? y : x, row, row + 1);
}

// Of the coupling between i and i + step, where step is 1 or -1.
int between(int i, int step) { return min(i, i + step); }

// Chases a bulge from `far` to `near`, with Wilkinson's shift from the near end.
void sweep(int near, int far, int step, Real* d, Real* e, Real* row) {
  const Real coupling = e[between(near, step)];
  const Real slope = (d[near + step] - d[near]) / (2 * coupling);
  Real x = d[far] - d[near] + coupling / (slope + copysign(hypotenuse(slope, 1), slope));
  Real moved = 0;  // from d[i] to the element before it
  Rotation g = {1, 1, 0};
  for (int i = far; i != near; i -= step) {
    const Real next = e[between(i, -step)], kept = g.c * next;
    g = rotation_for(x, g.s * next);
    if (i != far) e[between(i, step)] = g.r;
    const Real element = d[i] - moved, t = (d[i - step] - element) * g.s + 2 * g.c * kept;
    moved = g.s * t;
    d[i] = element + moved;
    x = g.c * t - kept;
    rotate_pair(g.c, g.s, row + i, row + i - step);
  }
  d[near] -= moved;
  e[between(near, step)] = x;
}

// For an unreduced block. Values converge at its smaller end, which keeps those of a graded block.
void iterate(int n, Real* d, Real* e, Real* row) {
  const int step = fabs(d[n - 1]) < fabs(d[0]) ? -1 : 1, last = step > 0 ? n - 1 : 0;
  for (int near = n - 1 - last, sweeps = 0; near != last && sweeps <= 30 * n;) {
    int far = near;
    for (; far != last; far += step) {
      Real* const coupling = e + between(far, step);
      const Real negligible = ROUNDOFF * ROUNDOFF * fabs(d[far]) * fabs(d[far + step]) + SMALLEST;
      if (*coupling * *coupling > negligible) continue;
      *coupling = 0;
      break;
    }
    if (far == near) {
      near += step;
    } else if (far == near + step) {
      const int first = min(near, far);
      solve_order_two(d + first, e + first, row + first);
      near = far;
    } else {
      sweep(near, far, step, d, e, row);
      sweeps++;
    }
  }
}

void shift_block(int n, Real* d, Real* e, int exponent) {
  for (int i = 0; i < n; i++) {
    d[i] = ldexp(d[i], exponent);
    e[i] = ldexp(e[i], exponent);
  }
}

void exchange(Real* x, Real* y) {
  const Real former = *x;
  *x = *y;
  *y = former;
}

// Leaves the values in d in ascending order, and zeros in e unless it fails. e[n - 1] is zero.
void steqr(int n, Real* d, Real* e, Real* row) {
  Real most = 0;
  for (int begin = 0, i = 0; i < n; i++) {
    most = fmax(most, fmax(fabs(d[i]), fabs(e[i])));
    if (i + 1 < n && fabs(e[i]) > sqrt(fabs(d[i])) * sqrt(fabs(d[i + 1])) * ROUNDOFF) continue;
    e[i] = 0;
    if (i > begin) {
      // The larger the block is made, the smaller the couplings whose squares still count.
      const int order = i + 1 - begin, exponent = SQUARE_LIMIT - ilogb(fmax(most, SMALLEST));
      shift_block(order, d + begin, e + begin, exponent);
      iterate(order, d + begin, e + begin, row + begin);
      shift_block(order, d + begin, e + begin, -exponent);
    }
    begin = i + 1;
    most = 0;
  }

  // A selection sort, which decides the order of equal values.
  for (int front = 0; front < n; front++) {
    int least = front;
    for (int i = front + 1; i < n; i++) least = d[i] < d[least] ? i : least;
    exchange(d + front, d + least);
    exchange(row + front, row + least);
  }
}

#pragma OPENCL FP_CONTRACT ON
