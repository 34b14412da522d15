// How much of an output has reached the caller, so that a failed call can be finished elsewhere.
#pragma once

#include <map>
#include <vector>

#include "core/range.h"

namespace ferryblas::runtime {

// Every column of an output is delivered from the top down, so what is done is a staircase.
class Progress {
 public:
  struct Block {
    Range rows;
    Range cols;
  };

  // These columns are done above `row`.
  void advance(Range cols, Index row) {
    const Index beyond = std::prev(steps_.upper_bound(cols.end))->second;
    steps_.erase(steps_.lower_bound(cols.begin), steps_.upper_bound(cols.end));
    if (cols.begin == 0 || std::prev(steps_.lower_bound(cols.begin))->second != row) {
      steps_[cols.begin] = row;
    }
    if (beyond != row) steps_[cols.end] = beyond;
  }

  // What is left of an output of this size. Each block reaches to the bottom.
  std::vector<Block> left(Index rows, Index cols) const {
    std::vector<Block> blocks;
    for (auto step = steps_.begin(); step != steps_.end() && step->first < cols; ++step) {
      const Index end = std::next(step) == steps_.end() ? cols : std::next(step)->first;
      if (step->second < rows) blocks.push_back({{step->second, rows}, {step->first, end}});
    }
    return blocks;
  }

  friend bool operator==(const Progress&, const Progress&) = default;

 private:
  std::map<Index, Index> steps_ = {{0, 0}};  // from this column on, so many rows are done
};

}  // namespace ferryblas::runtime
