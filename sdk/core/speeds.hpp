// Measures how fast a device is.
#pragma once

#include "core/seat.hpp"

namespace keel {

/// Bytes read plus written, and operations, a second.
struct Roofline {
  double bandwidth;
  double operations_32;
  double operations_64;
};

/// Takes up to 1 GiB of the pool for a moment, and leaves no trace in its counters.
Roofline measured_roofline(Seat& seat);

/// The seat's copy speed in GB/s, which is what bounds Keel's solvers. The division of a problem affects the
/// last bits of its result, so the figure is rounded to a power of two and kept in `cache_dir`.
double measured_share(Seat& seat, const std::string& cache_dir);

}  // namespace keel
