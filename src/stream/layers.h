// The pipelines speak in the words of the layers below them.
#pragma once

#include "resident/choice.h"

namespace ferryblas::stream {

using runtime::adding_to;
using runtime::Chunk;
using runtime::compute_lane;
using runtime::Context;
using runtime::Copy;
using runtime::Direction;
using runtime::down;
using runtime::first_compute_lane;
using runtime::gather;
using runtime::gather_with;
using runtime::image_of;
using runtime::Job;
using runtime::Lane;
using runtime::largest_side_call;
using runtime::Mark;
using runtime::Merge;
using runtime::pack_lane;
using runtime::Place;
using runtime::Progress;
using runtime::refuse_subnormals;
using runtime::Resident;
using runtime::Scheduler;
using runtime::Stores;
using runtime::Tuning;
using runtime::up;

using resident::Launcher;
using resident::Multiplier;
using resident::multiplier_for;
using resident::Multipliers;
using resident::multipliers_for;
using resident::Operand;
using resident::Packed;
using resident::Packing;
using resident::ProductShape;
using resident::Side;
using resident::Sum;

}  // namespace ferryblas::stream
