#include "host/slots.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/fork.h"
#include "core/untouched.h"
#include "host/image.h"
#include "host/link.h"
#include "host/modules.h"

namespace ferryblas::host {

#pragma GCC visibility push(hidden)
extern "C" {
extern Export __start_ferryblas_exports[];
extern Export __stop_ferryblas_exports[];
constinit std::array<Link, FERRYBLAS_LINKS> ferryblas_links{};
}
#pragma GCC visibility pop

namespace {

constinit std::atomic<bool> takes_foreign_slots{false};
constinit std::atomic<bool> passes_all_on{false};
constinit std::atomic<bool> are_all_new{false};

// The link whose slot this thread has sent the loader to bind.
constinit thread_local Link* being_bound = nullptr;

std::span<Export> exports() { return {__start_ferryblas_exports, __stop_ferryblas_exports}; }

void* thunk_of(const Link& link) {
  return ferryblas_thunks + thunk_bytes * (&link - ferryblas_links.data());
}

bool is_thunk(const void* address) {
  return address >= ferryblas_thunks && address <= thunk_of(ferryblas_links.back());
}

void reset(Link& link, Export& symbol, const void* caller) {
  link.symbol = &symbol;
  link.wrapper = symbol.wrapper;
  link.caller = caller;
  link.family = family_of(symbol.name);
  link.library = link.own = nullptr;
  link.fortran = link.cblas = nullptr;
  link.target = ferryblas_first_call;
}

// The next three run within Image::for_each, and so on one thread at a time.

// Most programs have no symbol that looks like ours, and never pay for the table.
Export* export_named(const char* symbol) {
  if (symbol[0] < 'a') return nullptr;
  const std::string_view name = symbol;
  if (!name.ends_with('_') && name.find("cblas_") == name.npos) return nullptr;

  static constinit std::array<Export*, 8192> table{};
  const auto place_for = [](std::string_view wanted) -> Export*& {
    std::size_t i = std::hash<std::string_view>{}(wanted) % table.size();
    while (table[i] != nullptr && wanted != table[i]->name) i = (i + 1) % table.size();
    return table[i];
  };
  static constinit bool is_filled = false;
  if (!std::exchange(is_filled, true)) {
    for (Export& each : exports()) place_for(each.name) = &each;
  }
  return place_for(name);
}

// A module that is loaded again usually lies where it did, and gets the same links. Null once all
// are taken, which leaves the slot to be known by return addresses.
Link* link_for(Export& symbol, void** slot) {
  static constinit std::size_t used = 0;
  Link* link = symbol.by_slot;
  while (link != nullptr && link->caller != slot) link = link->sibling;
  if (link == nullptr) {
    if (used == ferryblas_links.size()) return nullptr;
    link = &ferryblas_links[used++];
    link->sibling = std::exchange(symbol.by_slot, link);
  }
  reset(*link, symbol, slot);
  link->has_slot = true;
  return link;
}

bool take_over(const Image& image, const Slot& slot) {
  Export* symbol = export_named(slot.symbol);
  if (symbol == nullptr) return false;
  void* held = std::atomic_ref(*slot.address).load();
  const bool is_foreign = held != symbol->stub && !slot.is_unbound;
  const bool may_take_any = takes_foreign_slots && symbol->interface != Interface::helper;
  if (is_foreign && (!may_take_any || held == nullptr || is_thunk(held))) return false;
  Link* link = link_for(*symbol, slot.address);
  if (link == nullptr) return false;
  link->was_bound_at_load = !slot.is_unbound;
  link->binder = slot.is_unbound && !may_take_any ? held : nullptr;
  link->next = is_foreign ? held : slot.is_unbound ? nullptr : next_in_global_scope(symbol->name);
  image.exchange(slot.address, held, thunk_of(*link));
  return true;
}

// Only the loader knows whether an unbound slot leads to us. If it does, the call comes back under
// the exported name, and must not be taken for one from its return address.
Jump send_to_loader(Link& link, void* binder) {
  being_bound = &link;
  link.symbol->by_address = nullptr;
  return {&link, binder};
}

// The link for a call that has come back so. Its slot then gets the thunk again.
Link* back_from_loader(const Export& symbol) {
  Link* link = std::exchange(being_bound, nullptr);
  if (link == nullptr || link->symbol != &symbol || !Image::holding(link->caller)) return nullptr;
  std::atomic_ref slot(*static_cast<void**>(const_cast<void*>(link->caller)));
  void* held = symbol.stub;
  if (!slot.compare_exchange_strong(held, thunk_of(*link)) && held != thunk_of(*link)) {
    return nullptr;  // that call went elsewhere, and this is another
  }
  link->binder = nullptr;
  return link;
}

// It serves the whole module. Code that was made at run time is in none, and has a link for a page.
Link* new_link_by_address(Export& symbol, const void* caller) {
  auto* link = new Link;
  reset(*link, symbol, caller);
  const auto image = Image::holding(caller);
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(caller) / 4096 * 4096;
  const Image::Extent extent = image ? image->extent() : Image::Extent{page, page + 4096};
  link->begin = extent.begin;
  link->end = extent.end;
  link->sibling = symbol.by_address;
  while (!symbol.by_address.compare_exchange_weak(link->sibling, link)) {
  }
  return link;
}

// If the switch is thrown meanwhile, the next call chooses again.
Jump choose_jump(Link& link) {
  const bool passes_on = passes_all_on;
  void* target = link.choose_target(ferryblas_enter_wrapper);
  if (passes_on && link.next != nullptr) link.target = target = link.next;
  if (passes_on != passes_all_on) link.target = ferryblas_first_call;
  return {&link, target};
}

}  // namespace

void take_over_foreign_slots_too() {
  if (!takes_foreign_slots.exchange(true)) are_all_new = true;
}

void pass_all_calls_on(bool is_on) {
  if (passes_all_on.exchange(is_on) == is_on) return;
  for (Link& link : ferryblas_links) {
    if (link.target == nullptr) break;  // the rest are not in use
    link.target = ferryblas_first_call;
  }
  for (const Export& symbol : exports()) {
    for (Link* link = symbol.by_address; link != nullptr; link = link->sibling) {
      link->target = ferryblas_first_call;
    }
  }
}

bool take_over_new_slots(const void* starting) {
  static constinit std::uint64_t loads_seen = 0;
  static constinit std::uint64_t unloads_seen = 0;
  const KeepErrno keep_errno;
  if (are_all_new.exchange(false)) loads_seen = 0;

  // New objects are the last in the list.
  std::uint64_t objects = 0;
  std::uint64_t before_starting = 0;
  std::uint64_t fresh = 0;
  Image::for_each([&](const Image& image) {
    fresh = image.loads() - loads_seen;
    if (fresh > 0 && image.holds(starting)) before_starting = objects;
    ++objects;
  });
  const std::uint64_t old = objects - std::min(fresh, objects);
  if (fresh == 0 || before_starting < old) return false;

  std::uint64_t position = 0;
  bool has_taken = false;
  Image::for_each([&](const Image& image) {
    loads_seen = image.loads();
    if (std::exchange(unloads_seen, image.unloads()) != image.unloads()) {
      for (Export& symbol : exports()) symbol.by_address = nullptr;  // the addresses may be reused
    }
    if (position++ < old) return;
    image.for_each_slot([&](const Slot& slot) { has_taken |= take_over(image, slot); });
  });
  return has_taken && old > 0;
}

Jump ferryblas_jump_for_link(Link* link) {
  void* binder = link->binder;
  return binder != nullptr ? send_to_loader(*link, binder) : choose_jump(*link);
}

Jump ferryblas_jump_for_address(Export* symbol, const void* return_address) {
  const KeepErrno keep_errno;
  const ForkDeferred deferred;
  Link* link = back_from_loader(*symbol);
  if (link == nullptr) link = new_link_by_address(*symbol, return_address);
  return choose_jump(*link);
}

}  // namespace ferryblas::host
