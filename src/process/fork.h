// Keeps fork away from the dynamic loader.
#pragma once

namespace ferryblas {

// A child forked while another thread loads or lists libraries inherits half of that work, and
// hangs or crashes. So a fork waits for these scopes, up to some seconds. They never wait for one
// another.
class ForkDeferred {
 public:
  ForkDeferred();
  ~ForkDeferred();
  ForkDeferred(const ForkDeferred&) = delete;
  ForkDeferred& operator=(const ForkDeferred&) = delete;
};

}  // namespace ferryblas
