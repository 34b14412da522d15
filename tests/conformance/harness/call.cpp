#include "harness/call.h"

#include <cblas.h>

#include <cctype>
#include <cmath>
#include <cstring>

namespace conformance {
namespace {

// The value of a CBLAS enumerator, whose letters are given in the order of the values.
int enumerator(int first, std::string_view letters, char letter) {
  return first + static_cast<int>(letters.find(letter));
}

// Fortran routines take up to 13 addresses and then the lengths of up to 4 flags. The C calling
// conventions of our platforms let a caller pass more words than the function takes.
template <class Result>
void call_with_words(void* function, std::vector<void*> words, void* result) {
  words.resize(17, reinterpret_cast<void*>(std::size_t{1}));
  using W = void*;
  ThunkFor<Result(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W)>::call(function, words.data(),
                                                                            result);
}

}  // namespace

std::array<double, 4> rotm_matrix(const Case& c) {
  switch (c.form) {
    case -1: return {0.5, -1.5, 2, -0.5};
    case 0: return {1, -1.5, 2, 1};
    case 1: return {0.5, 1, -1, -0.5};
    default: return {1, 0, 0, 1};
  }
}

bool ignores_inputs(const Case& c) {
  const Kind kind = entry_of(c.name).routine->kind;
  return c.alpha == 0.0 && (kind == Kind::update || kind == Kind::product || kind == Kind::solve);
}

Call::Call(const Case& c, const Data& inputs, Guard guard) : entry_(entry_of(c.name)) {
  const Routine& routine = *entry_.routine;
  const std::array<Shape, 5> shapes = problem_of(c).shapes;
  for (const Slot slot : slots) {
    if (!routine.takes(slot_letters.substr(slot, 1))) continue;
    const Access access = guard == Guard::none || routine.writes(slot) ? Access::write
                          : ignores_inputs(c)                          ? Access::none
                                                                       : Access::read;
    arrays_[slot] =
        std::make_unique<Array>(entry_, shapes[slot], inputs.arrays[slot], access, guard, c.edge);
  }

  const auto flag = [&](int first, std::string_view letters, char letter) {
    if (!entry_.fortran) return enumerator(first, letters, letter);
    return c.seed % 2 == 0 ? int{letter} : std::tolower(letter);
  };
  integers_ = {{"layout", flag(CblasRowMajor, "RC", c.layout)},
               {"side", flag(CblasLeft, "LR", c.side)},
               {"uplo", flag(CblasUpper, "UL", c.uplo)},
               {"transa", flag(CblasNoTrans, "NTCR", c.transa)},
               {"transb", flag(CblasNoTrans, "NTCR", c.transb)},
               {"diag", flag(CblasNonUnit, "NU", c.diag)},
               {"m", c.m},
               {"n", c.n},
               {"k", c.k},
               {"kl", c.kl},
               {"ku", c.ku},
               {"lda", shapes[A].stride},
               {"ldb", shapes[B].stride},
               {"ldc", shapes[C].stride},
               {"incx", c.incx},
               {"incy", c.incy}};

  const Index size = entry_.is_single() ? 4 : 8;
  store_real(alpha_, size, c.alpha.real());
  store_real(alpha_ + size, size, c.alpha.imag());
  store_real(beta_, size, c.beta.real());
  store_real(beta_ + size, size, c.beta.imag());

  // rotm takes its form and then its matrix by columns, less what the form implies.
  const auto h = rotm_matrix(c);
  const bool diagonal = c.form == -1 || c.form == 1, others = c.form == -1 || c.form == 0;
  const double rotation[] = {static_cast<double>(c.form), diagonal ? h[0] : NAN,
                             others ? h[2] : NAN, others ? h[1] : NAN, diagonal ? h[3] : NAN};
  for (Index i = 0; i < 5; ++i) store_real(rotation_ + i * size, size, rotation[i]);

  std::memset(result_, 0xFF, sizeof result_);
  for (const std::string& parameter : routine.parameters()) {
    if (!entry_.fortran || parameter != "layout") arguments_.push_back(address_of(parameter));
  }
}

void* Call::address_of(const std::string& parameter) {
  if (parameter.ends_with("alpha")) return alpha_;
  if (parameter.ends_with("beta")) return beta_;
  if (parameter == "form") return rotation_;
  if (parameter == "result") return result_;
  if (integers_.contains(parameter)) return &integers_.at(parameter);
  return arrays_.at(slot_letters.find(parameter))->data();
}

void Call::invoke(void* function) {
  if (entry_.fortran) return invoke_fortran(function);
  entry_.routine->functions[entry_.type].thunk(function, arguments_.data(), result_);
}

void Call::invoke_fortran(void* function) {
  switch (entry_.returns()) {
    case 's': return call_with_words<float>(function, arguments_, result_);
    case 'd': return call_with_words<double>(function, arguments_, result_);
    case 'c': return call_with_words<std::complex<float>>(function, arguments_, result_);
    case 'z': return call_with_words<Value>(function, arguments_, result_);
    case 'i': return call_with_words<int>(function, arguments_, result_);
    default: return call_with_words<void>(function, arguments_, result_);
  }
}

Data Call::take_outputs() {
  Data outputs;
  for (const Slot slot : slots) {
    if (entry_.routine->writes(slot)) outputs.arrays[slot] = arrays_[slot]->take();
  }
  switch (entry_.returns()) {
    case 's': outputs.result = load_real(result_, 4); break;
    case 'd': outputs.result = load_real(result_, 8); break;
    case 'c': outputs.result = argument_at<std::complex<float>>(result_); break;
    case 'z': outputs.result = argument_at<Value>(result_); break;
    case 'i':
      outputs.result = entry_.fortran ? argument_at<int>(result_) - 1.0
                                      : static_cast<double>(argument_at<std::size_t>(result_));
      break;
    default: break;
  }
  return outputs;
}

std::optional<std::string> Call::stray_write() const {
  for (const Slot slot : slots) {
    if (!entry_.routine->writes(slot)) continue;
    if (const auto offset = arrays_[slot]->stray_write()) {
      return std::string("wrote outside its elements, at ") + slot_letters[slot] + '[' +
             std::to_string(*offset) + ']';
    }
  }
  return std::nullopt;
}

}  // namespace conformance
