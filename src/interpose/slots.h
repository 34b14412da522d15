// Telling callers apart.
//
// A return address misleads after a tail call, so a module is known by the slots that the loader
// has bound to us: each is pointed at the thunk of a Binding of its own. Only a caller with no such
// slot, such as one that asked dlsym, is known by its return address.
#pragma once

namespace ferryblas::interpose {

// Takes over the slots of the objects that have been loaded since the last time, if `starting` lies
// in one of them. It must be about to run its constructors, so that the loader is done with all of
// them and is loading no others.
void take_over_new_slots(const void* starting);

// For when we are not in the global scope, and modules are bound to their own libraries. The next
// call of take_over_new_slots then takes all objects for new.
void take_over_foreign_slots_too();

// While this is on, each caller that has another function to go to gets that, untouched.
void pass_all_calls_on(bool is_on);

}  // namespace ferryblas::interpose
