// The commands that use the domains plugin. They throw on failure.
#pragma once

#include "session.hpp"

#include <optional>

namespace tools {

struct PairsTask {
  std::string points;
  std::string output;
  int64_t bins = 0;
  double max = 0;
  std::string precision = "auto";
};
void count_pairs(const Placement& placement, const PairsTask& task);

struct FractalTask {
  std::string name;
  std::optional<int64_t> level;
  int64_t steps = 0;
  std::string output;
  /// Files, or empty.
  std::string replicas;
  std::string mask;
  std::string initial;
  std::string coordinates;
  std::optional<int64_t> scale;
  /// Such as B3/S23; empty for diffusion.
  std::string rule;
  std::optional<std::string> neighbors;
  std::optional<double> diffusivity;
  std::optional<double> density;
  std::optional<int64_t> seed;
  std::optional<int64_t> pixels;
  bool box = false;
};
void run_fractal(const Placement& placement, const FractalTask& task);

struct MapsBench {
  /// large or small; empty for large on a GPU and small on a CPU. `tiny` only checks that all runs.
  std::string size;
  /// How long to time each case for.
  double seconds = 0.2;
};
void bench_maps(Placement placement, const MapsBench& bench);

}  // namespace tools
