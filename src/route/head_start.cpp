#include "route/head_start.h"

#include <unistd.h>

#include <sstream>

#include "core/command.h"
#include "core/files.h"
#include "core/fork.h"
#include "core/seats.h"
#include "core/settings.h"
#include "core/untouched.h"
#include "host/image.h"
#include "route/clock.h"
#include "route/cold_start.h"
#include "route/device_state.h"

namespace ferryblas::route::head_start {
namespace {

// A program that takes longer to need the GPU has little to gain, and may be a person typing.
constexpr Index latest_opening = 10'000'000'000;

// Commands share so many files, so that a sweep over arguments fills no disk.
constexpr std::size_t files = 1024;

// What one run leaves for the next.
struct Precedent {
  std::size_t libraries = 0;  // that were loaded when the GPU began to open
  KernelsByType kernels{};
};

std::size_t digest_of_libraries() {
  std::size_t sum = 0;
  host::Image::for_each(
      [&](const host::Image& image) { sum += std::hash<std::string_view>{}(image.path()); });
  return sum;
}

class Run {
 public:
  explicit Run(const host::Library& library) : copy_threads_(copy_thread_limit(library)) {
    const std::size_t key = std::hash<std::string>{}(command_of_this_process() + gpus_);
    path_ = cache_folder() / "head-starts" / std::to_string(key % files);
    heading_ = "ferryblas head start 1\n" + std::to_string(key) + '\n';
    precedent_ = read();
  }

  // The file is used up, so a run that does not earn another is the last to open for nothing.
  void open_if_due() {
    if (!precedent_ || libraries_ != 0 || digest_of_libraries() != precedent_->libraries) return;
    if (!is_undisturbed() || unlink(path_.c_str()) != 0 || !claim_device()) return;
    libraries_ = precedent_->libraries;
    take_any_seat();
    ColdStart::open_ahead(precedent_->kernels, copy_threads_);
  }

  void note_opening() {
    if (libraries_ != 0 || now() - first_call_ > latest_opening) return;
    const ForkDeferred deferred;
    libraries_ = digest_of_libraries();
  }

  void credit(const Work& work, double openings) {
    std::atomic<Kernels>& wanted = kernels_[static_cast<int>(work.type)];
    if ((work.kernels() & ~wanted) != 0) {
      wanted |= work.kernels();
      is_news_ = true;
    }
    if (!is_news_ || (gain_ += openings) < 1 || libraries_ == 0) return;
    if (is_undisturbed() && is_news_.exchange(false)) write();
  }

 private:
  bool is_undisturbed() const {
    const Settings& chosen = settings();
    return chosen.mode == Mode::automatic && chosen.head_start == HeadStart::on && !has_forked() &&
           choice_of_gpus() == gpus_;
  }

  std::optional<Precedent> read() const {
    const std::string text = read_after_heading(path_, heading_);
    if (!text.ends_with('\n')) return std::nullopt;
    std::istringstream figures(text);
    figures.imbue(std::locale::classic());
    Precedent found;
    figures >> found.libraries;
    for (Kernels& each : found.kernels) figures >> each;
    return figures ? std::optional(found) : std::nullopt;
  }

  void write() const {
    std::string text = heading_ + std::to_string(libraries_);
    for (const Kernels each : kernels_) text += ' ' + std::to_string(each);
    write_private_file(path_, text + '\n');
  }

  const Index first_call_ = now();
  const Index copy_threads_;
  const std::string gpus_ = choice_of_gpus();
  std::filesystem::path path_;
  std::string heading_;
  std::optional<Precedent> precedent_;

  // For the next run.
  std::atomic<std::size_t> libraries_{0};
  std::array<std::atomic<Kernels>, 4> kernels_{};
  std::atomic<double> gain_{0};
  std::atomic<bool> is_news_{false};
};

constinit std::atomic<Run*> this_run{nullptr};

}  // namespace

void note_call(const host::Library& library) {
  static constinit std::atomic<bool> has_called{false};
  if (has_called || has_called.exchange(true)) return;
  const KeepFloatingPoint keep_floating_point;
  const ForkDeferred deferred;
  this_run = new Run(library);
  note_load();
}

void note_load() {
  Run* run = this_run;
  if (run == nullptr) return;
  const KeepErrno keep_errno;
  const KeepFloatingPoint keep_floating_point;
  run->open_if_due();
}

void note_opening() {
  if (Run* run = this_run) run->note_opening();
}

void credit(const Work& work, double openings) {
  Run* run = this_run;
  if (run != nullptr && work.is_level3 && openings > 0) run->credit(work, openings);
}

}  // namespace ferryblas::route::head_start
