// Batches of gemm, as MKL and OpenBLAS declare them.
#pragma once

#include "netlib/level3.h"
#include "netlib/list.h"

namespace ferryblas::netlib {

// For the router, a batch is one product as deep as all of them together. `each_group` gives every
// group to its argument, and `by_host` makes the call of the host's own batch.
template <class T>
void multiply_batch(Call& call, auto each_group, auto by_host) {
  const auto has_terms = [](const Product<T>& p) { return p.a.cols != 0 && p.alpha != T{0}; };
  Shape shape;
  Index terms = 0;
  bool is_plain = true;
  each_group([&](const Group<T>& group) {
    const Product<T>& p = group.pattern;
    if (group.members.empty() || p.c.empty()) return;
    if (has_terms(p)) {
      if (terms == 0) shape = {p.c.rows, p.c.cols};
      terms += group.members.size() * p.c.rows * p.c.cols * p.a.cols;
      return;
    }
    is_plain = false;
    for (Index i = group.members.begin; i < group.members.end; ++i) {
      settle(call, p.beta, group[i].c);
    }
  });
  if (terms == 0) return;
  shape.k = ceil_div(terms, shape.m * shape.n);

  const auto describe = [=] {
    Batch<T> batch;
    each_group([&](const Group<T>& group) {
      if (!group.members.empty() && !group.pattern.c.empty() && has_terms(group.pattern))
        batch.groups.push_back(group);
    });
    return batch;
  };
  dispatch<T>(call, shape, describe, [=](auto host) { is_plain ? by_host(host) : host.repair(); });
}

template <class T>
Product<T> gemm_pattern(Layout layout, Trans transa, Trans transb, Shape shape, T alpha, Index lda,
                        Index ldb, T beta, Index ldc) {
  const auto [m, n, k] = shape;
  return {alpha, op<const T>(transa, layout, nullptr, m, k, lda),
          op<const T>(transb, layout, nullptr, k, n, ldb), beta,
          dense<T>(layout, nullptr, m, n, ldc)};
}

// The lists have an entry for each group, and a, b and c one for each product.
template <class T>
void gemm_batch(Call& call, Layout layout, List<Trans> transa, List<Trans> transb, List<Index> m,
                List<Index> n, List<Index> k, const T* alpha, const T* const* a, List<Index> lda,
                const T* const* b, List<Index> ldb, const T* beta, T* const* c, List<Index> ldc,
                Index groups, List<Index> sizes) {
  if (rejects(call, valid(layout), any, any, any, any, any, any, any, any, any, any, any, any, any,
              groups >= 0)) {
    return;
  }
  for (Index g = 0; g < groups; ++g) {
    if (rejects(call, any, valid(transa[g]), valid(transb[g]), m[g] >= 0, n[g] >= 0, k[g] >= 0, any,
                any, spans(lda[g], layout, m[g], k[g], transa[g]), any,
                spans(ldb[g], layout, k[g], n[g], transb[g]), any, any,
                spans(ldc[g], layout, m[g], n[g]), any, sizes[g] >= 0)) {
      return;
    }
  }
  const auto each_group = [=](auto visit) {
    Range members;
    for (Index g = 0; g < groups; ++g) {
      members = {members.end, members.end + sizes[g]};
      const Product<T> pattern = gemm_pattern(layout, transa[g], transb[g], {m[g], n[g], k[g]},
                                              alpha[g], lda[g], ldb[g], beta[g], ldc[g]);
      visit(Group<T>{pattern, {a}, {b}, {c}, members});
    }
  };
  multiply_batch<T>(call, each_group, [=, is_fortran = call.is_fortran](auto host) {
    if (is_fortran) {
      return host(transa.data, transb.data, m.data, n.data, k.data, alpha, a, lda.data, b, ldb.data,
                  beta, c, ldc.data, groups, sizes.data);
    }
    host.cblas(layout, transa.data, transb.data, m.data, n.data, k.data, alpha, a, lda.data, b,
               ldb.data, beta, c, ldc.data, groups, sizes.data);
  });
}

// A stride of 0 gives every product the same a or b.
template <class T>
void gemm_batch_strided(Call& call, Layout layout, Trans transa, Trans transb, Index m, Index n,
                        Index k, T alpha, const T* a, Index lda, Index stride_a, const T* b,
                        Index ldb, Index stride_b, T beta, T* c, Index ldc, Index stride_c,
                        Index size) {
  const bool has_results_apart = stride_c > 0 || size <= 1 || m == 0 || n == 0;
  if (rejects(call, valid(layout), valid(transa), valid(transb), m >= 0, n >= 0, k >= 0, any, any,
              spans(lda, layout, m, k, transa), stride_a >= 0, any,
              spans(ldb, layout, k, n, transb), stride_b >= 0, any, any, spans(ldc, layout, m, n),
              has_results_apart, size >= 0)) {
    return;
  }
  const auto each_group = [=](auto visit) {
    visit(Group<T>{gemm_pattern(layout, transa, transb, {m, n, k}, alpha, lda, ldb, beta, ldc),
                   {nullptr, a, stride_a},
                   {nullptr, b, stride_b},
                   {nullptr, c, stride_c},
                   {0, size}});
  };
  multiply_batch<T>(call, each_group, [=](auto host) {
    if (layout == Layout::columns) {
      return host(transa, transb, m, n, k, alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc,
                  stride_c, size);
    }
    host(transb, transa, n, m, k, alpha, b, ldb, stride_b, a, lda, stride_a, beta, c, ldc, stride_c,
         size);
  });
}

}  // namespace ferryblas::netlib
