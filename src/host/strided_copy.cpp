#include "host/strided_copy.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <system_error>

#include "core/cores.h"
#include "core/range.h"
#include "core/settings.h"
#include "core/thread.h"
#include "core/untouched.h"

namespace ferryblas::host {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Index most_threads = 16;
constexpr auto longest_gap = 50us;  // between the calls of a run
constexpr auto lead_in = 2ms;       // that the host takes of each run; it dwarfs starting a thread
constexpr auto patience = 2ms;      // of a helper with nothing to do

template <Index bytes>
void copy_elements(const StridedCopy& copy, Range part) {
  const auto [from, from_stride, to, to_stride, count, element_bytes] = copy;
  for (Index i = part.begin; i < part.end; ++i) {
    std::memcpy(static_cast<std::byte*>(to) + i * to_stride,
                static_cast<const std::byte*>(from) + i * from_stride, bytes);
  }
}

bool may_overlap(const StridedCopy& copy) {
  const auto span = [&](const void* first, Index stride) {
    const auto start = reinterpret_cast<Index>(first);
    const Index last = start + (copy.count - 1) * stride;
    return Range{std::min(start, last), std::max(start, last) + copy.element_bytes};
  };
  const Range from = span(copy.from, copy.from_stride);
  const Range to = span(copy.to, copy.to_stride);
  return from.begin < to.end && to.begin < from.end;
}

// Gives up at the deadline. Now and then lets another thread have the core.
template <class Condition>
bool spin_until(Clock::time_point deadline, Condition condition) {
  for (unsigned turn = 1; !condition(); ++turn) {
    relax();
    if (turn % 256 != 0) continue;
    if (Clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

// The threads of one run. Each always has the same rows, whose cache lines serve it for several
// columns. A helper that is late, has left, or stayed behind in a fork has its share done for it.
class Team {
 public:
  explicit Team(Index size) : size_(size) {}

  // Each helper starts two more, so that the caller pays for one.
  static void start_helper(const std::shared_ptr<Team>& team, Index index) try {
    if (index >= team->size_) return;
    start_thread("ferryblas rows", [team, index] {
      run_on_all_cores_of_the_process();
      start_helper(team, 2 * index);
      start_helper(team, 2 * index + 1);
      team->help(index);
    }).detach();
  } catch (const std::system_error&) {
    // At the process's limit, the others do this one's share.
  }

  bool is_worth_asking() const { return 2 * present_ >= size_; }
  void dismiss() { is_dismissed_ = true; }

  void copy(const StridedCopy& copy) {
    copy_ = copy;
    for (Index i = 0; i < size_; ++i) shares_[i].state.store(posted, std::memory_order_release);
    for (Index i = 0; i < size_; ++i) try_share(i);
    for (Index i = 0; i < size_; ++i) {
      spin_until(Clock::time_point::max(), [&] { return shares_[i].state == done; });
    }
  }

 private:
  enum State { done, posted, taken };
  struct alignas(64) Share {
    std::atomic<State> state{done};
  };

  // A destination with no gaps is as a rule fresh memory. Shares then end with its pages, or two
  // threads would trap on each.
  Index start_of_share(Index index) const {
    constexpr Index page = 4096;
    Index start = index * round_up(ceil_div(copy_.count, size_), Index{16});
    if (index > 0 && copy_.to_stride == copy_.element_bytes) {
      const auto address = reinterpret_cast<Index>(copy_.to) + start * copy_.element_bytes;
      start += (round_up(address, page) - address) / copy_.element_bytes;
    }
    return std::min(start, copy_.count);
  }

  bool try_share(Index index) {
    std::atomic<State>& state = shares_[index].state;
    State expected = posted;
    if (state != posted || !state.compare_exchange_strong(expected, taken)) return false;
    const Range part{start_of_share(index), start_of_share(index + 1)};
    switch (copy_.element_bytes) {
      case 4: copy_elements<4>(copy_, part); break;
      case 8: copy_elements<8>(copy_, part); break;
      default: copy_elements<16>(copy_, part);
    }
    state.store(done, std::memory_order_release);
    return true;
  }

  void help(Index index) {
    ++present_;
    const auto has_acted = [&] { return try_share(index) || is_dismissed_; };
    while (!is_dismissed_ && spin_until(Clock::now() + patience, has_acted)) {
    }
    --present_;
  }

  const Index size_;
  std::atomic<Index> present_{0};
  std::atomic<bool> is_dismissed_{false};
  alignas(64) StridedCopy copy_{};
  std::array<Share, most_threads> shares_{};
};

// Calls that follow one another closely. The first ones show what the host takes for an element,
// and a team keeps the rest only while it does better.
class Run {
 public:
  void copy(const Library& library, const StridedCopy& copy, const std::function<void()>& by_host) {
    const auto start = Clock::now();
    if (start - latest_end_ > longest_gap) begin_anew();
    const bool is_shared = team_ && team_->is_worth_asking();
    is_shared ? team_->copy(copy) : by_host();
    const auto elapsed = Clock::now() - start;
    is_shared ? weigh_team(copy.count, elapsed) : note_host(library, copy.count, elapsed);
    latest_end_ = Clock::now();
  }

 private:
  void begin_anew() {
    if (team_) team_->dismiss();
    team_.reset();
    host_time_ = saved_ = {};
    host_elements_ = 0;
  }

  void note_host(const Library& library, Index count, Clock::duration elapsed) {
    host_time_ += elapsed;
    host_elements_ += count;
    penalty_ -= std::min(penalty_, elapsed);
    // Its helpers have left, or never came.
    if (team_ && host_time_ - team_started_at_ > 16 * lead_in) begin_anew();
    if (team_ || host_time_ < lead_in || penalty_ > 0s) return;
    // A program that limits its BLAS's threads means ours too.
    const Index allowed = settings().threads > 0 ? settings().threads : available_cores();
    const Index size = std::min({library.threads(), allowed, most_threads});
    if (size < 2) return begin_anew();
    const KeepErrno keep_errno;
    team_started_at_ = host_time_;
    team_ = std::make_shared<Team>(size);
    Team::start_helper(team_, 1);
  }

  // On a busy machine a helper can lose its core in the middle of a share. The host then gets
  // enough calls to make that loss a few percent.
  void weigh_team(Index count, Clock::duration elapsed) {
    const auto by_host = host_time_ * count / host_elements_;
    saved_ = std::min<Clock::duration>(saved_ + by_host - elapsed, 20ms);
    if (saved_ > -500us) return;
    penalty_ = -32 * saved_;
    begin_anew();
  }

  Clock::time_point latest_end_;
  Clock::duration host_time_{};
  Index host_elements_ = 0;
  std::shared_ptr<Team> team_;
  Clock::duration team_started_at_{};  // in the host's time
  Clock::duration saved_{};            // by the team, lately
  Clock::duration penalty_{};          // the host's time until the next team
};

}  // namespace

// One caller at a time has the run. Others, which show that the cores are in use, do not wait.
void copy_strided(const Library& library, const StridedCopy& copy,
                  const std::function<void()>& by_host) {
  static constinit std::mutex mutex;
  static constinit Run* run = nullptr;
  std::unique_lock lock(mutex, std::defer_lock);
  if (may_overlap(copy) || !lock.try_lock()) return by_host();
  if (run == nullptr) run = new Run;
  run->copy(library, copy, by_host);
}

}  // namespace ferryblas::host
