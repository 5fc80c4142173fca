// The command line of k-Wave's binaries, with Keel's additions.
#pragma once

#include "session.hpp"

#include <optional>
#include <set>

namespace tools {

struct Flags {
  /// One of the two is given.
  std::string input;
  std::string job;
  std::string output;
  /// Output flags without their dashes, such as "p_raw" and "u_max_all".
  std::set<std::string> records;
  /// From 1.
  int64_t first_recorded = 1;
  std::optional<int64_t> steps;
  int deflate = 0;
  int progress_percent = 5;
  bool copy_sensor_mask = false;
  bool no_dispersion = false;
  std::string executor = "auto";
  std::string checkpoint_file;
  std::optional<int64_t> checkpoint_seconds;
  std::optional<int64_t> checkpoint_steps;
  Placement placement;
};

/// Follows the rules of GNU `getopt_long`, as k-Wave does. Nothing, if it has printed help or the version.
std::optional<Flags> parse_flags(int argc, char** argv);

/// The solver's outputs that the flags ask for.
std::vector<std::string> output_names(const Flags& flags, int dimensions);

}  // namespace tools
