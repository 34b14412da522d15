// Double precision from 8-bit products, with a guard on each element. kernels/residues.cl has the
// method.
#pragma once

#include "resident/multiplier.h"
#include "tuning/integer_kernels.h"

namespace ferryblas::resident {

// What the guard rejects is computed again from the packed operands. A device without double
// precision cannot do that, and leaves NaN there.
class IntegerMultiplier final : public Multiplier {
 public:
  // With less device memory than this, a product is better done in floating point.
  static constexpr Index least_memory = Index{8} << 20;

  IntegerMultiplier(const Packing& packing, const tuning::IntegerKernel& kernel);

  std::string name() const override { return name_; }
  Index grain() const override { return side; }
  Index efficient_depth() const override { return 512; }
  Index prepared_bytes(Side operand, Index rows, const Sum& sum) const override;
  Index scratch_bytes(Index rows, Index cols, Index layers) const override;
  void prepare(const Operand& operand, Index rows, const Sum& sum,
               const Launcher& launch) const override;
  Index operations_repeated() const override;

 private:
  static constexpr Index side = 128;

  Index tiles(Index rows, Index cols) const;
  Index groups_for_planes(const Result& c, const Sum& sum) const;
  device::GroupKernel step_kernel(std::string_view name) const;
  void multiply_piece(const Operand& a, const Operand& b, const Result& c, const Sum& sum,
                      device::Memory scratch, const Launcher& launch) const override;

  const char* name_;
  Index tiles_across_;
  device::GroupKernel multiply_planes_;
  device::GroupKernel split_;
  device::GroupKernel combine_;
  device::GroupKernel recompute_;
  device::Kernel* recompute_tiles_ = nullptr;
  device::Queue queue_;
  device::Buffer tally_;
};

}  // namespace ferryblas::resident
