// Solvers `diffusion` and `life`, against plain loops over the bounding box.
#include "domains/shapes.hpp"

#include <keel/steering.hpp>

#include <fstream>
#include <numeric>
#include <sstream>

namespace test {
namespace {

/// `next(own, neighbours)` gives a cell's next value.
template <class Next>
std::vector<float> run_in_box(const Boxed& box, std::vector<float> now, int steps, bool corners, Next next) {
  std::vector<std::pair<int64_t, std::vector<int64_t>>> cells;
  for (int64_t i = 0; i < std::ssize(now); ++i) {
    if (box.inside[i] == 0) continue;
    cells.push_back({i, {}});
    const Place at = box.place(i);
    for (int code = 0; code < 27; ++code) {
      const Place to{at[0] + code % 3 - 1, at[1] + code / 3 % 3 - 1, at[2] + code / 9 - 1};
      const int64_t length = std::abs(to[0] - at[0]) + std::abs(to[1] - at[1]) + std::abs(to[2] - at[2]);
      if (length > 0 && (corners || length == 1) && box.holds(to))
        cells.back().second.push_back(box.flat(to));
    }
  }
  std::vector<float> others;
  for (std::vector<float> later = now; steps-- > 0; now.swap(later)) {
    for (const auto& [cell, neighbours] : cells) {
      others.clear();
      for (const int64_t other : neighbours) others.push_back(now[other]);
      later[cell] = next(now[cell], others);
    }
  }
  return now;
}

std::vector<float> diffused(const Boxed& box, const std::vector<float>& start, int steps, float rate) {
  return run_in_box(box, start, steps, false, [rate](float own, const std::vector<float>& others) {
    float sum = 0;
    for (const float other : others) sum += other - own;
    const volatile float change = rate * sum;  // Not fused with the addition.
    return own + change;
  });
}

Solver triangle(const Context& context, const std::string& name, int level, int steps) {
  return std::move(
      Solver(context, name).set("domain", "sierpinski-triangle").set("level", level).set("steps", steps));
}

}  // namespace

TEST_CASE("diffusion has the bits of the bounding box, however many steps a pass takes") {
  const Context context(config());
  std::mt19937 random(3);
  for (const Boxed& box : sample_domains()) {
    INFO(box.rule.name, " ", box.size[0]);
    std::vector<float> start(box.inside.size());
    for (size_t i = 0; i < start.size(); ++i)
      start[i] = box.inside[i] != 0 ? static_cast<float>(random() % 1000) - 300 : 0;
    const std::vector<float> expected = diffused(box, start, 21, 0.15F);
    for (const int fused : {0, 1, 3, 16}) {
      Solver solver = box.solver(context, "diffusion");
      if (fused > 0) solver.set("fused_steps", fused);
      solver.set("steps", 21).set("diffusivity", 0.15).lend("initial", start, box.shape()).run();
      CHECK((solver.read("box") == expected));
      CHECK(solver.read<double>("total")[0] ==
            doctest::Approx(std::accumulate(start.begin(), start.end(), 0.0)).epsilon(1e-6));
    }
  }
}

TEST_CASE("life is that of the bounding box, under any rule") {
  const Context context(config());
  std::mt19937 random(4);
  for (const Boxed& box : sample_domains()) {
    for (const bool corners : {true, false}) {
      INFO(box.rule.name, " ", box.size[0], " ", corners);
      const int64_t counts = !corners ? 2 * box.axes + 1 : box.axes == 2 ? 9 : 27;
      std::vector<uint8_t> rule(2 * counts);
      for (int64_t i = 0; i < 2 * counts; ++i)
        rule[i] = i % counts < 3 ? (i + i / counts * counts + (corners ? 1 : 0)) % 2 : random() % 2;
      Solver solver = box.solver(context, "life");
      solver.set("steps", 9)
          .set("neighbors", corners ? "all" : "faces")
          .lend("rule", rule, {2, counts})
          .prepare();
      const std::vector<float> expected =
          run_in_box(box, solver.read("box"), 9, corners, [&](float own, const std::vector<float>& others) {
            return static_cast<float>(rule[(own > 0 ? counts : 0) + std::ranges::count(others, 1.F)]);
          });
      CHECK((solver.run().read("box") == expected));
      CHECK(solver.read<int64_t>("total")[0] == std::ranges::count(expected, 1.F));
    }
  }
}

TEST_CASE("tables too large for a tile, and tiles too large for a fast memory, work too") {
  const Context context(config());
  for (const auto& [axes, scale] : {std::pair{2, 25}, {3, 8}}) {
    // A solid box is a fractal with every replica, and also a mask.
    const int64_t side = int64_t{scale} * scale;
    const Shape shape(axes, side);
    const std::vector<uint8_t> solid(keel::api::element_count(shape), 1);
    std::vector<int> replicas;
    for (int i = 0; i < side * (axes == 3 ? scale : 1); ++i) {
      for (int axis = 0, rest = i; axis < axes; ++axis, rest /= scale) replicas.push_back(rest % scale);
    }
    Solver fractal(context, "life");
    fractal.lend("replicas", replicas, {std::ssize(replicas) / axes, axes})
        .set("level", 2)
        .set("density", 0.2)
        .set("steps", 2);
    const std::vector<uint8_t> start = fractal.prepare().read<uint8_t>("box");
    Solver mask(context, "life");
    mask.lend("mask", solid, shape).lend("initial", start, shape).set("steps", 2);
    CHECK((fractal.run().read("box") == mask.run().read("box")));
  }
}

TEST_CASE("by default, life is Conway's: a glider crosses tiles") {
  const Context context(config());
  const std::vector<uint8_t> solid(size_t{30} * 30, 1);
  const auto glider = [](int shift) {
    std::vector<uint8_t> cells(size_t{30} * 30);
    for (const int cell : {1, 32, 60, 61, 62}) cells[cell + 31 * shift] = 1;
    return cells;
  };
  const std::vector<uint8_t> start = glider(0);
  Solver solver(context, "life");
  solver.lend("mask", solid, {30, 30}).lend("initial", start, {30, 30}).set("steps", 100).run();
  CHECK((solver.read<uint8_t>("box") == glider(25)));
}

TEST_CASE("the state is in the order of the map's indices, and the picture is its mean") {
  const Context context(config());
  for (const Boxed& box : sample_domains()) {
    INFO(box.rule.name, " ", box.size[0]);
    std::vector<float> start(box.cells());
    std::iota(start.begin(), start.end(), -7.F);
    Solver solver = box.solver(context, "diffusion");
    solver.set("steps", 0).set("pixels", 20).lend("initial", start).run();
    CHECK((solver.read("state") == start));

    const std::vector<int64_t> cells =
        box.solver(context, "domain_map").prepare().read<int64_t>("cell_coordinates");
    const Shape pixels = solver.shape("picture");
    int64_t span = 1;
    while (box.size[0] > span * 20 || box.size[1] > span * 20) span *= std::max(box.rule.scale, 2);
    REQUIRE(pixels == Shape{(box.size[1] + span - 1) / span, (box.size[0] + span - 1) / span});
    std::vector<float> expected(box.inside.size());
    std::vector<std::array<double, 2>> sums(pixels[0] * pixels[1]);
    for (size_t i = 0; i < start.size(); ++i) {
      const int64_t* at = &cells[i * box.axes];
      expected[box.flat(Place{at[0], at[1], box.axes == 3 ? at[2] : 0})] = start[i];
      std::array<double, 2>& pixel = sums[at[1] / span * pixels[1] + at[0] / span];
      pixel = {pixel[0] + start[i], pixel[1] + 1};
    }
    CHECK((solver.read("box") == expected));
    CHECK(std::ranges::equal(solver.read<double>("picture"), sums,
                             [](double mean, std::array<double, 2> pixel) {
                               return pixel[1] == 0 ? std::isnan(mean) : mean == pixel[0] / pixel[1];
                             }));
  }
}

TEST_CASE("any label marks a cell, and what the start has in the holes does not count") {
  std::vector<int16_t> mask(64, 256);
  std::vector<float> start(64, 0.25F);
  mask[9] = 0;
  start[9] = 1e20F;
  Solver solver(Context(config()), "diffusion");
  solver.set("steps", 1).lend("mask", mask, {8, 8}).lend("initial", start, {8, 8}).run();
  CHECK(solver.read<double>("total")[0] == 63 * 0.25);
}

TEST_CASE("a run can be reset, steered, saved and restored on other devices") {
  const Context context(config());
  const Boxed box = Boxed::fractal(named_rules()[0], 8);
  Solver solver = triangle(context, "diffusion", 8, 12);
  const std::vector<float> start =
      solver.set("seed", 9).set("density", 0.25).set("diffusivity", 0.25).prepare().read("box");
  // Four standard deviations of 6561 trials.
  CHECK(std::abs(solver.read("total")[0] - 6561 * 0.25) < 140);
  CHECK((triangle(context, "diffusion", 8, 0).set("density", 0.25).prepare().read("box") != start));

  std::stringstream saved;
  solver.advance(5).save(saved);
  const Context other("cpu,cpu");
  Solver resumed = triangle(other, "diffusion", 8, 12);
  resumed.set("seed", 9).set("density", 0.25).set("diffusivity", 0.25).prepare().restore(saved);
  CHECK((resumed.run().read("box") == diffused(box, start, 12, 0.25F)));
  CHECK((solver.set("diffusivity", 0.1).advance(7).read("box") ==
         diffused(box, diffused(box, start, 5, 0.25F), 7, 0.1F)));
  CHECK((solver.reset().read("box") == start));
}

TEST_CASE("a diffusivity or a rule can be steered though never given, and a refusal changes nothing") {
  const Context context(config());
  const Boxed box = Boxed::fractal(named_rules()[0], 7);
  const std::vector<uint8_t> parity{0, 1, 0, 1, 1, 0, 1, 0};
  const std::vector<uint8_t> too_long(20, 1);
  for (const bool life : {false, true}) {
    Solver solver = triangle(context, life ? "life" : "diffusion", 7, 20);
    const std::vector<float> before = solver.prepare().advance(5).read("box");
    keel::api::Steering steering(solver);
    if (life) {
      steering.set("rule", keel::api::tensor_of(parity.data(), {2, 4}));
      steering.set("rule", keel::api::tensor_of(too_long.data(), {2, 10}), 9);
    } else {
      steering.set("diffusivity", 0.1);
      steering.set("diffusivity", 0.3, 9);
    }
    const std::vector<float> expected =
        !life ? diffused(box, before, 15, 0.1F)
              : run_in_box(box, before, 15, true, [&](float own, const std::vector<float>& others) {
                  const int64_t count = std::ranges::count(others, 1.F);
                  return count < 4 ? static_cast<float>(parity[(own > 0 ? 4 : 0) + count]) : 0.F;
                });
    CHECK((solver.advance(1).advance(14).read("box") == expected));
    REQUIRE(steering.log().size() == 2);
    CHECK(steering.log()[1].refusal != nullptr);

    Solver again = triangle(context, life ? "life" : "diffusion", 7, 20);
    keel::api::Steering replaying(again.prepare());
    replaying.replay(steering.log());
    CHECK((again.run().read("box") == expected));
  }
}

TEST_CASE("states of format version 1 still open") {
  const Context context(config());
  const std::vector<uint8_t> rule{0, 0, 1, 1, 0, 0, 1, 1, 0, 1};
  for (const std::string name : {"diffusion", "life"}) {
    Solver solver = triangle(context, name, 5, 12);
    name == "life" ? solver.lend("rule", rule, {2, 5}) : solver.set("diffusivity", 0.125);
    const std::vector<float> expected = solver.set("seed", 7).run().read("state");
    std::ifstream file(KEEL_TEST_SOURCE "/tests/domains/" + name + "-v1.bin");
    CHECK(solver.restore(file).steps_left().begin == 5);
    CHECK((solver.run().read("state") == expected));
  }
}

TEST_CASE("level 20 of the triangle needs little more than two copies of its cells, shared evenly") {
  const Context context(config());
  const Solver solver = triangle(context, "diffusion", 20, 1);
  const std::vector<keel_device_info> parts = context.devices();
  double total = 0;
  for (int part = 0; part < std::ssize(parts); ++part) {
    total += static_cast<double>(solver.estimate(part));
    if (parts[part].device.type == parts[0].device.type)
      CHECK(static_cast<double>(solver.estimate(part)) ==
            doctest::Approx(static_cast<double>(solver.estimate(0))).epsilon(1e-3));
  }
  CHECK(total / (8 * std::pow(3, 20)) == doctest::Approx(1.05).scale(0).epsilon(0.047));
}

TEST_CASE("what an automaton cannot do is refused by name") {
  const Context context(config());
  const std::vector<int> ones(20, 1);
  expect_refusal({"level 30", "205891132094649 cells", "too many to store"},
                 [&] { triangle(context, "life", 30, 1).run(); });
  expect_error(KEEL_ERROR_MEMORY, {"the problem needs", "available"},
               [&] { triangle(context, "diffusion", 23, 1).check_problem(); });
  expect_refusal({"`diffusivity` is 0.26", "1/4"},
                 [&] { triangle(context, "diffusion", 3, 1).set("diffusivity", 0.26).run(); });
  expect_refusal({"`initial`", "(20)", "(27)", "(8, 8)"},
                 [&] { triangle(context, "life", 3, 1).lend("initial", ones).run(); });
  expect_refusal({"`rule`", "9 live", "at most 8"}, [&] {
    triangle(context, "life", 3, 1).lend("rule", ones, {2, 10}).run();
  });
  expect_refusal({"`rule`", "(20)"}, [&] { triangle(context, "life", 3, 1).lend("rule", ones).run(); });
  expect_refusal({"`domain` is not set"}, [&] { Solver(context, "life").set("steps", 1).run(); });
}

}  // namespace test
