// The CPU's passes of a distributed FFT, which are compiled once for each instruction set.
#pragma once

#include <keel/fft/cpu_rows.hpp>

namespace keel::fft {

inline constexpr int kColumnsPerItem = 32;

/// An item is a plane, or a tile of columns.
struct CpuJob {
  LinePlan plans[3];
  bool real;
  bool inverse;
  bool across_planes;
  int pitch;
  Lines data;
  Index columns;
  Complex* scratch;
  Index scratch_size;
};

template <simd::Isa Set>
void run_items(const CpuJob& job, Interval items, int worker);

}  // namespace keel::fft
