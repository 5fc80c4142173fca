// Random particles, and the all-pairs search that Keel's must equal to the last bit. It shares no code with
// the plugin, and follows the manual's definition of a distance.
#pragma once

#include "support/backend.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace test {

enum class Cloud { uniform, clustered, lattice, duplicates, line, plane, outliers, count };

struct Scene {
  /// (distance, id)
  using List = std::vector<std::pair<double, int>>;

  Scene(unsigned seed, Cloud cloud, int64_t count, int dimension_count = 3)
      : dimensions(dimension_count), random(seed) {
    positions = draw(cloud, count);
  }

  double uniform(double low = 0, double high = 1) {
    return std::uniform_real_distribution(low, high)(random);
  }
  int64_t below(int64_t limit) { return static_cast<int64_t>(random() % limit); }

  /// Most points lie within a unit box about the origin.
  std::vector<double> draw(Cloud cloud, int64_t count) {
    std::vector<double> points;
    for (int64_t i = 0; i < count; ++i) {
      const double along = uniform(-0.5, 0.5);
      const double scale = cloud == Cloud::clustered                 ? std::pow(uniform(), 8)
                           : cloud == Cloud::outliers && i % 97 == 5 ? std::pow(10, uniform(1, 15))
                                                                     : 1;
      const bool copy = cloud == Cloud::duplicates && i > 0 && i % 3 > 0;
      const int64_t original = copy && i % 3 == 2 ? below(i) : 0;
      for (int axis = 0; axis < dimensions; ++axis) {
        double x = uniform(-0.5, 0.5) * scale;
        if (cloud == Cloud::lattice) x = std::floor(x * 16) / 16;
        if (cloud == Cloud::line) x = along * (axis + 1) / 3;
        if (cloud == Cloud::plane && axis == 1) x = 0.25;
        points.push_back(copy ? points[original * dimensions + axis] : x);
      }
    }
    return points;
  }

  int64_t size() const { return std::ssize(positions) / dimensions; }
  int64_t query_count() const { return separate ? std::ssize(queries) / dimensions : size(); }
  bool has(int64_t id) const { return !std::ranges::binary_search(removed, id); }

  void lend_positions(Solver& solver) const { solver.lend("positions", positions, {size(), dimensions}); }

  Solver solver(const Context& context, const char* name = "neighbors") const {
    Solver made(context, name);
    lend_positions(made);
    made.set("precision", single ? "float32" : "float64");
    if (!periods.empty()) made.lend("periods", periods);
    if (!removed.empty()) made.lend("removed", removed);
    if (separate) made.lend("queries", queries, {query_count(), dimensions});
    return made;
  }

  /// From particle `id` to query `row`, along an axis.
  template <class Real>
  Real step(int64_t row, int64_t id, int axis) const {
    const auto period = static_cast<Real>(periods.empty() ? 0 : periods[axis]);
    const auto image = [&](double given) {
      auto x = static_cast<Real>(given);
      if (period > 0 && std::abs(x) > period) x = std::fmod(x, period);
      return period > 0 && 2 * std::abs(x) > period ? x - std::copysign(period, x) : x;
    };
    const Real direct = image((separate ? queries : positions)[row * dimensions + axis]) -
                        image(positions[id * dimensions + axis]);
    return 2 * std::abs(direct) > period ? direct - std::copysign(period, direct) : direct;
  }

