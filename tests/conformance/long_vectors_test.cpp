// Shapes that the table's draws do not reach: vectors that outgrow the device's memory, and
// matrices with few rows or columns.

#include "harness/check.h"
#include "harness/draw.h"
#include "support/catch.h"

using namespace conformance;

namespace {

// With every combination of flags.
std::string faults_of(std::initializer_list<std::string> names, const std::string& fields) {
  std::vector<Case> cases;
  for (const std::string& name : names) {
    for (const Case& flags : flag_combinations(entry_of("cblas_" + name))) {
      cases.push_back(parse_case(to_text(flags) + ' ' + fields));
    }
  }
  return faults_in(cases, Oracle::reference);
}

}  // namespace

TEST_CASE("Bands whose vectors go in sections", "[level2]") {
  const std::string fields = GENERATE("k=0", "k=2 incx=-1") + std::string(" n=17000 cap=1");
  CHECK(faults_of({"zhbmv", "dsbmv"}, fields + " alpha=2 beta=3 incy=-2") == "");
  CHECK(faults_of({"ztbmv", "ztbsv"}, fields) == "");
  CHECK(faults_of({"zgbmv"}, fields + " m=40 kl=3 ku=20 beta=2") == "");
}

TEST_CASE("Products of a vector and a few long lines", "[level2]") {
  const std::string shape = GENERATE("m=3 n=40000", "m=130 n=1100");
  CHECK(faults_of({"sgemv", "zgemv"}, shape + " alpha=2 beta=3 incy=-1 cap=1") == "");
}

TEST_CASE("Level 3 with one row or one column", "[level2]") {
  const std::string shape = GENERATE("m=1 n=300", "m=300 n=1");
  CHECK(faults_of({"zgemm", "zhemm", "ztrmm", "ztrsm"}, shape + " k=40 alpha=(2,1) beta=3 cap=1") ==
        "");
}

TEST_CASE("A zero increment carries its element from one transfer to the next", "[level1]") {
  const std::string increments = GENERATE("incx=0", "incy=0", "incx=0 incy=0");
  CHECK(faults_of({"dswap", "dcopy", "daxpy", "daxpby"},
                  "n=20001 values=W alpha=2 beta=-1 cap=1 " + increments) == "");
}

TEST_CASE("A row long enough for several work-groups, for a simulator", "[.][simulator]") {
  CHECK(faults_of({"sgemv"}, "m=3 n=1100") == "");
}
