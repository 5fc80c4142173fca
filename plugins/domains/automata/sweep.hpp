// One pass of an automaton over a tiled field, and the rules that both back ends apply.
//
// All tiles have one pattern of cells, so a *group* of tiles is stored interleaved: row r holds cell r of each
// tile, in 128 bytes. A row's neighbours are then whole rows, and every access is a full vector. A pass loads a
// group with a halo of rows from the tiles around, and takes as many steps as the halo is deep.
#pragma once

#include "numbers.hpp"

namespace domains {

inline constexpr int kRowBytes = 128;
inline constexpr int kMostFusedSteps = 16;

/// u += rate * sum(neighbour - u). A hole is NaN, stays so, and passes nothing on.
struct Diffuse {
  using Element = float;
  using Word = float;
  static constexpr float kHole = __builtin_nanf("");
  float rate;

  KEEL_INLINE static float add(float sum, float own, float other) {
    const float difference = other - own;
    return __builtin_isnan(difference) ? sum : sum + difference;
  }
  KEEL_INLINE float next(float own, float sum) const { return own + rounded_product(rate, sum); }
};

/// A byte for each cell, four at a time: 0 is dead, 1 is alive and 2 is a hole.
struct Live {
  using Element = uint8_t;
  using Word = uint32_t;
  static constexpr uint8_t kHole = 2;
  /// Bit n is set if n live neighbours leave a dead cell, or a live one, alive.
  uint32_t birth;
  uint32_t survival;

  KEEL_INLINE static uint32_t add(uint32_t sum, uint32_t /*own*/, uint32_t other) { return sum + (other & kOnes); }
  KEEL_INLINE uint32_t next(uint32_t own, uint32_t sum) const {
    uint32_t alive = 0;
    KEEL_UNROLL
    for (int shift = 0; shift < 32; shift += 8)
      alive |= (((own & 1U << shift) != 0 ? survival : birth) >> (sum >> shift & 31) & 1) << shift;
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

struct Stencil {
  /// The rows within each number of steps of the tile. They are numbered in that order, its own first.
  int within[kMostFusedSteps + 1];
  /// `quads` for each row that is ever updated.
  const Links* links;
  int quads;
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

  /// Null if there is no tile there.
  KEEL_INLINE const Element* halo_source(Index group, int lane, HaloRow halo) const {
    const int32_t tile = neighbours[(group * stencil.directions + halo.direction) * kLanes + lane];
    if (tile < 0) return nullptr;
    const auto other = static_cast<uint32_t>(tile) / kLanes;
    const Element* start = other < groups ? from + other * group_elements() : ghosts + (other - groups) * group_elements();
    return start + (halo.row * kLanes + static_cast<uint32_t>(tile) % kLanes);
  }
};

/// Consecutive words of a row.
template <class Rule, int Count>
struct alignas(16) Words {
  typename Rule::Word words[Count];
};

/// The next values of some words of a row. `rows[r * pitch]` has the same words of row r.
template <class Rule, int Count>
KEEL_INLINE Words<Rule, Count> advanced(const Rule& rule, const Stencil& stencil, const Words<Rule, Count>* rows, int pitch, int row) {
  const Words<Rule, Count> own = rows[row * pitch];
  Words<Rule, Count> sum{};
  for (int quad = 0; quad < stencil.quads; ++quad) {
    const Links links = stencil.links[row * stencil.quads + quad];
    for (const uint16_t link : links.rows) {
      if (link == Links::kNone) break;
      const Words<Rule, Count> other = rows[link * pitch];
      for (int i = 0; i < Count; ++i) sum.words[i] = Rule::add(sum.words[i], own.words[i], other.words[i]);
    }
  }
  for (int i = 0; i < Count; ++i) sum.words[i] = rule.next(own.words[i], sum.words[i]);
  return sum;
}

}  // namespace domains
