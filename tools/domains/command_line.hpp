// The flags of the commands that use the domains plugin.
#pragma once

#include "placement_flags.hpp"

namespace tools {

inline void add_domains_commands(CLI::App& /*app*/, CLI::App& /*bench*/, Placement& /*placement*/) {}

}  // namespace tools
