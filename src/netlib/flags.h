// The option arguments of the BLAS. Each has its Fortran letter as its value; any other is bad.
#pragma once

#include <string_view>

namespace ferryblas::netlib {

enum class Layout : char { rows = 'R', columns = 'C' };
enum class Trans : char { none = 'N', transpose = 'T', adjoint = 'C', conjugate = 'R' };
enum class Uplo : char { upper = 'U', lower = 'L' };
enum class Diag : char { stored = 'N', unit = 'U' };
enum class Side : char { left = 'L', right = 'R' };

// CBLAS numbers the letters of a flag from `first` on.
struct Spelling {
  std::string_view letters;
  int first;
};
constexpr Spelling spelling(Layout /*flag*/) { return {"RC", 101}; }
constexpr Spelling spelling(Trans /*flag*/) { return {"NTCR", 111}; }
constexpr Spelling spelling(Uplo /*flag*/) { return {"UL", 121}; }
constexpr Spelling spelling(Diag /*flag*/) { return {"NU", 131}; }
constexpr Spelling spelling(Side /*flag*/) { return {"LR", 141}; }

template <class Flag>
constexpr Flag flag_from_number(int number) {
  constexpr Spelling known = spelling(Flag{});
  const unsigned index = static_cast<unsigned>(number) - known.first;
  return static_cast<Flag>(index < known.letters.size() ? known.letters[index] : '\0');
}

template <class Flag>
constexpr int number_of(Flag flag) {
  constexpr Spelling known = spelling(Flag{});
  return known.first + static_cast<int>(known.letters.find(static_cast<char>(flag)));
}

constexpr char upper_case(char c) {
  return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

constexpr bool valid(Layout f) { return f == Layout::rows || f == Layout::columns; }
constexpr bool valid(Uplo f) { return f == Uplo::upper || f == Uplo::lower; }
constexpr bool valid(Diag f) { return f == Diag::stored || f == Diag::unit; }
constexpr bool valid(Side f) { return f == Side::left || f == Side::right; }
constexpr bool transposes(Trans f) { return f == Trans::transpose || f == Trans::adjoint; }
constexpr bool conjugates(Trans f) { return f == Trans::conjugate || f == Trans::adjoint; }
constexpr bool valid(Trans f) { return f == Trans::none || transposes(f); }

// A matrix that lies by rows is its transpose lying by columns, which turns these flags around.
constexpr Uplo opposite(Uplo f) { return f == Uplo::upper ? Uplo::lower : Uplo::upper; }
constexpr Side opposite(Side f) { return f == Side::left ? Side::right : Side::left; }
constexpr Trans opposite(Trans f) { return f == Trans::none ? Trans::transpose : Trans::none; }

template <class Flag>
constexpr Flag by_columns(Layout layout, Flag flag) {
  return layout == Layout::columns ? flag : opposite(flag);
}

}  // namespace ferryblas::netlib
