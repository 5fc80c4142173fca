// The subcommands of `keel`. They throw on failure.
#pragma once

#include "session.hpp"

namespace tools {

/// Parses its own arguments, by k-Wave's rules. Returns the exit status.
int ultrasound_command(int argc, char** argv);

int gpu_count();
void list_devices();
void list_plugins(const std::string& plugin_path);
/// As a Markdown page, or else as the flags of `keel run`.
void describe_solver(const std::string& plugin_path, const std::string& name, bool markdown);
void demo(const Placement& placement, const std::string& picture);

struct UltrasoundBench {
  /// Each as "256x256x256" or "512x512", with ":plain" or another scenario after it. Empty for the standard
  /// set.
  std::vector<std::string> cases;
  std::string peer;
  std::string executor = "auto";
  /// How long to time each case for.
  double seconds = 1;
};
void bench_ultrasound(const Placement& placement, const UltrasoundBench& bench);
void bench_refire(const Placement& placement);
/// `grid` is the problem to predict for; empty for the default.
void bench_exchange(Placement placement, const std::string& grid);
void bench_commands(const Placement& placement, std::vector<std::string> sizes);
/// Runs a benchmark that is a program of its own, and takes a device list.
void bench_program(const Placement& placement, const std::string& program);

}  // namespace tools
