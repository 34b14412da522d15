// Learning that a module has been loaded, before any of its code has run.
#include "interpose/slots.h"
#include "numpy/install.h"

// The start-up code of every shared object calls this function if the process has one, ahead of the
// object's constructors. It is there for gprof, and a program built for that has its own.
extern "C" __attribute__((visibility("default"))) void __gmon_start__() {
  ferryblas::interpose::take_over_new_slots(__builtin_return_address(0));
  ferryblas::numpy::note_load(__builtin_return_address(0));
}
