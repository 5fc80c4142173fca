// Sizes the fused kernels and their launches. Plain arithmetic, with no CUDA in it.
#pragma once

#include "cuda/kernels.hpp"

#include <keel/fft/plan.hpp>

#include <bit>

namespace ultrasound::fused {

/// The longest line, after any padding for Bluestein's method.
inline constexpr int kLongestLine = 4096;

struct Gpu {
  int multiprocessors;
  /// Shared memory that one block may have, and that a multiprocessor has.
  int block_bytes;
  int multiprocessor_bytes;
  int cache_bytes;
};

/// Larger butterflies need so many registers that too few threads are left to hide latency.
inline constexpr int kLargestRadix = 20;

constexpr Radices tile_radices(int length) { return keel::fft::line_radices(length, kLargestRadix); }

constexpr int tile_bytes(const TileShape& tile, int sets) {
  return sets * tile.lines * tile.line_stride() * static_cast<int>(sizeof(Complex));
}

constexpr Index points_per_multiprocessor(const Model& m, const Gpu& gpu) {
  return Index{m.spectrum_pitch()} * m.length[1] * m.length[2] / gpu.multiprocessors;
}

/// Complex numbers in a tile: enough to keep a block's loads in flight, but on a small grid few enough that
/// every multiprocessor has some tiles.
constexpr int tile_points(const Model& m, const Gpu& gpu) {
  return static_cast<int>(std::clamp<Index>(points_per_multiprocessor(m, gpu), 1024, 4096));
}

/// A power of two of lines, no more than `most` or than shared memory holds.
constexpr TileShape fit_tile(int length, int sets, int most, const Gpu& gpu) {
  TileShape tile{length, tile_radices(length), static_cast<int>(std::bit_floor<unsigned>(most))};
  while (tile.lines > 1 && tile_bytes(tile, sets) > gpu.block_bytes) tile.lines /= 2;
  return tile;
}

constexpr int lines_for(int points, int length, int fewest) {
  return std::clamp(points * 4 / 3 / tile_radices(length).length(), fewest, 64);
}

/// Thread time that a block spends on one transform of a tile, idle threads included.
constexpr int transform_cost(const TileShape& tile, int sets, int threads) {
  int cost = 0;
  for (int stage = 0; stage < tile.radices.count; ++stage) {
    const int radix = tile.radices.radix[stage];
    cost += keel::round_up(sets * tile.lines * tile.radices.length() / radix, threads) * radix;
  }
  return cost;
}

/// About `points / per_thread` threads: the number of whole warps that leaves the fewest idle.
template <class Cost>
constexpr int choose_threads(int points, int per_thread, Cost cost) {
  const int middle = std::clamp(keel::round_up(points / per_thread, 32), 64, 1024);
  int best = middle;
  for (int threads = keel::round_up(middle * 3 / 4, 32); threads <= std::min(1024, middle * 4 / 3);
       threads += 32) {
    if (cost(threads) < cost(best)) best = threads;
  }
  return best;
}

constexpr bool fills(const Model& m, const Gpu& gpu) { return points_per_multiprocessor(m, gpu) >= 6000; }

/// A grid too small to fill the GPU with blocks needs more threads in each to hide latency.
constexpr int points_per_thread(const Model& m, const Gpu& gpu) { return fills(m, gpu) ? 16 : 8; }

constexpr KernelShape column_kernel(const Model& m, bool divided, const Gpu& gpu) {
  // Sixteen columns are a whole cache line. Long or few columns go in narrower tiles, down to one sector.
  const Index columns = Index{m.length[1]} * m.spectrum_pitch();
  const auto keeping_all_busy = static_cast<int>(std::min<Index>(columns * 10 / 9 / gpu.multiprocessors, 64));
  const int wanted = std::min(
      {lines_for(2048, m.length[2], 16), 16384 / tile_radices(m.length[2]).length(), keeping_all_busy});
  const TileShape tile = fit_tile(m.length[2], 1, std::max(4, wanted), gpu);
  const int threads = choose_threads(tile.lines * tile.radices.length(), points_per_thread(m, gpu),
                                     [&](int trial) { return transform_cost(tile, 1, trial); });
  return {m, threads, tile, {}, divided ? 1 : 0, fills(m, gpu) ? 1 : 0};
}

constexpr int row_sets(StageShape stage) { return std::max(stage.inputs, stage.outputs); }

constexpr KernelShape plane_kernel(const Model& m, StageShape stage, const Gpu& gpu) {
  const int points = tile_points(m, gpu);
  const TileShape columns =
      fit_tile(m.length[1], 1, m.dimensions == 3 ? lines_for(points, m.length[1], 4) : 1, gpu);
  const TileShape rows =
      fit_tile(m.length[0], row_sets(stage), lines_for(points / row_sets(stage), m.length[0], 1), gpu);
  const int held = std::max(columns.lines * columns.radices.length(),
                            row_sets(stage) * rows.lines * rows.radices.length());
  const int threads = choose_threads(held, points_per_thread(m, gpu), [&](int trial) {
    const Index along =
        Index{transform_cost(rows, stage.inputs, trial) + transform_cost(rows, stage.outputs, trial)} *
        m.length[1] / 2;
    const Index across =
        Index{transform_cost(columns, 1, trial)} * (stage.inputs + stage.outputs) * m.spectrum_pitch();
    return m.dimensions == 3 ? along / rows.lines + across / columns.lines : along;
  });
  return {m, threads, columns, rows, 0, fills(m, gpu) ? 1 : 0};
}

/// `sets` is 0 for a column kernel.
constexpr int shared_bytes(const KernelShape& kernel, int sets) {
  return std::max(tile_bytes(kernel.columns, 1), sets > 0 ? tile_bytes(kernel.rows, sets) : 0);
}

/// The blocks that a multiprocessor should hold, which bounds the registers of a thread.
constexpr int resident_blocks(const KernelShape& kernel, int sets, const Gpu& gpu) {
  // The k-space factors of a column kernel need more, which small blocks can afford.
  const int registers = sets == 0 && kernel.threads < 512 ? 80 : 64;
  return std::max(1, std::min(65536 / (registers * kernel.threads),
                              gpu.multiprocessor_bytes / (shared_bytes(kernel, sets) + 1024)));
}

/// Whether every pass of the model fits the fused kernels on this GPU.
constexpr bool fits(const Model& m, const Gpu& gpu) {
  for (const int length : m.length) {
    if (length > kLongestLine || tile_radices(length).length() > kLongestLine) return false;
  }
  const StageShape widest = DensityStage::shape(m);
  return shared_bytes(plane_kernel(m, widest, gpu), row_sets(widest)) <= gpu.block_bytes &&
         shared_bytes(column_kernel(m, false, gpu), 0) <= gpu.block_bytes;
}

/// Sets the launch's groups and blocks. `resident` is the number of blocks that the GPU runs at once.
inline void divide_launch(PlaneLaunch& launch, const KernelShape& kernel, StageShape stage, Interval planes,
                          int resident, const Gpu& gpu) {
  const Model& m = kernel.model;
  const bool flat = m.dimensions == 2;
  launch.first_plane = static_cast<int>(planes.begin);
  launch.planes = static_cast<int>(planes.size());
  // A group holds enough columns that the part-filled last tile of each matters little.
  launch.group_planes =
      flat ? launch.planes
           : std::min(launch.planes, keel::divide_up(6 * kernel.columns.lines, m.spectrum_pitch()));
  launch.groups = keel::divide_up(launch.planes, launch.group_planes);
  launch.column_tiles = keel::divide_up(launch.group_planes * m.spectrum_pitch(), kernel.columns.lines);
  launch.row_tiles = keel::divide_up(launch.group_planes * m.length[1], 2 * kernel.rows.lines);
  launch.blocks[kInverseColumns] = flat ? 0 : launch.column_tiles * launch.pass.inverse.chains();
  launch.blocks[kRows] = launch.row_tiles * stage.copies;
  launch.blocks[kForwardColumns] = flat ? 0 : launch.column_tiles * stage.copies * stage.outputs;
  // A longer lag means less waiting, and costs nothing while all of the spectra stay in the cache.
  const Index bytes =
      planes.size() * m.length[1] * m.spectrum_pitch() * m.dimensions * Index{sizeof(Complex)};
  const unsigned ahead = bytes < gpu.cache_bytes * 2 / 3 ? resident * 3 / 2 : resident;
  launch.lag =
      flat ? 0 : std::min(launch.groups, static_cast<int>(keel::divide_up(ahead, launch.round_size())));
}

}  // namespace ultrasound::fused
