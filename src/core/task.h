// Work that is handed to a function which is not a template.
#pragma once

namespace ferryblas {

// A reference to a callable that outlives it.
class Task {
 public:
  template <class Callable>
  Task(const Callable& callable)  // NOLINT(google-explicit-constructor)
      : callable_(&callable),
        invoke_([](const void* erased) { (*static_cast<const Callable*>(erased))(); }) {}

  void operator()() const { invoke_(callable_); }

 private:
  const void* callable_;
  void (*invoke_)(const void*);
};

}  // namespace ferryblas
