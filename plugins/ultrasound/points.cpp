#include "points.hpp"

#include <fmt/format.h>

namespace ultrasound {
namespace {

void require_countable(const std::string& name, Index points) {
  if (points > INT32_MAX)
    keel::refuse(fmt::format("input `{}` has too many points; expected at most {}", name, INT32_MAX));
}

}  // namespace

std::vector<Index> read_indices(const keel::Part& part, const std::string& name, Index limit) {
  const auto input = part.input(name);
  if (!input) keel::refuse("input `" + name + "` is not set, and this problem needs it");
  if (input->view.squeezed().rank > 1)
    keel::refuse(fmt::format("input `{}` has shape {}; expected a list", name, input->view.shape_text()));
  require_countable(name, input->view.size());
  const Index base = part.integer("index_base");
  std::vector<Index> values = part.download<Index>(input->view);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] < base || values[i] - base >= limit) {
      keel::refuse(fmt::format("input `{}` is {} at entry {} of {}; expected {} to {}", name, values[i],
                               i + 1, values.size(), base, base + limit - 1));
    }
    values[i] -= base;
  }
  return values;
}

Points Points::listed(const keel::Part& part, const Grid& grid, const std::string& name) {
  Points points;
  for (Index index : read_indices(part, name, grid.given_points())) {
    Position& position = points.listed_.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      position[axis] = static_cast<int>(index % grid.axes[axis].given) + grid.axes[axis].offset;
      index /= grid.axes[axis].given;
    }
  }
  return points;
}

Points Points::in_boxes(const keel::Part& part, const Grid& grid, const std::string& name) {
  const keel::View view = part.input(name)->view.squeezed();
  if (view.rank < 1 || view.rank > 2 || view.shape[view.rank - 1] != 6) {
    keel::refuse(fmt::format("input `{}` has shape {}; expected (boxes, 6)", name, view.shape_text()));
  }
  const Index base = part.integer("index_base");
  const std::vector<Index> corners = part.download<Index>(view);
  Points points;
  Index count = 0;
  for (size_t at = 0; at < corners.size(); at += 6) {
    Box& box = points.boxes_.emplace_back();
    Index volume = 1;
    for (int c = 0; c < 3; ++c) {
      const int axis = grid.dimensions == 3 || c == 0 ? c : 3 - c;
      const Index first = corners[at + c];
      const Index last = corners[at + 3 + c];
      if (first < base || last < first || last - base >= grid.axes[axis].given) {
        keel::refuse(fmt::format(
            "input `{}` runs from {} to {} along {} in box {}; expected ascending corners from {} to {}",
            name, first, last, "xyz"[c], at / 6 + 1, base, base + grid.axes[axis].given - 1));
      }
      box.first[axis] = static_cast<int>(first - base) + grid.axes[axis].offset;
      box.last[axis] = static_cast<int>(last - base) + grid.axes[axis].offset;
      volume *= last - first + 1;
    }
    require_countable(name, count += volume);
  }
  return points;
}

void Points::require_distinct(const std::string& name) const {
  std::vector<std::pair<Index, size_t>> sorted;
  for (const Position& position : listed_)
    sorted.emplace_back((Index{position[2]} << 40) + (Index{position[1]} << 20) + position[0],
                        sorted.size() + 1);
  std::sort(sorted.begin(), sorted.end());
  const auto twice = std::adjacent_find(sorted.begin(), sorted.end(),
                                        [](const auto& a, const auto& b) { return a.first == b.first; });
  if (twice == sorted.end()) return;
  keel::refuse(
      fmt::format("input `{}` names one point at entries {} and {}; list each source point once, with the "
                  "sum of its signals",
                  name, twice->second, std::next(twice)->second));
}

Index Points::count_in(Interval planes) const {
  Index count = std::count_if(listed_.begin(), listed_.end(),
                              [&](const Position& position) { return planes.contains(position[2]); });
  for (const Box& box : boxes_) {
    count += planes.overlap({box.first[2], box.last[2] + 1}).size() * (box.last[1] - box.first[1] + 1) *
             (box.last[0] - box.first[0] + 1);
  }
  return count;
}

SlabPoints Points::in(const Grid& grid, Interval planes) const {
  SlabPoints found;
  int number = 0;
  const auto visit = [&](int x, int y, int z) {
    if (planes.contains(z)) {
      found.places.push_back(((z - planes.begin) * grid.axes[1].length + y) * grid.pitch() + x);
      found.numbers.push_back(number);
    }
    ++number;
  };
  for (const auto& [x, y, z] : listed_) visit(x, y, z);
  for (const Box& box : boxes_) {
    for (int z = box.first[2]; z <= box.last[2]; ++z) {
      for (int y = box.first[1]; y <= box.last[1]; ++y) {
        for (int x = box.first[0]; x <= box.last[0]; ++x) visit(x, y, z);
      }
    }
  }
  return found;
}

}  // namespace ultrasound
