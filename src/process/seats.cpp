#include "process/seats.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "core/range.h"
#include "core/settings.h"
#include "process/files.h"
#include "process/fork.h"
#include "process/node.h"
#include "process/thread.h"
#include "process/untouched.h"

namespace ferryblas {
namespace {

constexpr Range all_seats{0, 1024};

// A forked child has no seat of its parent's.
constinit std::atomic<pid_t> asking_process{0};
constinit std::atomic<pid_t> seated_process{0};
constinit std::atomic<Index> seat{0};

int open_seats() {
  const std::size_t gpus = std::hash<std::string>{}(settings().device + visible_gpus());
  return open_private_file(cache_folder() / "seats" /
                           (name_of_node() + '-' + std::to_string(gpus)));
}

struct flock lock_on(Range bytes) {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_start = bytes.begin;
  lock.l_len = bytes.size();
  return lock;
}

// The kernel names any one lock in the range.
Index count_locked(int file, Range bytes) {
  struct flock lock = lock_on(bytes);
  if (bytes.empty() || fcntl(file, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return 0;
  const Range held = Range{lock.l_start, lock.l_start + lock.l_len}.within(bytes);
  if (held.empty()) return 0;
  return held.size() + count_locked(file, {bytes.begin, held.begin}) +
         count_locked(file, {held.end, bytes.end});
}

// Where there is no locking, everybody is first.
Index lock_lowest(int file) {
  for (Index i = all_seats.begin; i < all_seats.end; ++i) {
    struct flock lock = lock_on({i, i + 1});
    if (fcntl(file, F_OFD_SETLK, &lock) == 0 || (errno != EAGAIN && errno != EACCES)) return i;
  }
  return all_seats.end;
}

}  // namespace

// The program may close any descriptor and reuse its number, so we keep none. The lock belongs to
// the open file, which a mapping holds.
void take_seat() {
  const pid_t self = getpid();
  if (seated_process == self) return;
  if (asking_process.exchange(self) == self) {
    return poll_until(std::chrono::steady_clock::now() + std::chrono::seconds(1),
                      [&] { return seated_process == self; });
  }
  const FloatingPointGuard keep;  // a path grows by a factor of 1.5
  const ForkDeferred while_the_file_is_open;
  if (const int file = open_seats(); file >= 0) {
    seat = lock_lowest(file);
    void* holder = mmap(nullptr, 1, PROT_NONE, MAP_SHARED, file, 0);
    if (holder != MAP_FAILED) madvise(holder, 1, MADV_DONTFORK);
    close(file);
  }
  seated_process = self;
}

Index seat_taken() { return seat; }

Index count_seats() {
  const int file = open_seats();
  if (file < 0) return 1;
  const Index count = count_locked(file, all_seats);
  close(file);
  return std::max<Index>(count, 1);
}

}  // namespace ferryblas
