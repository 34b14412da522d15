// A way of multiplying packed operands. Each of its steps may be any number of launches.
#pragma once

#include "resident/packing.h"

namespace ferryblas::resident {

// Takes launches, and has them run in that order.
using Launcher = std::function<void(device::Launch)>;

// A packed operand, with the memory for what a multiplier prepares from it.
struct Operand {
  Packed packed;
  device::Memory prepared = nullptr;
  Index first_row = 0;  // there, in reals

  Operand from(Index row) const {
    return {packed.from(row, 0), prepared, first_row + packed.real_rows(row)};
  }
};

// Device memory that a multiply may overwrite.
struct Scratch {
  device::Memory buffer = nullptr;
  Index bytes = 0;
};

class Multiplier {
 public:
  virtual ~Multiplier() = default;

  const Packing& packing() const { return packing_; }
  Type type() const { return packing_.type(); }
  virtual std::string name() const = 0;

  // A multiply starts at a row and a column that are multiples of this, and at such a k.
  virtual Index grain() const = 0;

  // The most terms that one sum may have, and how many it needs to run at about full speed.
  Index deepest() const;
  virtual Index efficient_depth() const = 0;

  // Memory for one operand, and for a multiply that is to go in one piece. Either may be 0.
  virtual Index prepared_bytes(Side side, Index rows, const Sum& sum) const = 0;
  virtual Index scratch_bytes(Index rows, Index cols, Index layers) const = 0;

  // For rows that are packed whole, before they are multiplied with the same depth and layers.
  virtual void prepare(const Operand& operand, Index rows, const Sum& sum,
                       const Launcher& launch) const = 0;

  // c = a b, or c += a b. It goes in pieces that fit the scratch memory and the limit on launches,
  // unless it has layers.
  template <class T>
  void multiply(const Operand& a, const Operand& b, const Resident<T>& c, const Sum& sum,
                const Scratch& scratch, const Launcher& launch) const {
    const Result result{c.data, c.rows, c.cols, c.row_stride, c.col_stride, c.band, c.diagonal};
    count_operations(result, sum);
    multiply_in_pieces(a, b, result, sum, scratch, launch);
  }

  // From now on, no launch has more real operations than this.
  void limit_launches(Index operations) { most_operations_ = operations; }

  // Real operations so far: all, and those that were done again in another way. The second may wait
  // for the device.
  Index operations() const { return operations_; }
  virtual Index operations_repeated() const { return 0; }

 protected:
  // A view whose elements are of type(), whatever it says.
  using Result = Resident<std::byte>;

  Multiplier(Packing packing, Index deepest_in_reals)
      : packing_(std::move(packing)), deepest_in_reals_(deepest_in_reals) {}

  virtual void multiply_piece(const Operand& a, const Operand& b, const Result& c, const Sum& sum,
                              device::Memory scratch, const Launcher& launch) const = 0;

 private:
  void count_operations(const Result& c, const Sum& sum) const;
  void multiply_in_pieces(const Operand& a, const Operand& b, const Result& c, const Sum& sum,
                          const Scratch& scratch, const Launcher& launch) const;

  Packing packing_;
  Index deepest_in_reals_;
  Index most_operations_ = std::numeric_limits<Index>::max();
  mutable std::atomic<Index> operations_{0};
};

// The device's own arithmetic, in one launch of a tile kernel.
class FloatingMultiplier final : public Multiplier {
 public:
  explicit FloatingMultiplier(const Packing& packing);

  // A driver may find that the kernel has too many registers for its work-group.
  bool can_run() const;

  std::string name() const override;
  Index grain() const override;
  Index efficient_depth() const override { return 1; }
  Index prepared_bytes(Side, Index, const Sum&) const override { return 0; }
  Index scratch_bytes(Index, Index, Index) const override { return 0; }
  void prepare(const Operand&, Index, const Sum&, const Launcher&) const override {}

 private:
  void multiply_piece(const Operand& a, const Operand& b, const Result& c, const Sum& sum,
                      device::Memory scratch, const Launcher& launch) const override;

  device::Kernel& kernel_;
};

// The first half of an extent, in whole grains, and the second.
inline std::array<Range, 2> halves(Index extent, const Multiplier& multiplier) {
  const Index middle = round_up(ceil_div(extent, 2), multiplier.grain());
  return {{{0, middle}, {middle, extent}}};
}

}  // namespace ferryblas::resident
