#include "maps/convert.hpp"

#include <keel/atomic.hpp>
#include <keel/buffer.hpp>
#include <keel/domains/for_each.hpp>

namespace domains {
namespace {

/// Writes the cell of index `first + row` to that row.
struct WriteCell {
  uint64_t* rows;
  Index first;
  int axes;
  uint64_t base;

  template <int D, class T>
  KEEL_INLINE void operator()(const Cell<D, T>& cell, Index index) const {
    for (int axis = 0; axis < D; ++axis) {
      if (axis < axes) rows[(index - first) * axes + axis] = cell[axis] + base;
    }
  }
};

template <class Shape>
struct Unrank {
  Shape domain;
  const uint64_t* indices;
  WriteCell write;

  KEEL_INLINE void operator()(Index i) const { write(domain.cell(indices[i] - write.base), i); }
};

template <class Shape>
struct Rank {
  Shape domain;
  const uint64_t* rows;
  int axes;
  uint64_t base;
  uint64_t* indices;

  KEEL_INLINE void operator()(Index i) const {
    Cell<Shape::kAxes> cell{};
    for (int axis = 0; axis < Shape::kAxes; ++axis) {
      if (axis < axes) cell[axis] = rows[i * axes + axis] - base;
    }
    indices[i] = domain.index(cell) + base;
  }
};

keel::Timed timed_words(const keel::Part& part, const char* name, Index count) {
  return {part, {name, static_cast<double>(count) * sizeof(uint64_t)}};
}

}  // namespace

Index first_beyond(const keel::Part& part, const uint64_t* indices, Index count, uint64_t base,
                   uint64_t limit) {
  const keel::Timed timed = timed_words(part, "check indices", count);
  const keel::Buffer<Index> first(part, std::vector{count});
  keel::for_each(part, count, [=, found = first.data()] KEEL_KERNEL(Index i) {
    if (indices[i] - base >= limit) keel::atomic_min(found, i);
  });
  return first.at(0);
}

void to_coordinates(const keel::Part& part, const Map& map, const uint64_t* indices, Index count,
                    uint64_t* coordinates) {
  const keel::Timed timed = timed_words(part, "indices to coordinates", count * (map.axes + 1));
  const WriteCell write{coordinates, 0, map.axes, map.base};
  std::visit(
      [&]<class Shape>(const Shape& domain) {
        keel::for_each(part, count, Unrank<Shape>{domain, indices, write});
      },
      map.domain);
}

void to_indices(const keel::Part& part, const Map& map, const uint64_t* coordinates, Index count,
                uint64_t* indices) {
  const keel::Timed timed = timed_words(part, "coordinates to indices", count * (map.axes + 1));
  std::visit(
      [&]<class Shape>(const Shape& domain) {
        keel::for_each(part, count, Rank<Shape>{domain, coordinates, map.axes, map.base, indices});
      },
      map.domain);
}

void enumerate(const keel::Part& part, const Map& map, Interval cells, uint64_t* coordinates) {
  const keel::Timed timed = timed_words(part, "list cells", cells.size() * map.axes);
  const WriteCell write{coordinates, cells.begin, map.axes, map.base};
  std::visit([&](const auto& domain) { for_each(part, domain, cells, write); }, map.domain);
}

}  // namespace domains
