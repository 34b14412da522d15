// When to open the device: once doing without it has cost as much as opening it would. No program
// then loses more than one opening, nor more than twice what foresight would have lost.
#pragma once

#include <array>
#include <atomic>

#include "route/survey.h"

namespace ferryblas::route {

// For one host BLAS, one device and one type. Takes no lock.
class ColdStart {
 public:
  // With the device that the settings name now.
  static ColdStart& of(const host::Library& library, Type type);

  // The measured survey if there is one, else an earlier process's, else a guess.
  const Survey& survey(const host::Library& library, Type type);

  bool is_over(const Work& work) const;

  // Notes that the host took `observed` seconds where the device might have been used.
  void forgo(const Work& work, double observed);

  // Whether to open for a call that the host would take `expected` seconds for.
  bool is_due(const Work& work, double expected) const;

  // Takes the survey, unless that is done. False if the GPU did not open. That may pass, so the
  // cold start begins again, and lasts twice as long after each failure.
  bool open(const host::Library& library, Type type);

 private:
  struct Beliefs {
    Survey guessed;
    std::optional<Survey> recalled;
    const Survey& best() const { return recalled ? *recalled : guessed; }
  };
  const Survey& current() const;

  std::atomic<const Beliefs*> beliefs_{nullptr};
  std::atomic<const Survey*> measured_{nullptr};
  std::array<std::atomic<double>, 2> forgone_{};  // by Work::is_level3, since the kernels differ
  std::atomic<double> forgone_by_guess_{0};
  std::atomic<int> failures_{0};
};

}  // namespace ferryblas::route
