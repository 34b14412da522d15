// Householder's reflectors of a panel Q whose R = L^H is known (Ballard and others, 2014).
//
// Step j would turn row j of Q into that of S R, for a diagonal S of signs, and take multiples of
// its vector off the other rows. So Q - S R = V U is an LU factorization, with no need to pivot.

// Where a column has no tail, LAPACK makes no reflection. A tau so near 2 may be such a column's.
#if DOUBLE
#define TAU_MARGIN (1024 * DBL_EPSILON)
#else
#define TAU_MARGIN (1024 * FLT_EPSILON)
#endif

// Overwrites the top square of Q with that of V and with U, and L with L S. The results are sound
// if Q is nearly orthonormal, and each column has a tail.
GROUP_KERNEL void rebuild_reflectors(global Scalar* qs, View q, global Scalar* ls, View l,
                                     global Scalar* taus, View tau, global int* is_sound,
                                     View verdict) {
  enum { COLUMN, ROW, ROW_OF_R };
  local Scalar shown[2][3][LAYERS * SIDE];  // in turn, so that one barrier serves each step
  local Scalar tree[GROUP];
  const int order = q.rows, x = get_local_id(0) % SIDE, y = get_local_id(0) / SIDE;

  Scalar own[LAYERS][LAYERS];  // element (x + SIDE i, y + SIDE k) of what is left of the square
#pragma unroll
  for (int e = 0; e < LAYERS * LAYERS; e++) {
    const int i = e % LAYERS, k = e / LAYERS, row = x + SIDE * i, col = y + SIDE * k;
    own[i][k] = y < SIDE && row < order && col < order ? qs[address(&q, row, col)] : from_real(0);
  }

  Real departure = 0;  // the square of |R - I|
  for (int first = 0; first < order; first += SIDE) {
    Scalar r[LAYERS];
#pragma unroll
    for (int k = 0; k < LAYERS; k++) {
      const int row = first + x, col = first + y + SIDE * k;
      const Scalar one = from_real(row == col);
      r[k] = y < SIDE && row <= col && col < order ? conjugate(ls[address(&l, col, row)]) : one;
      departure += dot(r[k] - one, r[k] - one);
    }

    Real own_sign = 0;
    Scalar own_inverse = from_real(0);
    for (int j = 0; j < SIDE; j++) {
      const int turn = (first + j) % 2;
#pragma unroll
      for (int i = 0; i < LAYERS; i++) {
        if (y == j) shown[turn][COLUMN][x + SIDE * i] = own[i][0];
        if (x == j && y < SIDE) {
          shown[turn][ROW][y + SIDE * i] = own[0][i];
          shown[turn][ROW_OF_R][y + SIDE * i] = r[i];
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      const Scalar alpha = shown[turn][COLUMN][j];
      const Real sign = -copysign((Real)1, real_part(alpha));
      const Scalar inverse = quotient(from_real(1), alpha - sign * shown[turn][ROW_OF_R][j]);
      if (x == j) own_sign = sign;
      if (y == j) own_inverse = inverse;
      Scalar down[LAYERS];
#pragma unroll
      for (int i = 0; i < LAYERS; i++) down[i] = times(shown[turn][COLUMN][x + SIDE * i], inverse);
#pragma unroll
      for (int k = 0; k < LAYERS; k++) {
        const int col = y % SIDE + SIDE * k;
        const Scalar u = shown[turn][ROW][col] - sign * shown[turn][ROW_OF_R][col];
#pragma unroll
        for (int i = 0; i < LAYERS; i++) {
          if ((i > 0 || x > j) && (k > 0 || y > j)) own[i][k] -= times(down[i], u);
        }
      }
    }

    if (x == y && first + x < order) {
      const Scalar t = from_real(1) - own[0][0] / (own_sign * real_part(r[0]));
      taus[address(&tau, first + x, 0)] = t;
      if (abs1(t - from_real(2)) < TAU_MARGIN) departure = INFINITY;
    }
#pragma unroll
    for (int i = 0; i < LAYERS; i++) {
      const int row = first + x, col = first + y, below = row + SIDE * i, right = col + SIDE * i;
      if (y < SIDE && col < below && below < order) {
        qs[address(&q, below, col)] = times(own[i][0], own_inverse);
      }
      if (y < SIDE && row <= right && right < order) {
        qs[address(&q, row, right)] = own[0][i] - own_sign * r[i];
        ls[address(&l, right, row)] = own_sign * conjugate(r[i]);
      }
    }
#pragma unroll
    for (int e = 0; e < LAYERS * LAYERS; e++) {
      const int i = e % LAYERS, k = e / LAYERS;
      if (i > 0 && k > 0) own[i - 1][k - 1] = own[i][k];
    }
  }
  departure = real_part(group_sum(tree, from_real(departure)));
  if (get_local_id(0) == 0) is_sound[verdict.offset] = departure < 0.0625f;
}
