// How fast a device multiplies in one precision, each way, and which way that favours.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "core/scalar.h"

namespace ferryblas::tuning {

// So many products of rows x depth by depth x cols.
struct ProductShape {
  Index rows;
  Index cols;
  Index depth;
  Index count = 1;
};

// A rate of 0 means that the way is not in use.
struct ProductRates {
  double floating = 0;  // real operations a second, in floating point
  double integer = 0;   // the same from integers, without the two costs below
  double inputs = 0;    // reals of the operands that are split in a second
  double outputs = 0;   // reals of the result that are rebuilt in a second

  double peak() const { return std::max(floating, integer); }
  double seconds_in_floating_point(Type type, const ProductShape& shape) const;
  double seconds_from_integers(Type type, const ProductShape& shape) const;
  bool favour_integers(Type type, const ProductShape& shape) const;

  // Real operations a second in the way that they favour, where the padding of tiles counts as
  // work.
  double rate(Type type, const ProductShape& shape) const;
};

// The `count` positive figures that `measure` gives. They are kept in the cache under `key`, so
// that later processes choose alike. After an hour they are measured again, and replaced if the
// first is now much higher, since other work may have held the device then.
std::vector<double> remembered_rates(const std::string& key, std::size_t count,
                                     const std::function<std::vector<double>()>& measure);

}  // namespace ferryblas::tuning
