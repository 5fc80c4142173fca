// Finds the occupied tiles of a voxel mask on the host, and builds the tables of its maps.
#pragma once

#include <keel/domains/curves.hpp>
#include <keel/domains/mask.hpp>
#include <keel/error.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

namespace keel::domains {

class MaskTable {
 public:
  /// `voxels` has x fastest, and is not 0 at the cells. In 2D, `shape[2]` is 1. Refuses an empty mask.
  MaskTable(const uint8_t* voxels, int axes, const Cell<3>& shape) {
    check(axes, shape);
    mask_.axes = axes;
    mask_.shape = cell_cast<uint32_t>(shape);
    for (int axis = 0; axis < 3; ++axis) mask_.grid[axis] = divide_up(mask_.shape[axis], 1U << mask_.shift());
    const std::vector<std::pair<uint64_t, Mask::Tile>> found = find_tiles(voxels);
    if (found.empty()) refuse("the mask is 0 everywhere; expected at least one cell");

    directory_.assign(size_t{mask_.grid[0]} * mask_.grid[1] * mask_.grid[2], -1);
    tiles_.reserve(found.size() + 1);
    for (const auto& [key, tile] : found) {
      directory_[(size_t{tile.place[2]} * mask_.grid[1] + tile.place[1]) * mask_.grid[0] + tile.place[0]] =
          mask_.tile_count;
      tiles_.push_back({tile.occupied, mask_.cells, tile.place});
      mask_.cells += count_ones(tile.occupied);
      hints_.resize(divide_up<uint64_t>(mask_.cells, Mask::kTileVoxels), mask_.tile_count++);
    }
    tiles_.push_back({0, mask_.cells, {}});
  }

  /// Refuses a shape that is too large to index.
  static void check(int axes, const Cell<3>& shape) {
    if ((axes != 2 && axes != 3) || (axes == 2 && shape[2] != 1))
      refuse("a mask has " + std::to_string(axes) + " axes; expected 2, with one plane, or 3");
    const uint64_t side = axes == 2 ? 8 : 4;
    if (std::max({shape[0], shape[1], shape[2]}) > 1 << 23 ||
        Uint128{divide_up(shape[0], side)} * divide_up(shape[1], side) * divide_up(shape[2], side) >=
            1 << 30) {
      refuse(
          "a mask of " + std::to_string(shape[0]) + " x " + std::to_string(shape[1]) + " x " +
          std::to_string(shape[2]) +
          " voxels is too large to index; expected sides of at most 2^23, and fewer than 2^30 tiles of 64");
    }
  }

  /// The maps, with their tables in `memory`: `HostMemory`, while this object lives, or a `Workspace`.
  template <class Memory = HostMemory>
  Mask maps(Memory&& memory = {}) const {
    Mask mask = mask_;
    mask.tiles = memory.keep(tiles_);
    mask.directory = memory.keep(directory_);
    mask.hints = memory.keep(hints_);
    return mask;
  }

 private:
  /// A bit for each of up to 8 bytes, set if the byte is not 0.
  static uint64_t flags_of(const uint8_t* bytes, size_t count) {
    static_assert(std::endian::native == std::endian::little);
    constexpr uint64_t low = 0x7f7f7f7f7f7f7f7f;
    uint64_t word = 0;
    count == 8 ? std::memcpy(&word, bytes, 8) : std::memcpy(&word, bytes, count);
    return ((((word & low) + low) | word) & ~low) * 0x0002040810204081 >> 56;
  }

  /// With their keys, and in that order.
  std::vector<std::pair<uint64_t, Mask::Tile>> find_tiles(const uint8_t* voxels) const {
    const auto& [nx, ny, nz] = mask_.shape.x;
    const uint32_t side = 1U << mask_.shift();
    const auto bits = static_cast<int>(std::bit_width(std::ranges::max(mask_.grid.x) - 1));
    std::vector<std::pair<uint64_t, Mask::Tile>> found;
    std::vector<uint64_t> row(mask_.grid[0] + 1);
    for (uint32_t z = 0; z < mask_.grid[2]; ++z) {
      for (uint32_t y = 0; y < mask_.grid[1]; ++y) {
        std::ranges::fill(row, 0);
        for (uint32_t bit = 0; bit < Mask::kTileVoxels; bit += side) {
          const size_t line = y * side + mask_.offset(bit)[1];
          const size_t plane = z * side + mask_.offset(bit)[2];
          for (uint32_t x = 0; x < nx && line < ny && plane < nz; x += 8) {
            const uint64_t flags = flags_of(voxels + (plane * ny + line) * nx + x, smaller(8U, nx - x));
            row[x >> mask_.shift()] |= (flags & ((1U << side) - 1)) << bit;
            row[(x >> mask_.shift()) + 1] |= flags >> side << bit;
          }
        }
        for (uint32_t x = 0; x < mask_.grid[0]; ++x) {
          if (row[x] == 0) continue;
          found.emplace_back(mask_.axes == 2 ? hilbert_key<2>({x, y}, bits) : hilbert_key<3>({x, y, z}, bits),
                             Mask::Tile{row[x], 0, {x, y, z}});
        }
      }
    }
    std::sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    return found;
  }

  Mask mask_{};
  std::vector<Mask::Tile> tiles_;
  std::vector<int32_t> directory_;
  std::vector<int32_t> hints_;
};

}  // namespace keel::domains
