// The problems of `keel bench ultrasound`, as k-Wave input files.
#pragma once

#include "kwave/format.hpp"

namespace tools::bench {

/// Every scenario has a PML of 10 points and, unless it says otherwise, an initial pressure and one line of
/// sensors recorded at every step.
///
///     full      smoothly varying c0, rho0, B/A and absorption; nonlinear; power law 1.5
///     plain     uniform, linear and lossless
///     array     full, driven by an additive pressure source with a signal for each point of a 64 x 16 patch
///     plane     full, with a whole plane of sensors across x
///     envelope  full, with --p_max_all and --p_rms as well
struct UltrasoundCase {
  /// From "NXxNY[xNZ][:scenario]".
  explicit UltrasoundCase(const std::string& text);

  /// The file's `Nt` is `steps`, and its source lasts that long.
  void write(const std::string& path, int64_t steps) const;
  std::vector<std::string> output_flags() const;

  /// (Nz, Ny, Nx)
  kwave::Shape grid;
  std::string scenario = "full";
};

}  // namespace tools::bench
