// The ceilings that the maps are held against: how fast a device copies, and writes.
#pragma once

#include "timed_solver.hpp"

namespace bench {

class MemorySpeed : public TimedSolver<MemorySpeed> {
 public:
  static constexpr const char* name = "memory_speed";
  static constexpr const char* help = "Copies or writes an array.";

  static std::span<const keel::Item> schema() {
    static const keel::Item items[] = {
        keel::option("bytes", KEEL_TYPE_INT, "Of the array.").at_least(16).at_most(1e12).required(),
        keel::option("work", KEEL_TYPE_CHOICE, "What a step does.").one_of("copy|write").required(),
        figures_item()};
    return items;
  }

  MemorySpeed(const keel::Part& part, keel::Workspace& memory)
      : TimedSolver(part),
        count_(part.integer("bytes") / Index{sizeof(Quad)}),
        from_(memory.take<Quad>(part.choice("work") == "copy" ? count_ : 0)),
        to_(memory.take<Quad>(count_)) {}

  struct alignas(16) Quad {
    Index low;
    Index high;
  };

  void reset() { write(from_); }
  Figures figures() const { return {count_, count_, keel::fetch(part_, to_ + count_ - 1).low}; }

  void step() const {
    if (from_ == nullptr) return write(to_);
    keel::for_each(part_, count_, [from = from_, to = to_] KEEL_KERNEL(Index i) { to[i] = from[i]; });
  }

  void write(Quad* to) const {
    keel::for_each(part_, to != nullptr ? count_ : 0, [=] KEEL_KERNEL(Index i) {
      to[i] = {i, i * 0x61c88647};
    });
  }

 private:
  Index count_;
  Quad* from_;
  Quad* to_;
};

}  // namespace bench
