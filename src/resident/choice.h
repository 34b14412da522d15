// Which multiplier serves a product.
#pragma once

#include "resident/multiplier.h"
#include "tuning/rates.h"

namespace ferryblas::resident {

using tuning::ProductRates;
using tuning::ProductShape;

// The ways in which one device multiplies one type, under its tuning and FERRYBLAS_DOUBLE. There is
// at least one, and each has been checked.
struct Multipliers {
  std::unique_ptr<Multiplier> integer;
  std::unique_ptr<Multiplier> floating;
  ProductRates rates;  // measured only on a GPU

  const Multiplier& best_for(ProductShape shape) const;

  // In words.
  std::string names() const;
};

// The first call for a type builds them. It may use the job, and then leaves it at rest.
const Multipliers& multipliers_for(Job& job, Type type);

// The same in a job of its own.
inline const Multipliers& multipliers_for(Context& context, Type type) {
  Job job(context, 0);
  return multipliers_for(job, type);
}

inline const Multiplier& multiplier_for(Job& job, Type type, ProductShape shape) {
  return multipliers_for(job, type).best_for(shape);
}

// Real operations in all of this process's products in double precision.
struct DoubleOperations {
  Index floating = 0;
  Index integer = 0;
  Index recomputed = 0;  // those of `integer` whose elements the guard rejected
};

// Waits for the device, if it has multiplied integers.
DoubleOperations double_operations();

}  // namespace ferryblas::resident
