// The pipelines speak in the words of the layers below them.
#pragma once

#include "resident/choice.h"

namespace ferryblas::stream {

using namespace resident;

}  // namespace ferryblas::stream
