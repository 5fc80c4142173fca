// The flags by which a command is told where and how to run.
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

/// For a command that runs a solver through `LongRun`.
inline void add_run_flags(CLI::App& command, Placement& placement) {
  add_placement(command, placement);
  Oversight& oversight = placement.oversight;
  CLI::Option* watch =
      command.add_flag("--watch", oversight.watch, "Serve a page from which to see and steer the run");
  command.add_option("--watch-port", oversight.port, "The page's port; by default a free one")
      ->check(CLI::Range(1, 65535))
      ->needs(watch);
  command.add_option("--replay", oversight.replay, "Make the changes of a steered run's log again")
      ->type_name("LOG");
  command.add_flag("--profile", oversight.profile, "Report each kernel's time and efficiency");
  command
      .add_option("--profile-out", oversight.profile_stem, "Also write the report to STEM.json and STEM.png")
      ->type_name("STEM");
}

}  // namespace tools
