// What the GROUP work-items of a group work out together. All must call these, and all get the
// result. `tree` is GROUP elements of local memory, which only these may use.

// A lone work-item waits for nobody, and PoCL 7 compiles its barriers under a condition wrongly.
#if GROUP == 1
#undef barrier
#define barrier(fences)
#endif

#if PARTS == 2
Real abs1(Scalar x) { return fabs(x.x) + fabs(x.y); }
Real magnitude(Scalar x) { return isnan(x.x) || isnan(x.y) ? x.x + x.y : hypot(x.x, x.y); }
bool is_zero(Scalar x) { return x.x == 0 && x.y == 0; }
#else
Real abs1(Scalar x) { return fabs(x); }
Real magnitude(Scalar x) { return fabs(x); }
bool is_zero(Scalar x) { return x == 0; }
#endif

// Each round folds four values into one, since a barrier costs more than a few loads.
#define FOLD_GROUP(Type, tree, x, fold)                                 \
  const int id = get_local_id(0);                                       \
  barrier(CLK_LOCAL_MEM_FENCE);                                         \
  tree[id] = x;                                                         \
  for (int left = GROUP; left >= 4; left /= 4) {                        \
    barrier(CLK_LOCAL_MEM_FENCE);                                       \
    const int reach = left / 4;                                         \
    if (id < reach) {                                                   \
      const Type near = fold(tree[id], tree[id + reach]);               \
      tree[id] = fold(near, fold(tree[id + 2 * reach], tree[id + 3 * reach])); \
    }                                                                   \
  }                                                                     \
  barrier(CLK_LOCAL_MEM_FENCE);                                         \
  return GROUP & 0xAAAA ? fold(tree[0], tree[GROUP > 1]) : tree[0];

Scalar plus(Scalar x, Scalar y) { return x + y; }
Scalar group_sum(local Scalar* tree, Scalar x) { FOLD_GROUP(Scalar, tree, x, plus) }

// A NaN wins.
Real larger(Real x, Real y) { return x > y || isnan(x) ? x : y; }
Real group_max(local Real* tree, Real x) { FOLD_GROUP(Real, tree, x, larger) }
