// Random numbers that are the same with every standard library, so that a seed can be replayed.
#pragma once

#include <initializer_list>

#include "harness/case.h"

namespace conformance {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  Index below(Index limit) { return static_cast<Index>((next() >> 1) % limit); }
  bool one_in(Index n) { return below(n) == 0; }
  double signed_fraction() { return static_cast<double>(static_cast<Index>(next())) * 0x1p-63; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<Index>(choices.size()))];
  }

 private:
  std::uint64_t next() {  // SplitMix64
    std::uint64_t z = state_ += 0x9E37'79B9'7F4A'7C15;
    z = (z ^ (z >> 30)) * 0xBF58'476D'1CE4'E5B9;
    z = (z ^ (z >> 27)) * 0x94D0'49BB'1331'11EB;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

}  // namespace conformance
