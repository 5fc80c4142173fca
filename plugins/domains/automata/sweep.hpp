// One pass of an automaton over a tiled field, and the rules that both back ends apply.
//
// All tiles have one pattern of cells, so a *group* of tiles is stored interleaved: row r holds cell r of
// each tile, in 128 bytes. A row's neighbours are then whole rows, and every access is a full vector. A pass
// loads a group with a halo of rows from the tiles around, and takes as many steps as the halo is deep.
#pragma once

#include "numbers.hpp"

#include <type_traits>

namespace domains {

inline constexpr int kRowBytes = 128;
inline constexpr int kMostFusedSteps = 16;

/// u += rate * sum(neighbour - u). A hole is NaN, stays so, and passes nothing on.
struct Diffuse {
  using Element = float;
  using Word = float;
  static constexpr float kHole = __builtin_nanf("");
  /// Unlike 0, adding to this changes nothing, so the first addition is free.
  static constexpr float kNoSum = -0.F;
  static constexpr const char* kName = "diffusion sweep";
  float rate;

  /// For a cell with so many neighbours.
  static double operations(double links) { return 2 * links + 1; }

  /// `Words` is a `Word`, or on a CPU a vector of them. If `Solid`, `other` has no holes.
  template <bool Solid, class Words>
  KEEL_INLINE static Words add(Words sum, Words own, Words other) {
    const Words difference = other - own;
    if constexpr (Solid) return sum + difference;
    return difference == difference ? sum + difference : sum;  // NOLINT(misc-redundant-expression)
  }
  template <class Words>
  KEEL_INLINE Words next(Words own, Words sum) const {
    return own + rounded_product(sum, rate - Words{});
  }
};

/// A byte for each cell, four at a time: 0 is dead, 1 is alive and 2 is a hole.
struct Live {
  using Element = uint8_t;
  using Word = uint32_t;
  static constexpr uint8_t kHole = 2;
  static constexpr uint32_t kNoSum = 0;
  static constexpr const char* kName = "life sweep";
  /// Bit n is set if n live neighbours leave a dead cell, or a live one, alive.
  uint32_t birth;
  uint32_t survival;

  /// Four cells share each addition, and each looks its outcome up.
  static double operations(double links) { return links / 4 + 4; }

  template <bool Solid, class Words>
  KEEL_INLINE static Words add(Words sum, Words /*own*/, Words other) {
    return sum + (Solid ? other : other & kOnes);
  }
  template <class Words>
  KEEL_INLINE Words next(Words own, Words sum) const {
    Words alive{};
    KEEL_UNROLL
    for (int shift = 0; shift < 32; shift += 8) {
      const Words outcomes = (own & 1U << shift) != 0 ? survival + Words{} : birth + Words{};
      alive |= (outcomes >> (sum >> shift & 31) & 1) << shift;
    }
    return (alive & ~(own >> 1)) | (own & 2 * kOnes);
  }

 private:
  static constexpr uint32_t kOnes = 0x01010101;
};

/// Four of a row's neighbours. Those that it lacks come last.
struct alignas(8) Links {
  static constexpr uint16_t kNone = 0xffff;
  uint16_t rows[4];
};

/// A row of the halo: a cell of the tile that lies in some direction.
struct alignas(4) HaloRow {
  uint16_t direction;
  uint16_t row;
};

/// A row in its turn. Rows that are alike come together, as far as `Stencil::within` allows.
struct alignas(16) Turn {
  /// A kind for rows that may have holes among their neighbours without being holes themselves.
  static constexpr uint16_t kHoled = 5;
  /// Its first four neighbours, with itself for any that it lacks.
  uint16_t others[4];
  uint16_t row;
  /// `kHoled`, or how many of those it needs. Each four turns, which a GPU takes at once, have the largest.
  uint16_t kind;
};

struct Stencil {
  /// The rows within each number of steps of the tile. They are numbered in that order, its own first.
  int within[kMostFusedSteps + 1];
  /// `quads` for each row that is ever updated.
  const Links* links;
  int quads;
  const Turn* turns;
  const HaloRow* halo;
  int directions;
};

template <class Rule>
struct SweepJob {
  using Element = typename Rule::Element;
  static constexpr int kLanes = kRowBytes / sizeof(Element);

  Rule rule;
  Stencil stencil;
  int steps;
  Index groups;
  const Element* from;
  Element* to;
  /// Copies of other parts' tiles, in groups that are numbered on from this part's own.
  const Element* ghosts;
  /// By group, direction and lane: the tile that lies there, or -1.
  const int32_t* neighbours;
  /// For each CPU worker, two copies of a group with its halo.
  char* scratch;

  KEEL_INLINE int own_rows() const { return stencil.within[0]; }
  KEEL_INLINE Index group_elements() const { return Index{own_rows()} * kLanes; }

  /// The first row of the tile that lies in some direction, or null.
  KEEL_INLINE const Element* beside(Index group, int lane, int direction) const {
    const int32_t tile = neighbours[(group * stencil.directions + direction) * kLanes + lane];
    if (tile < 0) return nullptr;
    const auto other = static_cast<uint32_t>(tile) / kLanes;
    const Element* start =
        other < groups ? from + other * group_elements() : ghosts + (other - groups) * group_elements();
    return start + static_cast<uint32_t>(tile) % kLanes;
  }
};

/// Consecutive words of a row, or vectors of them.
template <class Words, int Count>
struct alignas(sizeof(Words) * Count) Slice {
  Words words[Count];
};

/// The next values of a slice of a row. The same slice of row r lies `r * pitch` bytes after `rows`.
template <bool Solid, class Words, int Count, class Rule>
KEEL_INLINE void advance_row(const Rule& rule, const Stencil& stencil, const char* rows, uint32_t pitch,
                             uint32_t row, Slice<Words, Count>& next) {
  // A GPU must copy a slice whole to load it at once, and a CPU must not.
  using Loaded =
      std::conditional_t<sizeof(next) == 16, const Slice<Words, Count>, const Slice<Words, Count>&>;
  const auto slice_of = [&](uint32_t number) KEEL_LAMBDA {
    const uint32_t offset = number * pitch;
    return reinterpret_cast<const Slice<Words, Count>*>(rows + offset);
  };
  Loaded own = *slice_of(row);
  Words sum[Count];
  KEEL_UNROLL
  for (Words& start : sum) start = Rule::kNoSum - Words{};
  const uint32_t first = row * stencil.quads;
  for (int quad = 0; quad < stencil.quads; ++quad) {
    const Links links = stencil.links[first + quad];
    for (const uint32_t link : links.rows) {
      if (link == Links::kNone) break;
      Loaded other = *slice_of(link);
      KEEL_UNROLL
      for (int i = 0; i < Count; ++i)
        sum[i] = Rule::template add<Solid>(sum[i], own.words[i], other.words[i]);
    }
  }
  KEEL_UNROLL
  for (int i = 0; i < Count; ++i) next.words[i] = rule.next(own.words[i], sum[i]);
}

}  // namespace domains
