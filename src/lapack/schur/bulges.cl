// One round of a sweep of the QR iteration. Chains of BULGES bulges, three rows apart, each move
// STEPS rows down their own square of the diagonal. The rest of the matrix then gets their
// reflectors, one by one, which takes fewer operations than a product with their accumulation.
//
// A bulge in row p is moved by a reflector on the rows from p, made from column p - 1. Only the rows
// and columns from `lo` and before `hi` take part, and a reflector that starts outside them is the
// identity. The first chain's square starts in row `corner`, and the others lie above it.
#define SQUARE (3 * BULGES + STEPS + 1)

// A chain's reflectors are kept as tau and the last two elements of v. The leading bulge is first.
#define KEPT (3 * BULGES * STEPS)

void reflect_row(Scalar tau, Scalar v1, Scalar v2, Scalar* x0, Scalar* x1, Scalar* x2) {
  const Scalar w = times(tau, *x0 + times(*x1, v1) + times(*x2, v2));
  *x0 -= w;
  *x1 -= times(w, conjugate(v1));
  *x2 -= times(w, conjugate(v2));
}

// Returns what x turns into. Unlike reflector() it needs no hypot, which every step would wait for.
Scalar make_short_reflector(Scalar x0, Scalar x1, Scalar x2, local Scalar* made) {
  made[0] = made[1] = made[2] = from_real(0);
  if (is_zero(x1) && is_zero(x2)) return x0;
  const bool is_small = dot(x0, x0) + dot(x1, x1) + dot(x2, x2) < LEAST_SQUARES_SUM;
  if (is_small) x0 *= RESCUE, x1 *= RESCUE, x2 *= RESCUE;
  const Real beta = -copysign(sqrt(dot(x0, x0) + dot(x1, x1) + dot(x2, x2)), real_part(x0));
  const Scalar head = x0 - from_real(beta);
  made[0] = -head / beta;
  made[1] = quotient(x1, head);
  made[2] = quotient(x2, head);
  return from_real(is_small ? beta * (1 / RESCUE) : beta);
}

// The three elements from x on, `step` apart.
void reflect_in_square(local const Scalar* reflector, bool is_column, local Scalar* x, int step) {
  Scalar r[3], y[3];
  for (int k = 0; k < 3; k++) r[k] = is_column ? conjugate(reflector[k]) : reflector[k];
  for (int k = 0; k < 3; k++) y[k] = x[k * step];
  reflect_row(r[0], r[1], r[2], y, y + 1, y + 2);
  for (int k = 0; k < 3; k++) x[k * step] = y[k];
}

#define H(i, j) square[(i) + (j) * SQUARE]

// is_split_at of lapack/schur/spectrum.h, but for a zero diagonal.
bool is_split_at(local const Scalar* square, int k, Real tiny) {
  const Real below = abs1(H(k, k - 1)), last = abs1(H(k, k));
  if (below > EPSILON * (abs1(H(k - 1, k - 1)) + last)) return false;
  const Real above = abs1(H(k - 1, k)), gap = abs1(H(k - 1, k - 1) - H(k, k));
  const Real unit = fmax(below, above) + fmax(last, gap);
  return fmin(below, above) * (fmax(below, above) / unit) <=
         fmax(tiny, EPSILON * fmin(last, gap) * (fmax(last, gap) / unit));
}

