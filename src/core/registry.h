// Things that are made on first need and kept for good.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

namespace ferryblas {

// Takes no lock, so a forked child may use it. Threads that race agree on one entry.
template <class T>
class Registry {
 public:
  // The entry that passes the test. If there is none, make() gives it.
  template <class Test, class Make>
  T& find_or_add(Test is_wanted, Make make) {
    std::unique_ptr<Node> fresh;
    for (std::atomic<Node*>* place = &first_;;) {
      Node* node = place->load(std::memory_order_acquire);
      if (node == nullptr) {
        if (!fresh) fresh.reset(new Node{make()});
        if (place->compare_exchange_strong(node, fresh.get())) return fresh.release()->value;
      }
      if (is_wanted(std::as_const(node->value))) return node->value;
      place = &node->next;
    }
  }

  // Oldest first.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Node* node = first_; node != nullptr; node = node->next) visit(node->value);
  }

 private:
  struct Node {
    T value;
    std::atomic<Node*> next{nullptr};
  };
  std::atomic<Node*> first_{nullptr};
};

}  // namespace ferryblas
