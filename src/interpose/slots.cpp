#include "interpose/slots.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "interpose/binding.h"
#include "process/fork.h"
#include "process/image.h"
#include "process/loader_lock.h"
#include "process/modules.h"
#include "process/untouched.h"

namespace ferryblas::interpose {

#pragma GCC visibility push(hidden)
extern "C" {
extern Export __start_ferryblas_exports[];
extern Export __stop_ferryblas_exports[];
constinit std::array<Binding, FERRYBLAS_BINDINGS> ferryblas_bindings{};
}
#pragma GCC visibility pop

namespace {

constinit std::atomic<bool> takes_foreign_slots{false};
constinit std::atomic<bool> passes_all_on{false};
constinit std::atomic<bool> are_all_new{false};

// The binding whose slot this thread has sent the loader to bind.
constinit thread_local Binding* being_bound = nullptr;

std::span<Export> exports() { return {__start_ferryblas_exports, __stop_ferryblas_exports}; }

void* thunk_of(const Binding& binding) {
  return ferryblas_thunks + thunk_bytes * (&binding - ferryblas_bindings.data());
}

bool is_thunk(const void* address) {
  return address >= ferryblas_thunks && address <= thunk_of(ferryblas_bindings.back());
}

void reset(Binding& binding, Export& symbol, const void* caller) {
  binding.symbol = &symbol;
  binding.wrapper = symbol.wrapper;
  binding.caller = caller;
  binding.scheme = host::scheme_of(symbol.name);
  binding.library = binding.own = nullptr;
  binding.fortran = binding.cblas = binding.direct = nullptr;
  binding.interim = nullptr;
  binding.has_own_blas = binding.is_served_by_own = false;
  binding.target = ferryblas_first_call;
  binding.binder = nullptr;  // a first call loads this first, and so acquires all of the above
}

// The next three run within Image::for_each, and so on one thread at a time.

// The hash table is filled only once a symbol looks like one of ours, which in most programs none
// does.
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

// A module that is loaded again usually lies where it did, and gets the same bindings. Null once
// all are taken, which leaves the slot to be known by return addresses.
Binding* binding_for(Export& symbol, void** slot) {
  static constinit std::size_t used = 0;
  Binding* binding = symbol.by_slot;
  while (binding != nullptr && binding->caller != slot) binding = binding->sibling;
  if (binding == nullptr) {
    if (used == ferryblas_bindings.size()) return nullptr;
    binding = &ferryblas_bindings[used++];
    binding->sibling = std::exchange(symbol.by_slot, binding);
  }
  reset(*binding, symbol, slot);
  binding->has_slot = true;
  return binding;
}

void take_over(const Image& image, const Slot& slot) {
  Export* symbol = export_named(slot.symbol);
  if (symbol == nullptr) return;
  void* held = std::atomic_ref(*slot.address).load();
  const bool is_foreign = held != symbol->stub && !slot.is_unbound;
  const bool may_take_any = takes_foreign_slots && symbol->interface != Interface::helper;
  if (is_foreign && (!may_take_any || held == nullptr || is_thunk(held))) return;
  Binding* binding = binding_for(*symbol, slot.address);
  if (binding == nullptr) return;
  binding->is_bound = !slot.is_unbound;
  binding->binder = slot.is_unbound && !may_take_any ? held : nullptr;
  binding->next = is_foreign ? held : next_in_global_scope(symbol->name);
  image.exchange(slot.address, held, thunk_of(*binding));
}

// Only the loader knows whether an unbound slot leads to us. If it does, the call comes back under
// the exported name, and must not be taken for one from its return address.
Jump send_to_loader(Binding& binding, void* binder) {
  being_bound = &binding;
  binding.symbol->by_address = nullptr;
  return {&binding, binder};
}

// The binding that this thread sent to the loader, if this call is that one. The loader has written
// our stub into its slot, which gets the thunk again.
Binding* back_from_loader(const Export& symbol) {
  Binding* binding = std::exchange(being_bound, nullptr);
  if (binding == nullptr || binding->symbol != &symbol || !Image::holding(binding->caller))
    return nullptr;
  std::atomic_ref slot(*static_cast<void**>(const_cast<void*>(binding->caller)));
  void* held = symbol.stub;
  if (!slot.compare_exchange_strong(held, thunk_of(*binding)) && held != thunk_of(*binding)) {
    return nullptr;  // that call went elsewhere, and this is another
  }
  binding->binder = nullptr;
  return binding;
}

// One binding serves all return addresses in a module. Code that was made at run time is in no
// module, and gets a binding for each page.
Binding* new_binding_by_address(Export& symbol, const void* caller) {
  auto* binding = new Binding;
  reset(*binding, symbol, caller);
  const auto image = Image::holding(caller);
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(caller) / 4096 * 4096;
  const Image::Extent extent = image ? image->extent() : Image::Extent{page, page + 4096};
  binding->begin = extent.begin;
  binding->end = extent.end;
  binding->sibling = symbol.by_address;
  while (!symbol.by_address.compare_exchange_weak(binding->sibling, binding)) {
  }
  return binding;
}

// A binding that is made without the loader. It passes calls on to a library that is sure to be
// ready, or if the caller has none, computes them by plain loops. Null for LAPACK then.
Binding* interim_for(Binding& binding) {
  const ForkDeferred deferred;
  if (Binding* known = binding.interim) {
    if (known->target == ferryblas_enter_wrapper || lies_beside(known->target, binding.name())) {
      return known;
    }
  }
  void* next = next_without_loader(binding.name(), binding.caller, binding.next);
  if (next == nullptr && binding.symbol->interface == Interface::lapack) return nullptr;
  auto* interim = new Binding;
  reset(*interim, *binding.symbol, binding.caller);
  interim->is_interim = true;
  interim->library = &host::plain_loops();
  interim->target = next != nullptr ? next : ferryblas_enter_wrapper;
  interim->sibling = binding.interim.exchange(interim);  // which a call may still be using
  return interim;
}

// None once the loader can be asked. Another thread's dlopen may be waiting for this call, so we
// wait for it only briefly, unless the way around it is slow, doubtful or against the mode.
std::optional<Jump> jump_around_loader(Binding& binding) {
  using std::chrono::milliseconds;
  const ErrnoGuard errno_guard;
  if (await_loader(milliseconds(100))) return std::nullopt;
  Binding* interim = interim_for(binding);
  const bool is_last_resort = interim == nullptr || interim->target == ferryblas_enter_wrapper ||
                              settings().mode == Mode::device;
  if (is_last_resort && await_loader(milliseconds(3000))) return std::nullopt;
  if (interim != nullptr) return Jump{interim, interim->target};

  // A LAPACK that was opened into the global scope before the caller. It has been started, but
  // nothing keeps it loaded.
  const ForkDeferred deferred;
  void* next = binding.next;
  if (!lies_beside(next, binding.name()) || is_ours(next)) return std::nullopt;
  return Jump{&binding, next};
}

// If pass_all_calls_on is called meanwhile, the next call chooses again.
Jump choose_jump(Binding& binding) {
  if (const auto jump = jump_around_loader(binding)) return *jump;
  const bool passes_on = passes_all_on;
  void* target = binding.choose_target(ferryblas_enter_wrapper);
  if (passes_on && binding.next != nullptr) binding.target = target = binding.next;
  if (passes_on != passes_all_on) binding.target = ferryblas_first_call;
  return {&binding, target};
}

}  // namespace

void take_over_foreign_slots_too() {
  if (!takes_foreign_slots.exchange(true)) are_all_new = true;
}

void pass_all_calls_on(bool is_on) {
  if (passes_all_on.exchange(is_on) == is_on) return;
  for (Binding& binding : ferryblas_bindings) {
    if (binding.target == nullptr) break;  // the rest are not in use
    binding.target = ferryblas_first_call;
  }
  for (const Export& symbol : exports()) {
    for (Binding* binding = symbol.by_address; binding != nullptr; binding = binding->sibling) {
      binding->target = ferryblas_first_call;
    }
  }
}

void take_over_new_slots(const void* starting) {
  static constinit std::uint64_t loads_seen = 0;
  static constinit std::uint64_t unloads_seen = 0;
  const ErrnoGuard errno_guard;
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
  if (fresh == 0 || before_starting < old) return;

  std::uint64_t position = 0;
  Image::for_each([&](const Image& image) {
    loads_seen = image.loads();
    if (std::exchange(unloads_seen, image.unloads()) != image.unloads()) {
      for (Export& symbol : exports()) symbol.by_address = nullptr;  // the addresses may be reused
    }
    if (position++ < old) return;
    image.for_each_slot([&](const Slot& slot) { take_over(image, slot); });
  });
}

Binding* binding_of(const void* caller, std::string_view routine) {
  Binding* found = nullptr;
  Image::for_each([&](const Image& image) {
    if (!image.holds(caller)) return;
    for (Binding& binding : ferryblas_bindings) {
      if (binding.target == nullptr) break;  // the rest are not in use
      const bool is_live = image.holds(binding.caller) &&
                           *static_cast<void* const*>(binding.caller) == thunk_of(binding);
      if (is_live && routine_of(binding) == routine) found = &binding;
    }
  });
  return found;
}

// Only a call can have the loader bind a lazy slot.
bool leads_to_us(Binding& binding) {
  if (binding.target == ferryblas_first_call && binding.binder == nullptr) choose_jump(binding);
  return binding.target == ferryblas_enter_wrapper;
}

bool may_step_aside(Binding& binding) {
  return leads_to_us(binding) && binding.own_routine() != nullptr;
}

void step_aside(Binding& binding) {
  if (may_step_aside(binding)) binding.target = binding.next.load();
}

Jump ferryblas_jump_for_binding(Binding* binding) {
  void* binder = binding->binder;
  return binder != nullptr ? send_to_loader(*binding, binder) : choose_jump(*binding);
}

Jump ferryblas_jump_for_address(Export* symbol, const void* return_address) {
  const ErrnoGuard errno_guard;
  const ForkDeferred deferred;
  Binding* binding = back_from_loader(*symbol);
  if (binding == nullptr) binding = new_binding_by_address(*symbol, return_address);
  return choose_jump(*binding);
}

}  // namespace ferryblas::interpose
