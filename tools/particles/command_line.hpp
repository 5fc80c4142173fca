// The flags of the commands that use the particles plugin.
#pragma once

#include "placement_flags.hpp"

namespace tools {

inline void add_particles_commands(CLI::App& /*app*/, CLI::App& /*bench*/, Placement& /*placement*/) {}

}  // namespace tools
