// Bunch and Kaufman's factorization of a lower triangle, in three launches a column, and the steps
// of a solve with its factors. The host launches for every column, and never learns the size of a
// pivot: the launches for the second column of a 2 x 2 pivot do nothing.
//
// Within a panel, what remains of the matrix is a - l mirror(w)^T, where w = l d. The exchanges
// reach l and w but not the finished columns of a, which are then as LAPACK leaves them.

// All else is in the columns of two matrices, since each argument slows a launch down. COLUMN and
// RIVAL are the two columns that may become the pivot. Each group leaves the size of its largest
// element of either in a column of `work`, and the row in one of `ints`.
enum { COLUMN, RIVAL, SIZES, L = SIZES + 2, W = L + WIDTH };
enum { PIVOTS, IS_SECOND, ROWS };
#define WORK(j) (ws + work.offset + (j) * work.col_stride)
#define INTS(j) (is + ints.offset + (j) * ints.col_stride)
#define A(i, j) as[address(&a, i, j)]

// (1 + sqrt(17)) / 8 makes the bound on the growth of the elements least.
#if DOUBLE
#define ALPHA 0.6403882032022076
#else
#define ALPHA 0.6403882f
#endif

// What lies across the diagonal from x, and what x stands for on the diagonal.
Scalar mirror(Scalar x, int is_hermitian) { return is_hermitian ? conjugate(x) : x; }
Scalar on_diagonal(Scalar x, int is_hermitian) { return is_hermitian ? from_real(real_part(x)) : x; }

// Element `which` of the solution of [first above; below second] x = (b0, b1). The elements off the
// diagonal are the large ones, so dividing by them first keeps all in range.
Scalar solve_pair(Scalar first, Scalar above, Scalar below, Scalar second, Scalar b0, Scalar b1,
                  int which) {
  const Scalar p = quotient(first, above), q = quotient(second, below);
  b0 = quotient(b0, above);
  b1 = quotient(b1, below);
  return quotient(which == 0 ? times(q, b0) - b1 : times(p, b1) - b0, times(p, q) - from_real(1));
}

typedef struct {
  Real size;
  int row;
} Largest;

// Of equal elements LAPACK takes the first, which in a reversed matrix is the last.
Largest better(Largest x, Largest y, int is_reversed) {
  return y.size > x.size || (y.size == x.size && (y.row > x.row) == is_reversed) ? y : x;
}

Largest group_largest(local Largest* tree, Largest x, int is_reversed) {
#define BETTER(x, y) better(x, y, is_reversed)
  FOLD_GROUP(Largest, tree, x, BETTER)
}

// Of what `count` groups of an earlier launch have found. All launches of a column have as many.
Largest largest_of_groups(local Largest* tree, global const Scalar* sizes, global const int* rows,
                          int count, int is_reversed) {
  Largest best = {-1, 0};
  for (int g = get_local_id(0); g < count; g += GROUP) {
    const Largest found = {real_part(sizes[g]), rows[g]};
    best = better(best, found, is_reversed);
  }
  return group_largest(tree, best, is_reversed);
}

// Brings rows k and on of the COLUMN, or of the RIVAL, up to date, and searches off its diagonal.
GROUP_KERNEL void update_candidate(global const Scalar* as, View a, global Scalar* ws, View work,
                                   global int* is, View ints, int k, int done, int is_hermitian,
                                   int candidate) {
  local Largest tree[GROUP];
  const int i = k + get_global_id(0), is_reversed = a.row_stride < 0;
  const int groups = candidate == RIVAL ? get_num_groups(0) : 0;
  const Largest below = largest_of_groups(tree, WORK(SIZES), INTS(ROWS), groups, is_reversed);
  const int j = candidate == RIVAL ? below.row : k;

  // With no return before the last barrier, which PoCL would compile wrongly.
  const bool is_needed =
      !INTS(IS_SECOND)[k] && (candidate == COLUMN || abs1(WORK(COLUMN)[k]) < ALPHA * below.size);
  Largest own = {-1, k};
  if (is_needed && i < a.rows) {
    Scalar x = i >= j ? A(i, j) : mirror(A(j, i), is_hermitian);
#pragma unroll 8
    for (int t = 0; t < done; t++) x -= times(WORK(L + t)[i], mirror(WORK(W + t)[j], is_hermitian));
    WORK(candidate)[i] = i == j ? on_diagonal(x, is_hermitian) : x;
    if (i != j && abs1(x) >= 0) own.size = abs1(x);
    own.row = i;
  }
  own = group_largest(tree, own, is_reversed);
  if (get_local_id(0) != 0) return;
  WORK(SIZES + candidate)[get_group_id(0)] = from_real(own.size);
  INTS(ROWS + candidate)[get_group_id(0)] = own.row;
}

