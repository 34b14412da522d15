#include "process/seats.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "core/range.h"
#include "process/files.h"
#include "process/node.h"

namespace ferryblas {
namespace {

// The file has a byte for each seat, and as many for the places in line and for the contenders.
constexpr Index most_seats = 1024;
constexpr Range contenders{2 * most_seats, 3 * most_seats};
constexpr Index none = -1;

constinit std::atomic<Index> seat{none};
constinit std::atomic<pid_t> contender{0};  // a forked child inherits no lock

// Never closed, since that would give up the locks.
int lock_file() {
  static const int file = open_private_file(cache_folder() / "seats" / name_of_node());
  return file;
}

struct flock lock_on(Range bytes, short type) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = bytes.begin;
  lock.l_len = bytes.size();
  return lock;
}

bool set_lock(Range bytes, short type) {
  struct flock lock = lock_on(bytes, type);
  return fcntl(lock_file(), F_SETLK, &lock) == 0;
}

// The kernel names any one of them.
Index locked_by_others(Range bytes) {
  struct flock lock = lock_on(bytes, F_WRLCK);
  if (bytes.empty() || fcntl(lock_file(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return 0;
  const Range held = Range{lock.l_start, lock.l_start + lock.l_len}.within(bytes);
  if (held.empty()) return 0;
  return held.size() + locked_by_others({bytes.begin, held.begin}) +
         locked_by_others({held.end, bytes.end});
}

// Counted from `first`. Where there is no locking, everybody is first.
Index lock_lowest(Index first, Index count) {
  for (Index i = 0; i < count; ++i) {
    if (set_lock({first + i, first + i + 1}, F_WRLCK) || (errno != EAGAIN && errno != EACCES))
      return i;
  }
  return none;
}

}  // namespace

void contend_for_a_seat() {
  if (seat == none && contender.exchange(getpid()) != getpid()) {
    lock_lowest(contenders.begin, contenders.size());
  }
}

bool take_seat(Index hoped, Index sure) {
  if (seat != none) return true;
  const Index others = locked_by_others(contenders);
  seat = lock_lowest(0, std::min(std::max(hoped / (1 + 2 * others), sure - others), most_seats));
  if (seat != none) set_lock(contenders, F_UNLCK);
  return seat != none;
}

void take_any_seat() { take_seat(0, contenders.size() + most_seats); }

bool has_rivals() { return locked_by_others({0, most_seats}) + locked_by_others(contenders) > 0; }

Index seat_taken() { return std::max<Index>(seat, 0); }

PlaceInLine::PlaceInLine() : place_(std::max<Index>(lock_lowest(most_seats, most_seats), 0)) {}

PlaceInLine::~PlaceInLine() { set_lock({most_seats, 2 * most_seats}, F_UNLCK); }

}  // namespace ferryblas
