// The flags by which a command is told where to run.
#pragma once

#include "session.hpp"

#include <CLI/CLI.hpp>

namespace tools {

inline void add_placement(CLI::App& command, Placement& placement) {
  command.add_option("--devices", placement.devices,
                     "Such as cpu, cuda, or cuda:0,cuda:1; by default a GPU if there is one");
  command.add_option("--transport", placement.transport,
                     "Between devices: auto, host, swap, hybrid or kernel");
  command.add_option("-t,--threads", placement.threads, "CPU threads; by default OMP_NUM_THREADS, else all")
      ->check(CLI::PositiveNumber);
}

}  // namespace tools
