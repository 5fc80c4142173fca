// The CPU's passes, which are compiled once for each instruction set.
#pragma once

#include "step/spectral.hpp"

#include <keel/fft/cpu_rows.hpp>

namespace ultrasound::cpu {

/// Columns that go through a transform together: enough to use whole cache lines, and few enough to stay in
/// the cache. The pass across planes takes longer runs, since it reads from main memory.
inline constexpr int kPlaneTile = 16;
inline constexpr int kColumnTile = 32;
/// The rows that one item of a 2D plane pass takes.
inline constexpr int kRowsPerItem = 16;

struct Machine {
  Model model;
  Spectra spectra;
  keel::fft::LinePlan plans[3];
  /// Each worker's own room.
  Complex* scratch;
  Index scratch_size;
};

/// An item is a plane, which stays in the cache through all its passes, or a few rows of a 2D grid.
struct PlaneJob {
  Machine machine;
  PlanePass pass;
  Fields fields;
  Interval planes;
};

/// An item is a tile of columns.
struct ColumnJob {
  Machine machine;
  Terms terms;
  Interval columns;
  /// A multiple of 8, up to `kColumnTile`.
  int tile = kColumnTile;
};

template <keel::simd::Isa Set>
void run_planes(const PlaneJob& job, Interval items, int worker);
template <keel::simd::Isa Set>
void run_columns(const ColumnJob& job, Interval items, int worker);

}  // namespace ultrasound::cpu
