// Programs look for OpenBLAS's thread controls in libblas.so.3. Ours work the host's, whichever it
// is.
#include "host/installed.h"
#include "interpose/binding.h"

namespace ferryblas::api {

FERRYBLAS_WRAPPER void set_host_threads(interpose::Caller /*caller*/, int count) {
  if (const host::Library* library = host::default_blas()) library->set_threads(count);
}
FERRYBLAS_EXPORT_AS(openblas_set_num_threads, set_host_threads, helper)
FERRYBLAS_EXPORT_AS(goto_set_num_threads, set_host_threads, helper)

FERRYBLAS_WRAPPER int get_host_threads(interpose::Caller /*caller*/) {
  const host::Library* library = host::default_blas();
  return library != nullptr ? static_cast<int>(library->threads()) : 1;
}
FERRYBLAS_EXPORT_AS(openblas_get_num_threads, get_host_threads, helper)

}  // namespace ferryblas::api
