// Judges a call of the library under test.
#pragma once

#include <string>
#include <vector>

#include "harness/oracle.h"

namespace conformance {

// Each returns nothing if all is well, and otherwise what was wrong and how to see it again.

std::string fault_in(const Case& c, const Data& inputs, Oracle oracle = Oracle::reference,
                     void* stand_in = nullptr);

std::string fault_in(const std::string& case_text);

// The first few faults. More than one thread is for large cases, whose oracle takes the time.
std::string faults_in(const std::vector<Case>& cases, Oracle oracle, int threads = 1);

}  // namespace conformance
