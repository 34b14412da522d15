#include "lapack/pivoted_qr/drivers.h"
#include "lapack/self_check.h"

namespace ferryblas::lapack::self_check {
namespace {

template <class T>
double pivoted_qr_error(Index order) {
  const Index rows = std::min<Index>(order, 67);
  const Array<T> a(rows, order, 20), b(order, 2);
  const Dense former = dense(a), given = dense(b.row_block({0, rows}));
  std::vector<std::int32_t> jpvt(order);
  if (gelsy<T>(a, b, {jpvt.data(), false}, 1e-3) != rows) return 1;
  return error(former * dense(b), given);
}

}  // namespace

constinit const SelfCheck pivoted_qr{
    "geqp3, gelsy", 71, [](Type type, Index order) {
      return with_type(type, [&]<class T>(T) { return pivoted_qr_error<T>(order); });
    }};

}  // namespace ferryblas::lapack::self_check
