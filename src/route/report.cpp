#include "route/report.h"

#include "ferryblas_error.h"
#include "route/call.h"
#include "route/cold_start.h"
#include "route/device_state.h"

namespace ferryblas::route {

void claim_device_or_throw() {
  if (!claim_device()) throw Error("a forked child cannot use its parent's OpenCL device");
}

void prepare_device(Type type) {
  claim_device_or_throw();
  stream::prepare(type);
  note_device_success(type, kernels::product);
  assume_warm(type);
}

void open_device(Type type) {
  claim_device_or_throw();
  if (const host::Library* library = host_blas())
    ColdStart::of(*library, type).open(*library, type);
  prepare_device(type);
}

std::optional<Index> order_from_which_gpu_wins(Type type, SquareCost solver) {
  const host::Library* library = host_blas();
  if (library == nullptr) return std::nullopt;
  claim_device_or_throw();
  ColdStart& cold_start = ColdStart::of(*library, type);
  if (!cold_start.open(*library, type)) throw Error("the GPU did not open");
  const Survey& survey = cold_start.survey(*library, type);
  std::optional<Index> order =
      survey.has_gpu ? winning_order(type, survey.machine, solver) : std::nullopt;
  while (order && is_small({*order, *order, *order}, type)) ++*order;
  return order;
}

}  // namespace ferryblas::route
