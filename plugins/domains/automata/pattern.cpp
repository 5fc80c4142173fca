#include "automata/pattern.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <span>

namespace domains {
namespace {

/// Two copies of this many rows, 32 bytes of each at a time, fit in any GPU's shared memory.
constexpr int kMostFusedRows = 768;

/// In the order z, y, x, so that sums over them run as a plain loop over a box would.
std::vector<Step> steps_of(int axes, bool corners) {
  std::vector<Step> steps;
  for (int code = 0; code < 27; ++code) {
    const Step step{code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1};
    const int length = std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]);
    if (length > 0 && (corners || length == 1) && (axes == 3 || step[2] == 0)) steps.push_back(step);
  }
  return steps;
}

/// A search outwards from one tile, as if there were tiles all round it.
class Surroundings {
 public:
  struct Row {
    Step tile;
    int cell;
  };

  Surroundings(const std::vector<Cell<3>>& cells, uint64_t side, std::vector<Step> steps)
      : cells_(cells), side_(side), steps_(std::move(steps)), numbers_(27 * cells.size(), -1) {
    for (int cell = 0; cell < std::ssize(cells); ++cell) {
      places_[std::to_array(cells[cell].x)] = cell;
      number_of({{}, cell});
    }
    within.push_back(static_cast<int>(rows.size()));
  }

  /// Goes one step further, but never more than a tile's side in all.
  void grow() {
    std::vector<std::vector<Row>> found;
    // By tile, so that the rows to be fetched from each lie together.
    std::map<int, Row> reached;
    for (auto row = static_cast<int>(links.size()); row < within.back(); ++row) {
      found.push_back(neighbours_of(rows[row]));
      for (const Row& other : found.back()) reached.emplace(key_of(other), other);
    }
    for (const auto& [key, row] : reached) number_of(row);
    for (const std::vector<Row>& others : found) {
      links.emplace_back();
      for (const Row& other : others) links.back().push_back(number_of(other));
    }
    within.push_back(static_cast<int>(rows.size()));
  }

  /// Of one step in a pass of `depth`, in cycles of a GPU's multiprocessor.
  double cost(int depth, int element_bytes) const {
    const double gather = 32.0 / element_bytes;
    double cycles = 22.0 * within[0] + gather * (within[depth] - within[0]);
    for (int step = 0; step < depth; ++step) {
      for (int row = 0; row < within[step]; ++row) cycles += 3 + 1.5 * static_cast<double>(links[row].size());
    }
    return cycles / depth;
  }

  std::vector<Row> rows;
  std::vector<int> within;
  std::vector<std::vector<int>> links;

 private:
  std::vector<Row> neighbours_of(const Row& row) const {
    std::vector<Row> others;
    for (const Step& step : steps_) {
      Step tile = row.tile;
      Cell<3> to = cells_[row.cell] + step;
      for (int axis = 0; axis < 3; ++axis) {
        if (to[axis] < side_) continue;
        tile[axis] += step[axis];
        to[axis] = step[axis] > 0 ? 0 : side_ - 1;
      }
      if (const auto found = places_.find(std::to_array(to.x)); found != places_.end())
        others.push_back({tile, found->second});
    }
    return others;
  }

  int key_of(const Row& row) const {
    return (13 + row.tile[0] + 3 * row.tile[1] + 9 * row.tile[2]) * static_cast<int>(cells_.size()) +
           row.cell;
  }

  int number_of(const Row& row) {
    int& number = numbers_[key_of(row)];
    if (number < 0) {
      number = static_cast<int>(rows.size());
      rows.push_back(row);
    }
    return number;
  }

  const std::vector<Cell<3>>& cells_;
  uint64_t side_;
  std::vector<Step> steps_;
  std::map<std::array<uint64_t, 3>, int> places_;
  std::vector<int> numbers_;
};

/// For the rows that the first step of a pass of `depth` updates.
std::vector<Turn> turns_of(const Surroundings& found, int depth, bool masked) {
  std::vector<Turn> turns;
  turns.reserve(found.within[depth - 1]);
  for (int row = 0; row < found.within[depth - 1]; ++row) {
    const std::vector<int>& others = found.links[row];
    // A tile of a fractal is there or missing as a whole, and the holes of a missing one stay holes anyway.
    const bool holed = masked || std::ranges::any_of(others, [&](int other) {
                         return found.rows[other].tile != found.rows[row].tile;
                       });
    Turn turn{{},
              static_cast<uint16_t>(row),
              holed ? Turn::kHoled : static_cast<uint16_t>(smaller<size_t>(others.size(), 4))};
    for (size_t i = 0; i < 4; ++i)
      turn.others[i] = static_cast<uint16_t>(i < others.size() ? others[i] : row);
    turns.push_back(turn);
  }
  for (int ring = 0; ring < depth; ++ring) {
    std::ranges::stable_sort(turns.begin() + (ring > 0 ? found.within[ring - 1] : 0),
                             turns.begin() + found.within[ring], {}, &Turn::kind);
  }
  for (size_t first = 0; first < turns.size(); first += 4) {
    const std::span four = std::span(turns).subspan(first, smaller<size_t>(4, turns.size() - first));
    const uint16_t kind = std::ranges::max(four, {}, &Turn::kind).kind;
    for (Turn& turn : four) turn.kind = kind;
  }
  return turns;
}

}  // namespace

Pattern::Pattern(const Tiling& tiling, const std::vector<Cell<3>>& cells, bool corners, int depth,
                 int element_bytes) {
  Surroundings found(cells, tiling.side, steps_of(tiling.axes, corners));
  // Beyond these depths, arithmetic bounds a pass.
  const auto deepest = static_cast<int>(smaller<uint64_t>(depth > 0            ? depth
                                                          : element_bytes == 1 ? 4
                                                                               : 8,
                                                          tiling.side));
  int best = 1;
  for (int tried = 1; tried <= deepest; ++tried) {
    found.grow();
    if (found.within[tried] > kMostFusedRows) break;
    if (depth > 0 || found.cost(tried, element_bytes) < found.cost(best, element_bytes)) best = tried;
  }
  within.assign(found.within.begin(), found.within.begin() + best + 1);

  found.links.resize(within[best - 1]);
  turns = turns_of(found, best, tiling.masked);
  for (int row = 0; row < within[0]; ++row)
    mean_links += static_cast<double>(found.links[row].size()) / within[0];
  for (const std::vector<int>& row : found.links)
    quads = larger(quads, divide_up(static_cast<int>(row.size()), 4));
  for (std::vector<int>& row : found.links) {
    row.resize(size_t{4} * quads, Links::kNone);
    for (size_t i = 0; i < row.size(); ++i) {
      if (i % 4 == 0) links.emplace_back();
      links.back().rows[i % 4] = static_cast<uint16_t>(row[i]);
    }
  }
  for (int row = within[0]; row < within[best]; ++row) {
    const auto [tile, cell] = found.rows[row];
    const auto direction = std::find(directions.begin(), directions.end(), tile) - directions.begin();
    if (direction == std::ssize(directions)) directions.push_back(tile);
    halo.push_back({static_cast<uint16_t>(direction), static_cast<uint16_t>(cell)});
  }
}

}  // namespace domains
