#include "harness/run.h"

#include <cblas.h>
#include <ferryblas.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <mutex>
#include <stdexcept>

#include "harness/inputs.h"
#include "harness/libraries.h"

namespace conformance {
namespace {

// While it lives, a fault on a guard page names the case.
class FaultReport {
 public:
  explicit FaultReport(const Case& c) {
    message = "Stray access. Replay with: fuzz_blas --case '" + to_text(c) + "'\n";
    struct sigaction action = {};
    action.sa_flags = SA_RESETHAND;
    action.sa_handler = [](int) { std::ignore = write(2, message.data(), message.size()); };
    sigaction(SIGSEGV, &action, &former_);
  }
  ~FaultReport() { sigaction(SIGSEGV, &former_, nullptr); }

 private:
  static inline std::string message;
  struct sigaction former_ = {};
};

class MemoryCap {
 public:
  explicit MemoryCap(int mebibytes) : former_(setting("device_memory")) {
    if (mebibytes > 0) set(std::to_string(mebibytes) + "M");
  }
  ~MemoryCap() {
    if (setting("device_memory") != former_) set(former_);
  }

 private:
  static void set(const std::string& size) {
    if (SUBJECT(ferryblas_set)("device_memory", size.c_str()) != 0) std::abort();
  }

  std::string former_;
};

// Whether the call is surely one for a kernel. The library may settle the others as it likes.
bool has_work(const Case& c) {
  const Routine& routine = *entry_of(c.name).routine;
  const bool walks = routine.takes("incy")     ? c.incx != 0 && c.incy != 0
                     : routine.takes("layout") ? true
                                               : c.incx > 0;
  return has_elements(c) && problem_of(c).depth > 1 - routine.takes("layout") && walks &&
         !ignores_inputs(c) && c.form != -2 && !(routine.kind == Kind::scale && c.alpha == 1.0);
}

// OpenBLAS lends one buffer to call after call, and gathers a strided vector at its start.
void leave_nan_in_openblas() {
  constexpr int n = 1 << 14;
  static std::vector<float> x(std::size_t{2} * n, std::bit_cast<float>(~0U));  // NaN as doubles too
  openblas().function<decltype(cblas_stbsv)>("cblas_stbsv")(
      CblasColMajor, CblasLower, CblasNoTrans, CblasUnit, n, 0, x.data(), 1, x.data(), 2);
}

}  // namespace

bool on_device() { return setting("mode") == "device"; }

bool on_openblas() { return !on_device() && setting("host_blas") != reference().path(); }

bool on_host(std::string_view name) {
  const std::string path = setting("host_blas");
  return !on_device() && path.find(name, path.rfind('/') + 1) != std::string::npos;
}

Data run(const Case& c, const Data& inputs, void* stand_in) {
  // Tuned host libraries read a little past their arrays, as they did before we came between.
  const bool reads_exactly = !on_openblas() || stand_in != nullptr;
  Call call(c, poisoned(c, inputs), reads_exactly ? Guard::unmapped : Guard::read_only);
  {
    static std::mutex turn;
    const std::lock_guard lock(turn);
    const auto launches = SUBJECT(ferryblas_kernel_launches);
    const std::uint64_t before = launches();
    const MemoryCap cap(c.cap);
    if (on_openblas()) leave_nan_in_openblas();
    const FaultReport report(c);
    call.invoke(stand_in != nullptr ? stand_in : subject().symbol(c.name));
    const bool launched = launches() != before;
    if (!launched && on_device() && has_work(c)) throw std::runtime_error("launched no kernel");
    if (launched && setting("mode") == "host") throw std::runtime_error("launched a kernel");
  }
  Data outputs = call.take_outputs();
  if (const auto message = call.stray_write()) throw std::runtime_error(*message);
  return outputs;
}

}  // namespace conformance
