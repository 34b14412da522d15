// The sets of names under which programs know the BLAS.
#pragma once

#include <array>
#include <cstdio>
#include <string_view>

namespace ferryblas::host {

enum class SymbolScheme : unsigned char {
  plain,   // dgemm_, cblas_dgemm
  numpy2,  // scipy_dgemm_64_, scipy_cblas_dgemm64_
  numpy1,  // dgemm_64_, cblas_dgemm64_
  scipy,   // scipy_dgemm_, scipy_cblas_dgemm
};
inline constexpr int scheme_count = 4;

constexpr bool has_wide_integers(SymbolScheme scheme) {
  return scheme == SymbolScheme::numpy2 || scheme == SymbolScheme::numpy1;
}

constexpr SymbolScheme scheme_of(std::string_view symbol) {
  if (symbol.starts_with("scipy_"))
    return symbol.ends_with("64_") ? SymbolScheme::numpy2 : SymbolScheme::scipy;
  return symbol.ends_with("64_") ? SymbolScheme::numpy1 : SymbolScheme::plain;
}

// A plain symbol, given in up to three pieces, as `scheme` spells it. Does not allocate.
class Symbol {
 public:
  Symbol(SymbolScheme scheme, const char* first, const char* second = "", const char* third = "") {
    const bool prefixed = scheme == SymbolScheme::numpy2 || scheme == SymbolScheme::scipy;
    std::snprintf(text_.data(), text_.size(), "%s%s%s%s%s", prefixed ? "scipy_" : "", first, second,
                  third, has_wide_integers(scheme) ? "64_" : "");
  }

  const char* c_str() const { return text_.data(); }

 private:
  std::array<char, 48> text_{};
};

}  // namespace ferryblas::host
