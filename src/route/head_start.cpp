#include "route/head_start.h"

#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "core/keep_first.h"
#include "core/settings.h"
#include "process/command.h"
#include "process/files.h"
#include "process/fork.h"
#include "process/image.h"
#include "process/seats.h"
#include "process/untouched.h"
#include "route/clock.h"
#include "route/cold_start.h"
#include "route/device_state.h"

namespace ferryblas::route::head_start {
namespace {

// A program that takes longer to need the GPU has little to gain, and may be a person typing.
constexpr Index latest_opening = 10'000'000'000;

// Commands share so many files, so that a sweep over arguments fills no disk.
constexpr std::size_t files = 1024;

// What a run had done when its GPU began to open, as digests.
struct Progress {
  std::size_t libraries = 0;
  std::size_t changes_of_variables = 0;
  std::size_t device = 0;
};

// What one run leaves for the next.
struct Precedent {
  Progress progress;
  KernelsByType kernels{};
};

std::size_t digest(std::string_view text) { return std::hash<std::string_view>{}(text); }

std::size_t digest_of_libraries() {
  std::size_t sum = 0;
  Image::for_each([&](const Image& image) { sum += digest(image.path()); });
  return sum;
}

std::size_t digest_of_variables() {
  std::size_t sum = 0;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    sum += digest(*entry);
  return sum;
}

bool may_precede_libraries(const Precedent& precedent) {
  const auto is_served_alone = [&](Type type) {
    return precedent.kernels[static_cast<int>(type)] == 0 || is_driver_self_contained(type);
  };
  return precedent.progress.device == digest("") &&
         std::ranges::all_of(std::array{Type::s, Type::d, Type::c, Type::z}, is_served_alone);
}

// It leaves the settings unread until an opening is due, since a program may set them up to its
// first call.
class Run {
 public:
  Run() {
    const std::size_t key = digest(command_of_this_process() + gpus_);
    path_ = cache_folder() / "head-starts" / std::to_string(key % files);
    heading_ = "ferryblas head start 2\n" + std::to_string(key) + '\n';
    precedent_ = read();
    may_precede_libraries_ = precedent_ && may_precede_libraries(*precedent_);
  }

  // The file is used up, so a run that does not earn another is the last to open for nothing.
  void open_if_due(bool has_called) {
    if (!precedent_ || has_opened() || !has_caught_up(has_called) || !is_undisturbed()) return;
    if (digest(settings().device) != precedent_->progress.device) return;
    if (unlink(path_.c_str()) != 0 || !claim_device()) return;
    keep_first(progress_, precedent_->progress);
    take_any_seat();
    ColdStart::open_ahead(precedent_->kernels);
  }

  void note_opening() {
    if (has_opened() || now() - start_ > latest_opening) return;
    const ForkDeferred deferred;
    keep_first(progress_, {digest_of_libraries(), digest_of_variables() - variables_,
                           digest(settings().device)});
  }

  void credit(const CallCost& work, double openings) {
    std::atomic<Kernels>& wanted = kernels_[static_cast<int>(work.type)];
    if ((work.kernels() & ~wanted) != 0) {
      wanted |= work.kernels();
      is_news_ = true;
    }
    if (!is_news_ || (gain_ += openings) < 1 || !has_opened()) return;
    if (is_undisturbed() && is_news_.exchange(false)) write();
  }

 private:
  bool has_opened() const { return progress_ != nullptr; }

  bool is_undisturbed() const {
    const Settings& chosen = settings();
    return chosen.mode == Mode::automatic && chosen.head_start == HeadStart::on && !has_forked() &&
           visible_gpus() == gpus_;
  }

  // Most drivers would bring in a libstdc++ ahead of the program's own. Any of them reads
  // variables, and can crash if another thread adds one meanwhile.
  bool has_caught_up(bool has_called) const {
    const Progress& earlier = precedent_->progress;
    return (may_precede_libraries_ &&
            digest_of_variables() - variables_ == earlier.changes_of_variables) ||
           (has_called && digest_of_libraries() == earlier.libraries);
  }

  std::optional<Precedent> read() const {
    const std::string text = read_after_heading(path_, heading_);
    if (!text.ends_with('\n')) return std::nullopt;
    std::istringstream figures(text);
    figures.imbue(std::locale::classic());
    Precedent found;
    figures >> found.progress.libraries >> found.progress.changes_of_variables >>
        found.progress.device;
    for (Kernels& each : found.kernels) figures >> each;
    return figures ? std::optional(found) : std::nullopt;
  }

  void write() const {
    const auto [libraries, changes_of_variables, device] = *progress_;
    std::string text = heading_ + std::to_string(libraries);
    for (const std::size_t each : {changes_of_variables, device})
      text += ' ' + std::to_string(each);
    for (const Kernels each : kernels_) text += ' ' + std::to_string(each);
    write_private_file(path_, text + '\n');
  }

  const Index start_ = now();
  const std::size_t variables_ = digest_of_variables();
  const std::string gpus_ = visible_gpus();
  std::filesystem::path path_;
  std::string heading_;
  std::optional<Precedent> precedent_;
  bool may_precede_libraries_ = false;

  // For the next run.
  std::atomic<const Progress*> progress_{nullptr};
  std::array<std::atomic<Kernels>, 4> kernels_{};
  std::atomic<double> gain_{0};
  std::atomic<bool> is_news_{false};
};

constinit std::atomic<Run*> this_run{nullptr};
constinit std::atomic<bool> has_called{false};

void look(bool begins_the_run) {
  static constinit std::atomic<bool> has_begun{false};
  if (!begins_the_run && this_run == nullptr) return;
  const ErrnoGuard errno_guard;
  const FloatingPointGuard floating_point_guard;
  if (!has_begun.exchange(true)) {
    const ForkDeferred deferred;
    this_run = new Run;
  }
  if (Run* run = this_run) run->open_if_due(has_called);
}

}  // namespace

void note_call() {
  if (!has_called && !has_called.exchange(true)) look(/*begins_the_run=*/true);
}

void note_load(bool brings_a_caller) { look(brings_a_caller); }

void note_opening() {
  if (Run* run = this_run) run->note_opening();
}

void credit(const CallCost& work, double openings) {
  Run* run = this_run;
  if (run != nullptr && work.is_level3 && openings > 0) run->credit(work, openings);
}

}  // namespace ferryblas::route::head_start