// Chooses the pivot, brings it to the front, and writes one column of the factors or two. A
// work-item has one row of them, and moves that row's element of the column that gives way.
GROUP_KERNEL void eliminate(global Scalar* as, View a, global Scalar* ws, View work, global int* is,
                            View ints, int k, int done, int is_hermitian) {
  local Largest tree[GROUP];
  const int i = k + get_global_id(0), is_reversed = a.row_stride < 0;
  const int groups = get_num_groups(0);
  const Largest below = largest_of_groups(tree, WORK(SIZES), INTS(ROWS), groups, is_reversed);
  const Real rest = largest_of_groups(tree, WORK(SIZES + RIVAL), INTS(ROWS + RIVAL), groups, 0).size;
  if (INTS(IS_SECOND)[k]) return;
  global const Scalar *column = WORK(COLUMN), *const rival = WORK(RIVAL);

  // Row and column `partner` change places with `last`, the last of the pivot's.
  int partner = k, last = k;
  const Real corner = abs1(column[k]);
  if (corner < ALPHA * below.size && corner < ALPHA * below.size * (below.size / rest)) {
    partner = below.row;
    if (abs1(rival[partner]) >= ALPHA * rest) {
      column = rival;
    } else {
      last = k + 1;
    }
  }

  // A finished row of w is zero, so that the update after the panel leaves its column alone.
  for (int t = get_global_id(0); t < done; t += get_global_size(0)) {
    WORK(L + t)[partner] = WORK(L + t)[last];
    WORK(W + t)[partner] = WORK(W + t)[last];
    WORK(W + t)[last] = from_real(0);
  }
  if (i >= a.rows) return;
  if (partner != last) {
    if (i == last) A(partner, partner) = A(i, i);
    if (last < i && i < partner) A(partner, i) = mirror(A(i, last), is_hermitian);
    if (partner < i) A(i, partner) = A(i, last);
  }

  const int origin = i == last ? partner : i == partner ? last : i;
  const Scalar x = column[origin];
  if (i <= last) {
    A(i, k) = x;
    INTS(PIVOTS)[i] = last == k ? partner + 1 : -partner - 1;
    if (i == k) return;
    A(i, i) = rival[partner];
    INTS(IS_SECOND)[i] = 1;
  } else if (last == k) {
    const Scalar pivot = column[partner];
    A(i, k) = WORK(L + done)[i] = is_zero(pivot) ? x : quotient(x, pivot);
    WORK(W + done)[i] = x;
  } else {
    const Scalar y = rival[origin], coupling = column[partner];
    for (int t = 0; t < 2; t++) {
      A(i, k + t) = WORK(L + done + t)[i] =
          solve_pair(column[k], coupling, mirror(coupling, is_hermitian), rival[partner], x, y, t);
      WORK(W + done + t)[i] = t == 0 ? x : y;
    }
  }
}

// The columns of `steps`: the row that each row changed places with, and the other row of its
// pivot, or else the row itself.
#define PARTNER(i) is[address(&steps, i, 0)]
#define MATE(i) is[address(&steps, i, 1)]

// Turns LAPACK's factors into a true triangle, by applying to each column the exchanges that came
// after it. The two columns of d receive the diagonal, and the other element in each row.
GROUP_KERNEL void separate_factors(global Scalar* as, View a, global const int* is, View steps,
                                   global Scalar* ds, View d, int is_hermitian) {
  const int j = get_global_id(0);
  if (j >= a.cols) return;
  ds[address(&d, j, 0)] = on_diagonal(A(j, j), is_hermitian);
  if (MATE(j) > j) {
    ds[address(&d, j, 1)] = mirror(A(j + 1, j), is_hermitian);
    ds[address(&d, j + 1, 1)] = A(j + 1, j);
    A(j + 1, j) = from_real(0);
  }
  for (int i = max(j, MATE(j)) + 1; i < a.rows; i++) {
    const int other = PARTNER(i);
    if (other == i) continue;
    const Scalar x = A(i, j);
    A(i, j) = A(other, j);
    A(other, j) = x;
  }
}

// x = inverse(d) b
GROUP_KERNEL void solve_blocks(global const Scalar* ds, View d, global const int* is, View steps,
                               global const Scalar* bs, View b, global Scalar* xs, View x) {
  const int groups = (b.rows + GROUP - 1) / GROUP, j = get_group_id(0) / groups;
  const int i = get_group_id(0) % groups * GROUP + get_local_id(0);
  if (i >= b.rows) return;
  const int top = min(i, MATE(i)), bottom = max(i, MATE(i));
  const Scalar first = element(ds, &d, top, 0), b0 = element(bs, &b, top, j);
  xs[address(&x, i, j)] =
      top == bottom ? quotient(b0, first)
                    : solve_pair(first, element(ds, &d, top, 1), element(ds, &d, bottom, 1),
                                 element(ds, &d, bottom, 0), b0, element(bs, &b, bottom, j), i - top);
}
