#include "core/seats.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "core/files.h"

namespace ferryblas {
namespace {

// The seats come first in the file, and then as many places in line.
constexpr Index most_seats = 1024;
constexpr Index none = -1;

constinit std::atomic<Index> seat{none};

// Never closed, since that would give up the locks. Machines may share a home folder.
int lock_file() {
  static const int file = [] {
    utsname system{};
    uname(&system);
    return open_private_file(cache_folder() / "seats" / system.nodename);
  }();
  return file;
}

int set_lock(Index byte, short type) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = byte;
  lock.l_len = 1;
  return fcntl(lock_file(), F_SETLK, &lock);
}

// Counted from `first`. Where there is no locking, everybody is first.
Index lock_lowest(Index first, Index count) {
  for (Index i = 0; i < count; ++i) {
    if (set_lock(first + i, F_WRLCK) == 0 || (errno != EAGAIN && errno != EACCES)) return i;
  }
  return none;
}

}  // namespace

bool take_seat(Index seats) {
  if (seat == none) seat = lock_lowest(0, std::min(seats, most_seats));
  return seat != none;
}

Index seat_taken() { return std::max<Index>(seat, 0); }

PlaceInLine::PlaceInLine() : place_(std::max<Index>(lock_lowest(most_seats, most_seats), 0)) {}

PlaceInLine::~PlaceInLine() { set_lock(most_seats + place_, F_UNLCK); }

}  // namespace ferryblas
