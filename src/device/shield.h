// Keeps a signal handler that leaves by longjmp from abandoning a device call half done.
#pragma once

#include <functional>

namespace ferryblas::device {

// Does the work, and throws what it throws. If the program has a signal handler that may jump, the
// work runs on a thread of ours, and a jump out of this call first waits for its end. The work must
// therefore not depend on the caller's thread-local state.
void run_shielded(const std::function<void()>& work);

}  // namespace ferryblas::device
