// When and how the device is opened, and its kernels built.
//
// That happens in the background, while the host goes on with the calls. A call waits for it only
// if it is then done sooner than the host would have it.
#pragma once

#include <array>
#include <atomic>

#include "route/survey.h"

namespace ferryblas::route {

// For one host BLAS, one device and one type. A call that stays on the host takes no lock here.
class ColdStart {
 public:
  // With the device that the settings name now.
  static ColdStart& of(const host::Library& library, Type type);

  // The measured survey if there is one, else an earlier process's, else a guess.
  const Survey& survey(const host::Library& library, Type type);

  bool is_over(const CallCost& work) const;

  // Notes that the host took so many calls that the device might have had, or such a share of one.
  // A whole one takes it `host` seconds.
  void forgo(const CallCost& work, double host, double calls);

  // Notes for the command's next run what the device saves, or would have, in seconds.
  void credit(const CallCost& work, double saved) const;

  // What the device would have saved, with a call that the host would take `expected` seconds for,
  // in multiples of what makes a start worth while. From 1 on it is due.
  double urgency(const CallCost& work, double expected) const;

  // How many openings that call alone would repay, if they took turns.
  double sure_claim(const CallCost& work, double expected) const;

  // Whether it would also have repaid the compiling of the kernels that are not on disk. Calls
  // that go on in a `company` of so many share the program's time.
  bool is_compiling_due(const CallCost& work, double expected, double company = 1);

  // Replaces the guess of the host's rate, unless an earlier process has.
  void learn_host(const host::Library& library, Type type);

  // Whether that call is done sooner if it waits for the device.
  bool is_worth_waiting(const CallCost& work, double expected) const;

  // Whether that wait is more than a guess: no kernel is to be compiled, and nobody is in the way.
  bool is_wait_known(const CallCost& work) const;

  // Both do nothing if a start is under way. The second comes before any large call, and so takes
  // no survey.
  void start_in_background(const host::Library& library, const CallCost& work);
  static void open_ahead(const KernelsByType& wanted);

  // Takes the survey, unless that is done, for a call that will then build its own kernels. False
  // if the GPU did not open. That may pass, so the cold start begins again, and lasts twice as long
  // after each failure.
  bool open(const host::Library& library, Type type, Haste haste = Haste::none);

 private:
  struct Beliefs {
    SurveyFile file;
    Survey guessed;
    std::optional<Survey> recalled;
  };
  const Survey& current() const;
  double likely_saving(const CallCost& work, double host) const;
  Kernels to_compile(const CallCost& work) const;
  double seconds_to_wait(const CallCost& work) const;
  void take_survey(Type type, const host::Library* idle_host, Haste haste);
  void measure(Type type, const host::Library* idle_host, bool is_alone, Survey& found) const;
  template <class Steps>
  bool attempt(Steps steps);

  std::atomic<const Beliefs*> beliefs_{nullptr};
  std::atomic<const Survey*> with_timed_host_{nullptr};
  std::atomic<const Survey*> measured_{nullptr};
  std::atomic<Kernels> on_disk_{0};
  std::array<std::atomic<double>, 2>
      forgone_{};  // by CallCost::is_level3, since the kernels differ
  std::atomic<double> forgone_by_guess_{0};
  std::atomic<int> failures_{0};
};

}  // namespace ferryblas::route