// A group has one chain. A bulge has three `shifts`: two numbers, and if they are the real part of a
// real matrix's conjugate pair, its imaginary part.
//
// As in LAPACK, the matrix may split after any bulge, and the next starts afresh below the split.
// Each bulge turns over the vectors that it passes, so this gives dominant eigenvalues, which split
// off at the top, LAPACK's signs.
GROUP_KERNEL void chase_chains(global Scalar* hs, View h, global Scalar* kepts, View kept, int lo,
                               int hi, int corner, global const Scalar* shifts, View shift,
                               Real tiny) {
  local Scalar square[SQUARE * SQUARE], reflectors[3 * BULGES];
  const int id = get_local_id(0), chain = get_group_id(0), top = corner - chain * SQUARE;
  const int first = lo - top, end = hi - top;
  for (int e = id; e < SQUARE * SQUARE; e += GROUP) {
    const int i = e % SQUARE, j = e / SQUARE;
    const bool is_inside = min(i, j) >= first && max(i, j) < end;
    square[e] = is_inside ? hs[address(&h, top + i, top + j)] : from_real(0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int step = 0; step < STEPS; step++) {
    const int lead = 3 * BULGES - 2 + step;
    for (int b = id; b < BULGES; b += GROUP) {
      const int p = lead - 3 * b, bulge = chain * BULGES + b;
      const bool moves = first <= p && p + 1 < end && 3 * bulge < shift.rows;
      Scalar x0 = from_real(0), x1 = x0, x2 = x0;
      if (moves) x0 = H(p, p - 1), x1 = H(p + 1, p - 1), x2 = H(p + 2, p - 1);
      const bool has_died = is_zero(x0) && is_zero(x1) && is_zero(x2);
      const bool starts = moves && (p == first || (has_died && !is_zero(H(p + 2, p + 1))));
      if (starts) {
        // The first column of (h - s[0]) (h - s[1]), over a factor that keeps it in range.
        global const Scalar* const s = shifts + shift.offset + 3 * bulge;
        const Scalar near = H(p, p) - s[1];
        const Real unit = abs1(near) + abs1(s[2]) + abs1(H(p + 1, p));
        if (unit != 0) {
          const Scalar below = H(p + 1, p) / unit;
          x0 = times(H(p, p) - s[0], near / unit) + times(s[2], s[2] / unit) +
               times(H(p, p + 1), below);
          x1 = times(below, near + (H(p + 1, p + 1) - s[0]));
          x2 = times(below, H(p + 2, p + 1));
        }
      }
      const Scalar beta = make_short_reflector(x0, x1, x2, reflectors + 3 * b);
      if (moves && !starts) H(p, p - 1) = beta, H(p + 1, p - 1) = H(p + 2, p - 1) = from_real(0);
      for (int k = 3 * b; k < 3 * b + 3; k++) {
        kepts[kept.offset + chain * KEPT + step * 3 * BULGES + k] = reflectors[k];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int e = id; e < BULGES * SQUARE; e += GROUP) {
      const int b = e / SQUARE, j = e % SQUARE, p = lead - 3 * b;
      if (j >= p) reflect_in_square(reflectors + 3 * b, true, &H(p, j), 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int e = id; e < BULGES * SQUARE; e += GROUP) {
      const int b = e / SQUARE, i = e % SQUARE, p = lead - 3 * b;
      if (i < p + 3) reflect_in_square(reflectors + 3 * b, false, &H(i, p), SQUARE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // No other bulge's next step reads what this changes.
    for (int b = id; b < BULGES; b += GROUP) {
      const int p = lead - 3 * b;
      if (is_split_at(square, p + 3, tiny)) H(p + 3, p + 2) = from_real(0);
      reflect_in_square(reflectors + 3 * b, false, &H(p + 3, p), SQUARE);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int e = id; e < SQUARE * SQUARE; e += GROUP) {
    const int i = e % SQUARE, j = e / SQUARE;
    if (min(i, j) >= first && max(i, j) < end) hs[address(&h, top + i, top + j)] = square[e];
  }
}

// A work-item loads this many elements before it uses any. It divides STEPS.
#define AHEAD 4

// Applies a chain's reflectors to one line, which has the elements from `first` and before `end` of
// its square. Only those under the chain are held, in registers.
void pass_chain_along(local const Scalar* reflectors, global Scalar* xs, long start, long stride,
                      int first, int end) {
#define HAS(k) (first <= (k) && (k) < end)
#define AT(k) xs[start + (k) * stride]
  Scalar x[3 * BULGES - 1 + AHEAD];
#pragma unroll
  for (int k = 0; k < 3 * BULGES - 1; k++) x[k] = HAS(1 + k) ? AT(1 + k) : from_real(0);
#pragma unroll 1
  for (int step = 0; step < STEPS; step += AHEAD) {
#pragma unroll
    for (int k = 3 * BULGES - 1; k < 3 * BULGES - 1 + AHEAD; k++) {
      x[k] = HAS(1 + step + k) ? AT(1 + step + k) : from_real(0);
    }
#pragma unroll
    for (int e = 0; e < AHEAD * BULGES; e++) {
      local const Scalar* const r = reflectors + 3 * (step * BULGES + e);
      Scalar* const under = x + e / BULGES + 3 * (BULGES - 1 - e % BULGES);
      reflect_row(r[0], r[1], r[2], under, under + 1, under + 2);
    }
#pragma unroll
    for (int k = 0; k < AHEAD; k++) {
      if (HAS(1 + step + k)) AT(1 + step + k) = x[k];
    }
#pragma unroll
    for (int k = 0; k < 3 * BULGES - 1; k++) x[k] = x[k + AHEAD];
  }
#pragma unroll
  for (int k = 0; k < 3 * BULGES - 1; k++) {
    if (HAS(1 + STEPS + k)) AT(1 + STEPS + k) = x[k];
  }
#undef HAS
#undef AT
}

// A work-item has one line and one chain. With `has_columns`, the lines are the columns of h to the
// right of the squares. Otherwise they are its rows above them, and before those the rows of z. Of
// h, only lines from `reach_begin` and before `reach_end` change.
GROUP_KERNEL void follow_chains(global Scalar* hs, View h, global const Scalar* kepts, View kept,
                                int lo, int hi, int corner, global Scalar* zs, View z,
                                int reach_begin, int reach_end, int has_columns) {
  local Scalar reflectors[KEPT];
  const int chain = get_group_id(1), top = corner - chain * SQUARE;
  for (int k = get_local_id(0); k < KEPT; k += GROUP) {
    const Scalar x = kepts[kept.offset + chain * KEPT + k];
    reflectors[k] = has_columns ? conjugate(x) : x;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const int id = get_global_id(0);
  const int row = reach_begin + id - z.rows, column = min(top + SQUARE, hi) + id;
  const bool is_of_z = !has_columns && id < z.rows;
  if (has_columns ? column >= reach_end : !is_of_z && row >= max(top, lo)) return;
  const long start = is_of_z       ? address(&z, id, top)
                     : has_columns ? address(&h, top, column)
                                   : address(&h, row, top);
  const long stride = is_of_z ? z.col_stride : has_columns ? h.row_stride : h.col_stride;
  pass_chain_along(reflectors, is_of_z ? zs : hs, start, stride, lo - top, hi - top);
}
