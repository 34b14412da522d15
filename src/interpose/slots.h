// Telling callers apart.
//
// A return address misleads after a tail call, so a module is known by the slots that the loader
// has bound to us: each is pointed at the thunk of a Binding of its own. Only a caller with no such
// slot, such as one that asked dlsym, is known by its return address.
#pragma once

#include <string>
#include <string_view>

namespace ferryblas::interpose {

struct Binding;

// Takes over the slots of the objects that have been loaded since the last time, if `starting` lies
// in one of them. It must be about to run its constructors, so that the loader is done with all of
// them and is loading no others.
void take_over_new_slots(const void* starting);

// For when we are not in the global scope, and modules are bound to their own libraries. The next
// call of take_over_new_slots then takes all objects for new.
void take_over_foreign_slots_too();

// While this is on, each caller that has another function to go to gets that, untouched.
void pass_all_calls_on(bool is_on);

// "zdotc" for any of its symbols.
std::string routine_of(const Binding& binding);

// The binding of the slot through which the module that holds `caller` calls a routine, such as
// "dgesv", under any of its names. Null if it has no slot of ours for that.
Binding* binding_of(const void* caller, std::string_view routine);

// Whether a call through it would now reach our wrapper. It does what a first call would.
bool leads_to_us(Binding& binding);

// Whether it leads to us, and we would only hand a call on the host to the caller's own library.
bool may_step_aside(Binding& binding);

// If so, calls go straight there until pass_all_calls_on.
void step_aside(Binding& binding);

}  // namespace ferryblas::interpose
