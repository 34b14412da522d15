#include "fallback/strided_copy.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "core/settings.h"
#include "fallback/team.h"
#include "process/cores.h"
#include "process/pages.h"
#include "process/untouched.h"

namespace ferryblas::fallback {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto longest_gap = 50us;  // between the calls of a run
constexpr auto lead_in = 500us;     // the host starts each run for so long, to be timed

// In bytes. A smaller destination soon has its pages, or has them from an earlier use.
constexpr Index large_destination = Index{16} << 20;

// Stores leave the core in order, so scattered ones would wait for their lines one by one.
template <Index bytes>
void copy_elements(const StridedCopy& copy, Range part, bool backwards) {
  constexpr Index ahead = 16;
  const Index first = backwards ? part.end - 1 : part.begin;
  const auto* from = static_cast<const std::byte*>(copy.from) + first * copy.from_stride;
  auto* to = static_cast<std::byte*>(copy.to) + first * copy.to_stride;
  const Index from_step = backwards ? -copy.from_stride : copy.from_stride;
  const Index to_step = backwards ? -copy.to_stride : copy.to_stride;
  const Index prefetches = copy.to_stride != bytes ? part.size() - ahead : 0;
  for (Index i = 0; i < part.size(); ++i) {
    if (i < prefetches) __builtin_prefetch(to + (i + ahead) * to_step);
    std::memcpy(to + i * to_step, from + i * from_step, bytes);
  }
}

Range addresses_of(const StridedCopy& copy, const void* first, Index stride) {
  const Index start = address_of(first);
  const Index last = start + (copy.count - 1) * stride;
  return {std::min(start, last), std::max(start, last) + copy.element_bytes};
}
Range source_of(const StridedCopy& copy) { return addresses_of(copy, copy.from, copy.from_stride); }
Range destination_of(const StridedCopy& copy) {
  return addresses_of(copy, copy.to, copy.to_stride);
}

bool may_overlap(const StridedCopy& copy) {
  return !source_of(copy).within(destination_of(copy)).empty();
}

// The destination may be fresh memory. So shares end with its pages, or two threads would trap on
// each.
Index start_of_share(const StridedCopy& copy, Index share, Index shares) {
  constexpr Index page = 4096;
  Index start = share * round_up(ceil_div(copy.count, shares), Index{8});
  if (share > 0 && copy.to_stride == copy.element_bytes) {
    const Index address = address_of(copy.to) + start * copy.element_bytes;
    start += (round_up(address, page) - address) / copy.element_bytes;
  }
  return std::min(start, copy.count);
}

// Each thread has the same rows in every call, whose cache lines serve it for several columns. If a
// cache cannot hold them all, going back and forth finds at least the latest there.
void copy_together(Team& team, const StridedCopy& copy, bool backwards) {
  team.share_out([copy, backwards, shares = team.size()](Index share) {
    const Range part{start_of_share(copy, share, shares), start_of_share(copy, share + 1, shares)};
    switch (copy.element_bytes) {
      case 4: copy_elements<4>(copy, part, backwards); break;
      case 8: copy_elements<8>(copy, part, backwards); break;
      default: copy_elements<16>(copy, part, backwards);
    }
  });
}

// Calls that follow one another closely. The first ones show what the host takes for an element,
// and a team keeps the rest only while it does better.
class CopyRun {
 public:
  void copy(const host::Library& library, const StridedCopy& copy,
            const std::function<void()>& by_host) {
    const ErrnoGuard errno_guard;
    const auto start = Clock::now();
    const bool is_first = start - latest_end_ > longest_gap;
    if (is_first) begin_anew();
    if (is_first && touches_many_new_pages(copy) && start_team(library)) {
      team_->await_helpers();
      copy_together(*team_, copy, false);
    } else if (host_time_ >= lead_in && team_ && team_->is_worth_asking()) {
      copy_together(*team_, copy, backwards_ = !backwards_);
      weigh_team(copy.count, Clock::now() - start);
    } else {
      by_host();
      note_host(library, copy.count, Clock::now() - start);
    }
    latest_end_ = Clock::now();
  }

 private:
  // The first column of a fresh matrix in C's order touches all its pages.
  static bool touches_many_new_pages(const StridedCopy& copy) {
    const Index middle = address_of(copy.to) + copy.count / 2 * copy.to_stride;
    return destination_of(copy).size() >= large_destination && is_untouched(middle);
  }

  // On a busy machine a helper can lose its core in the middle of a share, and a run may end before
  // its team has paid. The host then gets enough calls to make that loss a few percent.
  void begin_anew() {
    if (saved_ < 0s) penalty_ = -32 * saved_;
    if (team_) team_->dismiss();
    team_.reset();
    host_time_ = saved_ = {};
    host_elements_ = 0;
  }

  // A program that limits its BLAS's threads means ours too.
  bool start_team(const host::Library& library) {
    if (penalty_ > 0s) return false;
    if (cores_ == 0) cores_ = available_cores();
    const Index allowed = settings().threads > 0 ? settings().threads : cores_;
    // Of many cores a few stay free, or any other thread would hold up the whole team.
    const Index size = std::min({library.threads(), allowed - allowed / 8, Team::most_threads});
    if (size < 2) return false;
    team_started_at_ = host_time_;
    team_ = Team::start(size);
    return true;
  }

  void note_host(const host::Library& library, Index count, Clock::duration elapsed) {
    host_time_ += elapsed;
    host_elements_ += count;
    penalty_ -= std::min(penalty_, elapsed);
    // A team that has not been worth asking for 32 ms has lost its helpers, or they never started.
    if (team_ && host_time_ - team_started_at_ > 32ms) begin_anew();
    if (team_ || host_time_ < lead_in || penalty_ > 0s) return;
    const auto start = Clock::now();
    const bool has_team = start_team(library);
    saved_ = start - Clock::now();
    if (!has_team) begin_anew();
  }

  void weigh_team(Index count, Clock::duration elapsed) {
    const auto by_host = host_time_ * count / host_elements_;
    saved_ = std::min<Clock::duration>(saved_ + by_host - elapsed, 20ms);
    if (saved_ < -1ms) begin_anew();
  }

  Index cores_ = 0;
  Clock::time_point latest_end_;
  Clock::duration host_time_{};
  Index host_elements_ = 0;
  std::shared_ptr<Team> team_;
  Clock::duration team_started_at_{};  // in the host's time
  Clock::duration saved_{};            // by the team, lately
  Clock::duration penalty_{};          // the host's time until the next team
  bool backwards_ = false;
};

}  // namespace

// One thread at a time may use the team. Another that copies meanwhile gets the host at once.
void copy_strided(const host::Library& library, const StridedCopy& copy,
                  const std::function<void()>& by_host) {
  static constinit std::mutex mutex;
  static constinit CopyRun* run = nullptr;
  std::unique_lock lock(mutex, std::defer_lock);
  if (may_overlap(copy) || !lock.try_lock()) return by_host();
  if (run == nullptr) run = new CopyRun;
  run->copy(library, copy, by_host);
}

}  // namespace ferryblas::fallback
