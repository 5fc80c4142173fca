#pragma once

#include "placement_flags.hpp"

namespace tools {

inline void add_view_commands(CLI::App& /*app*/, Placement& /*placement*/) {}

}  // namespace tools
