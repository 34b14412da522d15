// Putting our loops in the place of NumPy's. A NumPy or a loop that we do not know is left alone.
#pragma once

namespace ferryblas::numpy {

// For a module that has been loaded, and whose slots are ours. If it is numpy.linalg's, the main
// thread installs the loops once that module has made its gufuncs.
void note_load(const void* starting);

// Installs them or takes them out: now, and for a NumPy that is imported later.
void switch_loops(bool is_on);

}  // namespace ferryblas::numpy
