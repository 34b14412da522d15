// Sums of products of doubles, with no rounding at all.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace ferryblas::stream {

// A fixed-point number that is wide enough for any such sum, in digits of 32 bits with room for
// carries.
class ExactSum {
 public:
  void add(double x, double y) {
    if (x == 0 || y == 0) return;
    int of_x = 0, of_y = 0;
    const auto whole = [](double z, int& exponent) {
      return static_cast<std::uint64_t>(std::frexp(std::abs(z), &exponent) * 0x1p53);
    };
    auto product = static_cast<unsigned __int128>(whole(x, of_x)) * whole(y, of_y);
    const int place = of_x + of_y - 2 * 53 - lowest_exponent;
    const std::int64_t sign = std::signbit(x) == std::signbit(y) ? 1 : -1;
    for (int digit = place / 32; product != 0; ++digit, product >>= 32) {
      const std::uint64_t shifted = std::uint64_t{static_cast<std::uint32_t>(product)}
                                    << place % 32;
      digits_[digit] += sign * static_cast<std::uint32_t>(shifted);
      digits_[digit + 1] += sign * static_cast<std::uint32_t>(shifted >> 32);
    }
  }

  // Carries leave each digit between -2^31 and 2^31, so that the highest ones decide.
  long double value() const {
    long double sum = 0;
    std::int64_t carry = 0;
    for (int digit = 0; digit < count; ++digit) {
      const std::int64_t whole = digits_[digit] + carry;
      const auto kept = static_cast<std::int32_t>(whole);
      carry = (whole - kept) >> 32;
      if (kept != 0)
        sum += std::ldexp(static_cast<long double>(kept), 32 * digit + lowest_exponent);
    }
    return sum;
  }

 private:
  static constexpr int lowest_exponent = -2304;
  static constexpr int count = 140;

  std::array<std::int64_t, count> digits_{};
};

}  // namespace ferryblas::stream
