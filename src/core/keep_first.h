// A value that is set once and never freed, with no lock that a fork could leave held.
#pragma once

#include <atomic>
#include <memory>

namespace ferryblas {

// Puts a copy into the slot, unless it has one.
template <class T>
void keep_first(std::atomic<const T*>& slot, const T& value) {
  auto fresh = std::make_unique<T>(value);
  const T* none = nullptr;
  if (slot.compare_exchange_strong(none, fresh.get())) static_cast<void>(fresh.release());
}

}  // namespace ferryblas
