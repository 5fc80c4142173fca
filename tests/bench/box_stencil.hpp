// Diffusion on a Sierpinski triangle that is stored, and launched, as its bounding box.
#pragma once

#include "automata/sweep.hpp"
#include "automata/tiling.hpp"
#include "timed_solver.hpp"

#include <keel/domains/fractal_table.hpp>

namespace bench {

/// A block for each square of the box. One bit test tells an empty block, a hole and a missing neighbour.
template <uint32_t Side>
struct SquareTiles {
  using Tile = Cell<2, uint32_t>;
  uint32_t side;

  static constexpr int kThreads = Side == 16 ? 256 : 128;

  Block grid() const { return {side / Side, side / Side, 1}; }

  KEEL_INLINE static bool inside(uint32_t x, uint32_t y) { return (x & ~y) == 0; }

  KEEL_INLINE bool locate(const Block& block, Tile& tile) const {
    tile = {block[0] * Side, block[1] * Side};
    return inside(block[0], block[1]);
  }

  template <uint32_t Threads = kThreads, class Functor>
  KEEL_INLINE void visit(const Tile& tile, uint32_t thread, const Functor& update) const {
    constexpr uint32_t across = Threads < Side ? Threads : Side;
    for (uint32_t y = thread / across; y < Side; y += Threads / across) {
      for (uint32_t x = thread % across; x < Side; x += across) {
        if (inside(x, y)) update(tile[0] + x, tile[1] + y);
      }
    }
  }

  template <class Functor>
  KEEL_INLINE void visit(const Tile& tile, const Functor& update) const {
    visit<1>(tile, 0, update);
  }
};

struct DiffuseInBox {
  const float* from;
  float* to;
  uint32_t side;

  KEEL_INLINE void operator()(uint32_t x, uint32_t y) const {
    const Index place = Index{y} * side + x;
    const float own = from[place];
    const auto at = [&](uint32_t column, uint32_t row, Index step) {
      return row < side && SquareTiles<1>::inside(column, row) ? from[place + step] : own;
    };
    const float others[] = {at(x, y - 1, -Index{side}), at(x - 1, y, -1), at(x + 1, y, 1),
                            at(x, y + 1, side)};
    float sum = 0;
    for (const float other : others) sum += other - own;
    to[place] = Diffuse{0.2F}.next(own, sum);
  }
};

class BoxStencil : public TimedSolver<BoxStencil> {
 public:
  static constexpr const char* name = "box_stencil";
  static constexpr const char* help =
      "What solver `diffusion` does by default on a Sierpinski triangle, in its bounding box.";

  static std::span<const keel::Item> schema() {
    static const keel::Item items[] = {
        keel::option("level", KEEL_TYPE_INT, "Of the triangle.").at_least(8).at_most(24).required(),
        keel::option("tile", KEEL_TYPE_CHOICE, "The side of a block's square.")
            .one_of("16|32|64|128|256")
            .required(),
        figures_item()};
    return items;
  }

  BoxStencil(const keel::Part& part, keel::Workspace& memory)
      : TimedSolver(part),
        fractal_(FractalTable(named_fractal("sierpinski-triangle"), static_cast<int>(part.integer("level")))
                     .maps(memory)),
        side_(static_cast<Index>(fractal_.side)),
        tile_(std::stoi(part.choice("tile"))),
        now_(memory.take<float>(side_ * side_)),
        next_(memory.take<float>(side_ * side_)) {}

  void reset() {
    for_each(part_, fractal_,
             [now = now_, address = Address{side_}] KEEL_KERNEL(const Cell<3>& cell, Index index) {
               now[address.in_box(cell)] = random_cell(0, index, 0.5);
             });
  }

  void step() {
    const DiffuseInBox update{now_, next_, static_cast<uint32_t>(side_)};
    if (tile_ == 16) for_each_tile(part_, SquareTiles<16>{update.side}, update);
    if (tile_ == 32) for_each_tile(part_, SquareTiles<32>{update.side}, update);
    if (tile_ == 64) for_each_tile(part_, SquareTiles<64>{update.side}, update);
    if (tile_ == 128) for_each_tile(part_, SquareTiles<128>{update.side}, update);
    if (tile_ == 256) for_each_tile(part_, SquareTiles<256>{update.side}, update);
    std::swap(now_, next_);
  }

  Figures figures() const {
    return {static_cast<Index>(fractal_.cells), side_ * side_,
            Checksum<Address>::over(part_, fractal_, now_, {side_})};
  }

 private:
  Fractal fractal_;
  Index side_;
  int tile_;
  float* now_;
  float* next_;
};

}  // namespace bench
