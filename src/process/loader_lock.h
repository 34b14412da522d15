// The dynamic loader's lock.
//
// dlopen and dlclose hold it while they run a library's constructors or destructors, and dlsym,
// dladdr and dlopen on any other thread wait for it. If a constructor waits for that thread, as it
// does for the workers of an OpenMP loop, both wait for ever. Nothing here takes the lock.
#pragma once

#include <chrono>

namespace ferryblas {

// Whether this thread is inside dlopen or dlclose.
bool holds_loader_lock();

// Waits until no other thread holds the lock. False once one dlopen or dlclose has been seen to
// hold it for `patience`, by this thread or any other.
bool await_loader(std::chrono::milliseconds patience);

}  // namespace ferryblas
