// The folds of core/operation.h. Each work-group folds a span of elements, always in one order.
enum { DOT, WIDE_DOT, NORM, ABS_SUM, SUM, ABS_ARGMAX, ABS_ARGMIN, ARGMAX, ARGMIN };

// A sum is (real part, imaginary part). A norm is the sums of (small, middling, large) squares.
// A search is (rank, position): the highest rank wins, and a NaN never does.
typedef PASTE(REAL, 4) Partial;

Partial from_scalar(Scalar x) {
#if PARTS == 2
  return (Partial)(x, 0, 0);
#else
  return (Partial)(x, 0, 0, 0);
#endif
}

// Beyond `edge` and below its inverse, values are brought nearer to 1 before they are squared.
Partial square(Real x, Real edge, Real shift) {
  const Real size = fabs(x), raised = size * shift, lowered = size * (1 / shift);
  if (size > edge) return (Partial)(0, 0, lowered * lowered, 0);
  if (size < 1 / edge) return (Partial)(raised * raised, 0, 0, 0);
  return (Partial)(0, size * size, 0, 0);
}

// What one element adds to a fold other than a dot.
Partial term(int kind, Partial x, int position, Real edge, Real shift) {
  const Real size = fabs(x.x) + fabs(x.y);
  const Real signed_size = PARTS == 2 ? size : x.x;
  switch (kind) {
    case NORM: return square(x.x, edge, shift) + square(x.y, edge, shift);
    case ABS_SUM: return (Partial)(size, 0, 0, 0);
    case SUM: return (Partial)(x.x + x.y, 0, 0, 0);
    case ABS_ARGMAX: return (Partial)(size, position, 0, 0);
    case ABS_ARGMIN: return (Partial)(-size, position, 0, 0);
    case ARGMAX: return (Partial)(signed_size, position, 0, 0);
    default: return (Partial)(-signed_size, position, 0, 0);
  }
}

Partial combined(int kind, Partial a, Partial b) {
  if (kind < ABS_ARGMAX) return a + b;
  return b.x > a.x || (b.x == a.x && b.y < a.y) ? b : a;
}

GROUP_KERNEL
void reduce(int kind, global const Stored* xs, View x, global const Stored* ys, View y, int span,
            Real edge, Real shift, global Partial* results) {
  local Partial tree[GROUP];
  const int id = get_local_id(0), begin = get_group_id(0) * span;
  const int end = min(begin + span, (int)x.rows);
  Partial own = kind < ABS_ARGMAX ? (Partial)(0) : (Partial)(-INFINITY, INFINITY, 0, 0);
  for (int i = begin + id; i < end; i += GROUP) {
    const Scalar u = element(xs, &x, i, 0);
    own = combined(kind, own,
                   kind <= WIDE_DOT ? from_scalar(times(u, element(ys, &y, i, 0)))
                                    : term(kind, from_scalar(u), i, edge, shift));
  }
  tree[id] = own;
  for (int reach = GROUP / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < reach) tree[id] = combined(kind, tree[id], tree[id + reach]);
  }
  if (id == 0) results[get_group_id(0)] = tree[0];
}
