// The one thread that opens the device and builds kernels while the program goes on.
#pragma once

#include <functional>

#include "route/kernels.h"

namespace ferryblas::route::background {

struct Errand {
  double opening;  // the seconds that the device should take to open
  Kernels kernels;
  Index copy_threads;
};

// Does nothing if the thread is at work. False if it could not be started.
bool start(const Errand& errand, std::function<void()> steps);

bool is_at_work();
bool is_making(Kernels wanted);

// The more an opening is overdue, the longer it is likely to go on.
double seconds_until_open();

}  // namespace ferryblas::route::background
