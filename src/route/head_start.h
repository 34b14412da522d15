// A command that gained from the GPU has it opened early on its next run, beside its imports and
// its loading of data.
//
// That must not change what the program meets. So the drivers load only when the program has done
// all that it did before and that they could disturb, and only for a run that had not forked, or
// changed which GPUs are visible.
#pragma once

#include "route/call_cost.h"

namespace ferryblas::route::head_start {

// The first call looks for what the command's last run has left. So does the loading of a module
// that calls the BLAS, by a program that is already running. Any library may be the last that the
// opening waits for.
void note_call();
void note_load(bool brings_a_caller);

// The cold start is about to open the device.
void note_opening();

// The device has saved a call this share of an opening, or would have. A whole one earns the next
// run its head start.
void credit(const CallCost& work, double openings);

}  // namespace ferryblas::route::head_start