  template <class Real>
  double distance(int64_t row, int64_t id) const {
    Real sum = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      const Real along = step<Real>(row, id, axis);
      const volatile Real squared = along * along;  // So that it is not fused with the sum.
      sum += squared;
    }
    return std::sqrt(sum);
  }

  /// The k nearest if `k` is not 0, and else those within `radius`.
  List neighbors(int64_t row, int64_t k, double radius) const {
    if (!separate && !has(row)) return List(k, {INFINITY, -1});
    List list;
    const double limit = k > 0 ? INFINITY : single ? static_cast<float>(radius) : radius;
    for (int id = 0; id < size(); ++id) {
      const double length = single ? distance<float>(row, id) : distance<double>(row, id);
      if (length <= limit && (separate || id != row) && has(id)) list.emplace_back(length, id);
    }
    const auto end = k > 0 ? list.begin() + k : list.end();
    std::partial_sort(list.begin(), end, list.end());
    list.erase(end, list.end());
    return list;
  }

  /// As many rows as take about `work` distances, with the first and the last.
  std::vector<int64_t> some_rows(int64_t work) {
    const int64_t count = query_count();
    std::vector<int64_t> rows(std::min(count, 2 + work / std::max<int64_t>(1, size())));
    const int64_t strata = std::ssize(rows);
    for (int64_t i = 1; i < strata; ++i)
      rows[i] = i + 1 == strata ? count - 1 : i * count / strata + below(count / strata);
    return rows;
  }

  /// Runs a `neighbors` solver. Only a process that `receives` the results checks them.
  void check(Solver& solver, int64_t work = 400'000, bool receives = true) {
    const std::string search = solver.run().text("search");
    const int64_t k = search == "nearest" ? solver.integer("k") : 0;
    const double radius = k > 0 ? 0 : solver.real("radius");
    const auto read = [&](const char* name, bool exists) {
      return exists ? solver.read<double>(name) : std::vector<double>();
    };
    const auto ids = read("ids", search != "count");
    const auto distances = read("distances", search != "count");
    const auto offsets = read("offsets", search == "radius");
    const auto counts = read("counts", k == 0);
    auto order = read("order", true);
    const std::vector<int64_t> rows = some_rows(work);
    if (!receives) return;

    std::ranges::sort(order);
    std::vector<double> present;
    for (int id = 0; id < size(); ++id) {
      if (has(id)) present.push_back(id);
    }
    REQUIRE(order == present);
    if (search == "radius") REQUIRE(offsets.back() == static_cast<double>(ids.size()));
    // Being a neighbour is mutual, which tests every row at little cost.
    if (k == 0 && !separate) REQUIRE(std::fmod(std::reduce(counts.begin(), counts.end()), 2) == 0);
    for (const int64_t row : rows) {
      INFO(search, ", row ", row);
      const List expected = neighbors(row, k, radius);
      if (k == 0) REQUIRE(counts[row] == static_cast<double>(expected.size()));
      if (search == "count") continue;
      List found;
      const auto start = [&](int64_t at) { return k > 0 ? at * k : static_cast<int64_t>(offsets[at]); };
      for (int64_t i = start(row); i < start(row + 1); ++i)
        found.emplace_back(distances[i], static_cast<int>(ids[i]));
      REQUIRE(found == expected);
    }
  }

  void jiggle(double distance) {
    for (double& x : positions) x += uniform(-distance, distance);
  }

  /// One random change, told to a prepared solver: moves, jumps, insertions, removals or returns.
  void change(Solver& solver, Cloud cloud) {
    const int64_t kind = below(8);
    const int64_t few = 1 + below(size() / (below(4) == 0 ? 3 : 60));
    const std::vector<double> fresh = draw(cloud, few);
    if (kind < 2) {
      for (int64_t i = 0; i < few && kind == 0 && 2 * std::ssize(removed) < size(); ++i)
        removed.push_back(below(size()));
      if (kind == 1) std::erase_if(removed, [&](int64_t) { return below(2) == 0; });
      std::ranges::sort(removed);
      solver.lend("removed", removed);
      return;
    }
    if (kind == 2) positions.insert(positions.end(), fresh.begin(), fresh.end());
    for (int64_t i = 0; i < few && kind == 3; ++i)
      std::copy_n(&fresh[i * dimensions], dimensions, &positions[below(size()) * dimensions]);
    if (kind > 3) jiggle(cloud == Cloud::uniform ? 0.02 : 0.002);
    lend_positions(solver);
    if (!separate || kind % 2 == 0) return;
    queries = draw(cloud, below(300));
    solver.lend("queries", queries, {query_count(), dimensions});
  }

  int dimensions;
  std::mt19937 random;
  std::vector<double> positions;
  std::vector<double> queries;
  bool separate = false;
  std::vector<double> periods;
  /// Sorted.
  std::vector<int64_t> removed;
  bool single = false;
};

}  // namespace test
