// Domains in their bounding boxes, made straight from their definitions, to check the maps against.
#pragma once

#include "support/backend.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace test {

using Place = std::array<int64_t, 3>;

struct Rule {
  /// Empty for a table of the test's own.
  std::string name;
  int axes;
  int scale;
  /// Each as the decimal digits xy or xyz.
  std::vector<int> offsets;

  Place offset(size_t i) const {
    const int digits = offsets[i] * (axes == 2 ? 10 : 1);
    return {digits / 100, digits / 10 % 10, digits % 10};
  }
};

inline std::vector<Rule> named_rules() {
  return {{"sierpinski-triangle", 2, 2, {0, 1, 11}},
          {"sierpinski-carpet", 2, 3, {0, 10, 20, 1, 21, 2, 12, 22}},
          {"vicsek", 2, 3, {10, 1, 11, 21, 12}},
          {"cantor-dust", 2, 3, {0, 20, 2, 22}},
          {"h-fractal", 2, 3, {0, 20, 1, 11, 21, 2, 22}},
          {"menger-sponge", 3, 3, {0,  100, 200, 10,  210, 20, 120, 220, 1,   201,
                                   21, 221, 2,   102, 202, 12, 212, 22,  122, 222}},
          {"sierpinski-tetrahedron", 3, 2, {0, 100, 10, 1}}};
}

inline Rule random_rule(std::mt19937& random, int axes, int scale) {
  Rule rule{"", axes, scale, {}};
  for (int i = 0; i < scale * scale * (axes == 3 ? scale : 1); ++i)
    rule.offsets.push_back(i % scale + i / scale % scale * 10 + i / scale / scale * 100);
  std::shuffle(rule.offsets.begin(), rule.offsets.end(), random);
  rule.offsets.resize(rule.offsets.size() / 2 + random() % (rule.offsets.size() / 2));
  return rule;
}

/// A digit at a time.
inline std::array<uint64_t, 3> lambda(const Rule& rule, int level, uint64_t index) {
  std::array<uint64_t, 3> cell{};
  for (uint64_t weight = 1; level-- > 0; weight *= rule.scale, index /= rule.offsets.size()) {
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] += weight * rule.offset(index % rule.offsets.size())[axis];
  }
  return cell;
}

/// A domain as a bounding box, and how to tell a solver of it.
struct Boxed {
  int axes;
  Place size;
  std::vector<uint8_t> inside;
  /// For a fractal.
  Rule rule{};
  int level = 0;
  std::vector<int32_t> replicas{};

  static Boxed fractal(const Rule& rule, int level) {
    const auto side = static_cast<int64_t>(std::pow(rule.scale, level));
    Boxed box{rule.axes, {side, side, rule.axes == 3 ? side : 1}, {}, rule, level};
    box.inside.resize(box.size[0] * box.size[1] * box.size[2]);
    const auto cells = static_cast<uint64_t>(std::pow(rule.offsets.size(), level));
    for (uint64_t i = 0; i < cells; ++i) box.inside[box.flat(lambda(rule, level, i))] = 1;
    for (size_t i = 0; i < rule.offsets.size() * rule.axes; ++i)
      box.replicas.push_back(static_cast<int32_t>(rule.offset(i / rule.axes)[i % rule.axes]));
    return box;
  }

  /// Solid, empty and speckled by turns, with any labels.
  static Boxed mask(std::mt19937& random, int axes, Place size) {
    Boxed box{axes, size, std::vector<uint8_t>(size[0] * size[1] * size[2])};
    for (int64_t i = 0; i < std::ssize(box.inside); ++i) {
      const Place at = box.place(i);
      const int64_t region = (at[0] / 11 + at[1] / 13 + at[2] / 9) % 3;
      if (region == 0 || (region == 1 && random() % 2 == 0)) box.inside[i] = 1 << random() % 8;
    }
    return box;
  }

  int64_t flat(const auto& at) const {
    return static_cast<int64_t>((at[2] * size[1] + at[1]) * size[0] + at[0]);
  }
  Place place(int64_t i) const { return {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}; }
  bool holds(const Place& at) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (at[axis] < 0 || at[axis] >= size[axis]) return false;
    }
    return inside[flat(at)] != 0;
  }
  int64_t cells() const { return std::ssize(inside) - std::count(inside.begin(), inside.end(), 0); }
  Shape shape() const { return axes == 2 ? Shape{size[1], size[0]} : Shape{size[2], size[1], size[0]}; }

  Solver solver(const Context& context, const std::string& name) const {
    Solver made(context, name);
    if (replicas.empty()) return std::move(made.lend("mask", inside, shape()));
    made.set("level", level);
    if (!rule.name.empty()) return std::move(made.set("domain", rule.name));
    return std::move(
        made.set("scale", rule.scale).lend("replicas", replicas, {std::ssize(rule.offsets), axes}));
  }
};

/// Every kind of domain, each with enough tiles for several groups on one device, and for three devices.
inline std::vector<Boxed> sample_domains() {
  std::mt19937 random(5);
  const std::vector<Rule> rules = named_rules();
  const std::array levels{9, 5, 5, 5, 5, 3, 6};
  std::vector<Boxed> all;
  all.reserve(20);
  for (size_t i = 0; i < rules.size(); ++i) all.push_back(Boxed::fractal(rules[i], levels[i]));
  all.push_back(Boxed::fractal(rules[0], 0));
  all.push_back(Boxed::fractal(rules[1], 1));
  all.push_back(Boxed::fractal(random_rule(random, 2, 5), 3));
  all.push_back(Boxed::fractal(random_rule(random, 3, 3), 3));
  all.push_back(Boxed::mask(random, 2, {171, 93, 1}));
  all.push_back(Boxed::mask(random, 3, {37, 22, 19}));
  all.push_back(Boxed::mask(random, 3, {5, 3, 1}));
  return all;
}

}  // namespace test
