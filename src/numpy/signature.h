// What a gufunc's loop is handed, as its signature tells.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "core/scalar.h"

namespace ferryblas::numpy {

inline constexpr int most_operands = 7;
inline constexpr int most_dimensions = 5;  // with the length of the stack

// An operand's elements are of the loop's type, of its real or complex type, or C's int.
enum class Element : char { scalar = 'T', real = 'R', complex = 'C', integer = 'i' };

struct Operand {
  Element element = Element::scalar;
  bool is_read = false;
  bool is_written = false;
  unsigned char rank = 0;
  std::array<unsigned char, 2> dimensions{};  // where the loop's dimensions have its extents
  unsigned char first_step = 0;               // where its steps have its strides
};

struct Signature {
  // `text` is NumPy's, such as "(m,m),(m,n)->(m,n)". `elements` has a letter for each operand, with
  // W for an input of the loop's type that NumPy overwrites.
  constexpr Signature(std::string_view text, std::string_view elements)
      : count(static_cast<int>(elements.size())) {
    // Both arrays begin with the stack's own entries. Extents come in the order of their names.
    std::array<std::string_view, most_dimensions> names{"stack"};
    auto* end_of_names = names.begin() + 1;
    int step = count;
    std::size_t at = 0;
    for (int i = 0; i < count; ++i) {
      Operand& operand = operands[i];
      at = text.find('(', at);
      operand.element = elements[i] == 'W' ? Element::scalar : static_cast<Element>(elements[i]);
      operand.is_read = at < text.find("->");
      operand.is_written = !operand.is_read || elements[i] == 'W';
      operand.first_step = step;
      while (text[at] != ')' && text[++at] != ')') {
        const std::string_view name = text.substr(at, text.find_first_of(",)", at) - at);
        auto* known = std::find(names.begin(), end_of_names, name);
        if (known == end_of_names) *end_of_names++ = name;
        if (name == "p") shorter_side = static_cast<int>(known - names.begin());
        operand.dimensions[operand.rank++] = known - names.begin();
        at += name.size();
        ++step;
      }
    }
  }

  int count;
  int shorter_side = -1;  // the dimension p, which is min(m, n), and which old versions do not pass
  std::array<Operand, most_operands> operands{};
};

}  // namespace ferryblas::numpy
