// The secular equation of a merge in divide and conquer: 1 + sum of weight / (pole - root) = 0.
// The poles ascend, and the weights are positive. A whole work-group calls each function.
#if DOUBLE
#define EPSILON DBL_EPSILON
#else
#define EPSILON FLT_EPSILON
#endif

// Pole x minus pole y, to full precision. The solver that uses this file defines it, since the SVD
// keeps the square roots of its poles.
Real pole_minus(Real x, Real y);

// `base` is the nearer pole, so the root's distance from every pole is known to full precision.
typedef struct {
  Real base, offset;
} Root;

Real pole_minus_root(Real pole, Root root) { return pole_minus(pole, root.base) - root.offset; }

typedef PASTE(REAL, 4) Real4;
Real4 plus4(Real4 x, Real4 y) { return x + y; }
Real4 group_sums(local Real4* tree, Real4 x) { FOLD_GROUP(Real4, tree, x, plus4) }
Real group_product(local Real* tree, Real x) { FOLD_GROUP(Real, tree, x, times) }

// The root in (0, 1) of c - a / y + b / (1 - y), where a > 0 and b >= 0.
Real root_of_model(Real a, Real b, Real c) {
  const Real sum = c + a + b, difference = c - a + b;
  const Real radical = sqrt(difference * difference + 4 * a * b);
  return sum > 0 ? 2 * a / (sum + radical) : (sum - radical) / (2 * c);
}

// The root above pole j. `all_weights` is their sum, or a bound on it. The root lies at a distance
// x from the nearer pole, on one `side` of it. A step solves a model with the same value and slope
// and only the two poles around it (Li's middle way). If that strays or is slow, it bisects.
Root secular_root(global const Real* poles, global const Real* weights, int count, int j,
                  Real all_weights, local Real4* tree) {
  const int model_steps = 64, all_steps = 192;
  // The weights bound x from below, and the last root from above.
  const Real ample = 4 * all_weights;
  const Real gap = j + 1 < count ? pole_minus(poles[j + 1], poles[j]) : ample;
  const Real least = gap / (gap + ample);
  Real base = poles[j], side = 1, x = gap / 2, low = least * weights[j], high = x;
  int is_found = false;  // PoCL 3 may lose a bool across a barrier
  for (int step = 0; step < all_steps && !is_found; step++) {
    // The terms behind x and ahead of it, and their slopes times the distance to that side's pole.
    Real4 sums = 0;
    for (int i = get_local_id(0); i < count; i += GROUP) {
      const Real inverse = 1 / (side * pole_minus(poles[i], base) - x), term = weights[i] * inverse;
      sums += inverse < 0 ? (Real4)(-term, 0, term * (x * inverse), 0)
                          : (Real4)(0, term, 0, term * ((gap - x) * inverse));
    }
    sums = group_sums(tree, sums);
    if (step == 0 && 1 + (sums.y - sums.x) < 0) {
      base = poles[j + 1];
      side = -1;
      low = least * weights[j + 1];
      sums = sums.yxwz;
    }
    const Real f = side + (sums.y - sums.x);
    if (f > 0) high = x;
    else low = x;

    const Real y = x / gap;
    Real next = gap * root_of_model(sums.z * y, sums.w * (1 - y), f + sums.z - sums.w);
    is_found = fabs(f) <= 4 * EPSILON * (1 + sums.x + sums.y);
    const bool is_trusted = low < next && next < high && step < model_steps;
    if (!is_found && !is_trusted) next = sqrt(low) * sqrt(high);
    if (low < next && next < high) x = next;
    else is_found = true;
  }
  const Root root = {base, side * x};
  return root;
}

// Loewner's formula gives the weight of pole i for which the computed roots are exact, and vectors
// made with that are orthogonal however close the roots lie. Returns sqrt(that / weights[i]).
Real loewner_gain(global const Real* poles, global const Real* weights, global const Real* bases,
                  global const Real* offsets, int count, int i, local Real* tree) {
  Real product = 1;
  for (int j = get_local_id(0); j < count; j += GROUP) {
    const Root root = {bases[j], offsets[j]};
    product *= pole_minus_root(poles[i], root) /
               (j == i ? -weights[i] : pole_minus(poles[i], poles[j]));
  }
  return sqrt(group_product(tree, product));
}
