// Measuring both routes, and keeping the result for the next process.
#pragma once

#include "host/library.h"
#include "route/model.h"

namespace ferryblas::route {

struct Survey {
  bool has_gpu = false;  // that computes in this type; if not, `machine` is only the guess
  double opening = 0;    // seconds that it took to get here
  Machine machine{};
};

// An ordinary GPU beside this host, for as long as nothing is known.
Survey guess_survey(const host::Library& library);

// What an earlier process measured, unless the devices or the host BLAS may have changed since.
std::optional<Survey> recall_survey(const host::Library& library, Type type);

// Loads the OpenCL drivers and, if there is a GPU, opens it and times both routes.
Survey take_survey(const host::Library& library, Type type);

void remember_survey(const host::Library& library, Type type, const Survey& survey);

}  // namespace ferryblas::route
