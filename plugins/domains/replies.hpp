// How the solvers word their refusals, and offer their outputs.
#pragma once

#include <keel/plugin.hpp>

namespace domains {

inline void require_finished(bool finished, const std::string& output) {
  if (!finished)
    throw keel::Error(KEEL_ERROR_STATE,
                      "output `" + output + "` has no value until the solver has run to its end");
}

/// Long outputs that are made as they are read come this many elements at a time.
inline constexpr keel::Index kPieceElements = keel::Index{1} << 24;

}  // namespace domains
