// The sets of names under which programs know the BLAS.
#pragma once

#include <array>
#include <cstdio>
#include <string_view>

namespace ferryblas::host {

enum class Family : unsigned char {
  plain,   // dgemm_, cblas_dgemm
  numpy2,  // scipy_dgemm_64_, scipy_cblas_dgemm64_
  numpy1,  // dgemm_64_, cblas_dgemm64_
  scipy,   // scipy_dgemm_, scipy_cblas_dgemm
};
inline constexpr int family_count = 4;

constexpr bool has_wide_integers(Family family) {
  return family == Family::numpy2 || family == Family::numpy1;
}

constexpr Family family_of(std::string_view symbol) {
  if (symbol.starts_with("scipy_")) return symbol.ends_with("64_") ? Family::numpy2 : Family::scipy;
  return symbol.ends_with("64_") ? Family::numpy1 : Family::plain;
}

// A plain symbol, given in up to three pieces, as `family` spells it. Does not allocate.
class Symbol {
 public:
  Symbol(Family family, const char* first, const char* second = "", const char* third = "") {
    const bool prefixed = family == Family::numpy2 || family == Family::scipy;
    std::snprintf(text_.data(), text_.size(), "%s%s%s%s%s", prefixed ? "scipy_" : "", first, second,
                  third, has_wide_integers(family) ? "64_" : "");
  }

  const char* c_str() const { return text_.data(); }

 private:
  std::array<char, 48> text_{};
};

}  // namespace ferryblas::host
