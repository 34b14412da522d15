// One BLAS call, described fully enough to be made again.
#pragma once

#include <complex>
#include <cstdint>
#include <string>

namespace conformance {

using Index = std::int64_t;
using Value = std::complex<double>;  // holds an element of any type

constexpr int least = -1;  // as a leading dimension: the smallest that is valid

struct Case {
  std::string name;  // the symbol: cblas_dgemm or dgemm_

  // Flags are Fortran's letters. Layout is C or R; the transpose R is CblasConjNoTrans.
  char layout = 'C', side = 'L', uplo = 'U', transa = 'N', transb = 'N', diag = 'N';
  int m = 0, n = 0, k = 0, kl = 0, ku = 0;
  int lda = least, ldb = least, ldc = least, incx = 1, incy = 1;
  int form = -1;  // of rotm's matrix
  Value alpha = 1, beta = 0;

  char values = 'R';  // Random; Whole numbers, whose sums are exact; Special, with Inf and NaN
  char edge = 'E';    // whether the Start or the End of each array touches an unmapped page
  int cap = 0;        // on device memory, in MiB; 0 leaves the setting to the environment
  int seed = 0;       // of the values

  bool name_has(const char* part) const { return name.find(part) != std::string::npos; }
};

// The text form is "cblas_dgemm layout=R m=3 n=4 k=5 alpha=(0.5,2)". Fields that are left out keep
// their defaults. Malformed text throws.
Case parse_case(const std::string& text);
std::string to_text(const Case& c);

}  // namespace conformance
