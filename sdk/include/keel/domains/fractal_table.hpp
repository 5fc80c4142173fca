// Checks a fractal's replicas on the host, and builds the tables of its maps.
#pragma once

#include <keel/domains/fractal.hpp>
#include <keel/error.hpp>

#include <string_view>
#include <vector>

namespace keel::domains {

/// Where the copies of a fractal lie in a box of side `scale`. Their order is that of the indices.
struct Replicas {
  int axes;
  int64_t scale;
  /// In 2D, z is 0.
  std::vector<Cell<3, int64_t>> offsets;
};

inline constexpr const char* kFractalNames =
    "sierpinski-triangle|sierpinski-carpet|vicsek|cantor-dust|h-fractal|menger-sponge|sierpinski-tetrahedron";

/// One of `kFractalNames`.
inline Replicas named_fractal(std::string_view name) {
  const auto from_digits = [](int axes, int scale, std::string_view digits) {
    Replicas replicas{axes, scale, {}};
    for (size_t at = 0; at < digits.size(); at += axes + 1)
      replicas.offsets.push_back(
          {digits[at] - '0', digits[at + 1] - '0', axes == 3 ? digits[at + 2] - '0' : 0});
    return replicas;
  };
  if (name == "sierpinski-triangle") return from_digits(2, 2, "00 01 11");
  if (name == "sierpinski-carpet") return from_digits(2, 3, "00 10 20 01 21 02 12 22");
  if (name == "vicsek") return from_digits(2, 3, "10 01 11 21 12");
  if (name == "cantor-dust") return from_digits(2, 3, "00 20 02 22");
  if (name == "h-fractal") return from_digits(2, 3, "00 20 01 11 21 02 22");
  if (name == "menger-sponge")
    return from_digits(3, 3,
                       "000 100 200 010 210 020 120 220 001 201 021 221 002 102 202 012 212 022 122 222");
  if (name == "sierpinski-tetrahedron") return from_digits(3, 2, "000 100 010 001");
  refuse("there is no fractal `" + std::string(name) + "`; expected one of " + kFractalNames);
}

class FractalTable {
 public:
  /// Refuses replicas that overlap or leave their box, and a level too high to index.
  FractalTable(const Replicas& replicas, int level) : axes_(replicas.axes) {
    check(replicas);
    const uint64_t count = replicas.offsets.size();
    const uint64_t scale = replicas.scale;
    int highest = 0;
    for (Uint128 cells = count, side = scale; cells >> 64 == 0 && side >> 63 == 0;
         cells *= count, side *= scale)
      ++highest;
    if (level < 0 || level > highest) {
      refuse("level " + std::to_string(level) + " of a fractal with " + std::to_string(count) +
             " replicas at scale " + std::to_string(scale) +
             " cannot be indexed in 64 bits; expected a level from 0 to " + std::to_string(highest));
    }
    cells_ = power(count, level);
    side_ = power(scale, level);

    // As many levels at a step as keep the tables in a cache.
    int digits = 1;
    while (digits < level && power(count, digits + 1) <= 4096 &&
           power(scale, digits + 1) <= (axes_ == 2 ? 256 : 40))
      ++digits;
    repeats_ = larger(level / digits, 1);
    low_ = tabulate(replicas, smaller(digits, level));
    top_ = tabulate(replicas, level % digits);
  }

  /// The maps, with their tables in `memory`: `HostMemory`, while this object lives, or a `Workspace`.
  template <class Memory = HostMemory>
  Fractal maps(Memory&& memory = {}) const {
    const auto kept = [&](const Levels& table) {
      return Fractal::Levels{memory.keep(table.offsets), memory.keep(table.slots),
                             Divisor(static_cast<uint32_t>(table.offsets.size())), Divisor(table.side)};
    };
    return {kept(low_), kept(top_), repeats_, axes_, cells_, side_};
  }

 private:
  struct Levels {
    std::vector<uint32_t> offsets{0};
    std::vector<int32_t> slots;
    uint32_t side = 1;
  };

  static uint64_t power(uint64_t base, int exponent) {
    return exponent == 0 ? 1 : base * power(base, exponent - 1);
  }

  static void check(const Replicas& replicas) {
    const int axes = replicas.axes;
    if (axes != 2 && axes != 3) refuse("a fractal has " + std::to_string(axes) + " axes; expected 2 or 3");
    const int64_t scale = replicas.scale;
    const int64_t widest = axes == 2 ? 4096 : 256;
    if (scale < 2 || scale > widest)
      refuse("a fractal's scale is " + std::to_string(scale) + "; expected 2 to " + std::to_string(widest));
    if (replicas.offsets.empty()) refuse("a fractal has no replicas; expected at least one");
    std::vector<int32_t> owners(power(scale, axes), -1);
    for (int32_t i = 0; i < std::ssize(replicas.offsets); ++i) {
      const Cell<3, int64_t>& at = replicas.offsets[i];
      const auto place = [&] {
        return "(" + std::to_string(at[0]) + ", " + std::to_string(at[1]) +
               (axes == 3 || at[2] != 0 ? ", " + std::to_string(at[2]) : "") + ")";
      };
      for (int axis = 0; axis < 3; ++axis) {
        if (at[axis] >= 0 && at[axis] < (axis < axes ? scale : 1)) continue;
        refuse("replica " + std::to_string(i) + " (counting from 0) is at " + place() +
               ", outside its box; expected offsets from 0 to " + std::to_string(scale - 1));
      }
      int32_t& owner = owners[(at[2] * scale + at[1]) * scale + at[0]];
      if (owner >= 0) {
        refuse("replicas " + std::to_string(owner) + " and " + std::to_string(i) +
               " (counting from 0) overlap at " + place() + "; expected each offset once");
      }
      owner = i;
    }
  }

  Levels tabulate(const Replicas& replicas, int levels) const {
    Levels table;
    for (int level = 0; level < levels; ++level, table.side *= replicas.scale) {
      std::vector<uint32_t> grown;
      for (const Cell<3, int64_t>& at : replicas.offsets) {
        const auto shift = static_cast<uint32_t>(table.side * (at[0] + (at[1] << 12) + (at[2] << 24)));
        for (const uint32_t offset : table.offsets) grown.push_back(offset + shift);
      }
      table.offsets = std::move(grown);
    }
    table.slots.assign(power(table.side, axes_), -1);
    for (int32_t slot = 0; slot < std::ssize(table.offsets); ++slot) {
      const Cell<3, uint32_t> at = Fractal::Levels{table.offsets.data(), nullptr, {}, {}}.offset(slot);
      table.slots[(at[2] * table.side + at[1]) * table.side + at[0]] = slot;
    }
    return table;
  }

  int axes_;
  int repeats_ = 1;
  uint64_t cells_ = 1;
  uint64_t side_ = 1;
  Levels low_;
  Levels top_;
};

}  // namespace keel::domains
