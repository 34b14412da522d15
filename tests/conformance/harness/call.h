// The arguments of a case in memory, ready for a CBLAS or a Fortran function.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "harness/array.h"

namespace conformance {

// What goes into a call, or comes out of it. An index counts from 0, and is -1 for Fortran's 0.
struct Data {
  std::array<Values, 5> arrays;
  Value result = {};
};

class Call {
 public:
  // Unguarded calls are for oracles. A guarded one faults on an array that it need not touch.
  Call(const Case& c, const Data& inputs, Guard guard);

  // A flag, size or stride, for tests that spoil one.
  int& integer(const std::string& parameter) { return integers_.at(parameter); }

  void invoke(void* function);

  // The result and the arrays that the routine writes. Call it once.
  Data take_outputs();
  // After take_outputs(): a message if a canary has changed.
  std::optional<std::string> stray_write() const;

 private:
  void* address_of(const std::string& parameter);
  void invoke_fortran(void* function);

  const Entry& entry_;
  std::map<std::string, int> integers_;
  std::array<std::unique_ptr<Array>, 5> arrays_;
  std::vector<void*> arguments_;
  alignas(16) std::byte alpha_[16] = {}, beta_[16] = {}, rotation_[40] = {}, result_[16] = {};
};

// rotm's matrix by rows, with the ones and zeros that its form implies.
std::array<double, 4> rotm_matrix(const Case& c);

// Whether the case is one whose inputs play no part, because alpha is zero.
bool ignores_inputs(const Case& c);

}  // namespace conformance
