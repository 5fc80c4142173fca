// How much of a problem each of several unlike devices should take.
#pragma once

#include "core/seat.hpp"

namespace keel {

/// The seat's copy speed in GB/s, which is what bounds Keel's solvers. The division of a problem affects the
/// last bits of its result, so the figure is rounded to a power of two and kept in `cache_dir`.
double measured_share(Seat& seat, const std::string& cache_dir);

}  // namespace keel
