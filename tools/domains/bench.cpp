// `keel bench maps`: the maps beside bounding boxes, and the solvers that are built on them, through the C
// API.
#include "bench/timing.hpp"
#include "domains/commands.hpp"
#include "io/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>

namespace tools {
namespace {

using keel::api::Solver;

struct Sizes {
  int64_t triangle, tetrahedron, pairs, triplets;
  int level, high_level;
  int64_t counted, summed, mask, bytes;
};

constexpr Sizes kLarge{100000, 2000, 50000, 1200, 16, 20, 300000, 4000, 512, int64_t{4} << 30};
constexpr Sizes kSmall{30000, 1000, 10000, 300, 13, 16, 20000, 800, 192, 256 << 20};
constexpr Sizes kTiny{300, 100, 200, 100, 8, 9, 500, 50, 12, 1 << 16};

struct Measure {
  double milliseconds = 0;
  double bytes = 0;
  double cells = 0;
  double launched = 0;
  /// Of the results after a few steps.
  int64_t checksum = 0;
};

class Bench {
 public:
  Bench(const Session& session, const Sizes& sizes, double seconds)
      : session_(session), sizes_(sizes), seconds_(seconds) {}

  void print_ceilings() {
    for (const std::string work : {"copy", "write"}) {
      Solver solver = make("memory_speed");
      const double passes = work == "copy" ? 2 : 1;
      (work == "copy" ? copy_speed_ : write_speed_) =
          passes * static_cast<double>(sizes_.bytes) /
          time_steps(solver.set("bytes", sizes_.bytes).set("work", work).prepare()) / 1e6;
    }
    fmt::print("{}\nIt copies at {:.0f} GB/s, counting both ways, and writes at {:.0f} GB/s.\n",
               session_.device_summary(), copy_speed_, write_speed_);
  }

  void print_maps() const {
    fmt::print("\n{:46}{:^20}{:>7}{:^22}{:^20}\n{:46}{:>10}{:>10}{:>7}{:>11}{:>11}{:>10}{:>10}\n", "",
               "ms a step", "", "launched / useful", "MB", "", "map", "box", "gain", "map", "box", "map",
               "box");
    compare("Triangle {}, near-empty, tiles of 16", 2, sizes_.triangle, "light-small");
    compare("Triangle {}, near-empty, for_each's 64", 2, sizes_.triangle, "light");
    compare("Triangle {}, near-empty, tiles of 128", 2, sizes_.triangle, "light-large");
    compare("Tetrahedron {}, near-empty, tiles of 8", 3, sizes_.tetrahedron, "light-small");
    compare("Tetrahedron {}, near-empty, for_each's 16", 3, sizes_.tetrahedron, "light");
    compare("Tetrahedron {}, near-empty, tiles of 32", 3, sizes_.tetrahedron, "light-large");
    // Sides that suit the H maps.
    const auto triangle = static_cast<int64_t>(std::bit_floor<uint64_t>(sizes_.triangle));
    const auto tetrahedron = static_cast<int64_t>(std::bit_ceil<uint64_t>(sizes_.tetrahedron)) - 16;
    compare("Triangle {}, by the fold", 2, triangle, "light");
    compare("Triangle {}, by a root", 2, triangle, "light", "root");
    compare("Triangle {}, by the H map", 2, triangle, "light", "h");
    compare("Tetrahedron {}, by roots", 3, tetrahedron, "light");
    compare("Tetrahedron {}, by the H map", 3, tetrahedron, "light", "h");
    compare("Pair distances of {} points, stored", 2, sizes_.pairs, "stored");
    compare("Triplet energies of {} points, stored", 3, sizes_.triplets, "stored");

    row(fmt::format("Sierpinski {}", sizes_.level), [&] {
      const Measure fused = diffusion(sizes_.level, false, true);
      const Measure single = diffusion(sizes_.level, true, true);
      Measure best{INFINITY};
      for (const std::string tile : {"16", "32", "64", "128", "256"}) {
        Solver solver = make("box_stencil");
        const Measure box = baseline(solver.set("level", sizes_.level).set("tile", tile));
        print(fmt::format("Sierpinski {}, box in tiles of {}", sizes_.level, tile), fused, box);
        if (box.milliseconds < best.milliseconds) best = box;
      }
      print(fmt::format("Sierpinski {}, a step a pass, best box", sizes_.level), single, best);
    });
  }

  void print_solvers() const {
    fmt::print("\n{:46}{:>10}{:>12}{:>10}\n", "", "ms", "1e9 / s", "MB");
    for (const bool single : {true, false}) {
      const std::string title =
          fmt::format("diffusion, Sierpinski {}{}", sizes_.high_level, single ? ", a step a pass" : "");
      row(title, [&] {
        const Measure found = diffusion(sizes_.high_level, single, false);
        print(title, found,
              fmt::format("cells; {:.0f}% of copy speed, in {:.3f} times two copies",
                          100 * 8 * found.cells / found.milliseconds / 1e6 / copy_speed_,
                          found.bytes / (8 * found.cells)));
      });
    }
    const std::vector<uint8_t> ball = ball_mask(sizes_.mask);
    for (const char* model : {"diffusion", "life"}) {
      const int high = sizes_.high_level;
      for (const auto& [domain, level] : {std::pair{"sierpinski-triangle", high - 2},
                                          {"sierpinski-carpet", high / 2 - 1},
                                          {"menger-sponge", high / 3},
                                          {"mask", 0}}) {
        const std::string title = fmt::format("{}, {} {}", model, level > 0 ? domain : "ball in a mask of",
                                              level > 0 ? level : sizes_.mask);
        Solver solver = make(model);
        level > 0 ? solver.set("domain", domain).set("level", level)
                  : solver.lend("mask", ball, {sizes_.mask, sizes_.mask, sizes_.mask});
        row(title, [&] { print(title, automaton(solver, false), "cells"); });
      }
    }
    time_points<float>();
    time_points<double>();
  }

 private:
  Solver make(const std::string& name) const { return {session_.context(), name}; }
  double bytes_held() const { return static_cast<double>(session_.context().devices()[0].used_bytes); }

  /// The median of three rounds of `work(count)`, in milliseconds for each.
  double time(const std::function<void(int64_t)>& work, int64_t unit = 1) const {
    const auto round = [&](int64_t count) {
      const Stopwatch clock;
      work(count);
      return clock.seconds() / static_cast<double>(count);
    };
    round(unit);
    const int64_t count =
        unit * std::clamp<int64_t>(std::llround(seconds_ / 3 / round(unit)) / unit, 1, 10000);
    return 1e3 * median({round(count), round(count), round(count)});
  }

  double time_steps(Solver& solver, int64_t unit = 1) const {
    return time([&](int64_t steps) { solver.advance(steps); }, unit);
  }

  /// Leaves out what does not fit the device.
  static void row(const std::string& title, const std::function<void()>& work) {
    try {
      work();
    } catch (const keel::Error& error) {
      if (error.status() != KEEL_ERROR_MEMORY) throw;
      fmt::print("{:46}left out: {}\n", title, error.what());
    }
    std::fflush(stdout);
  }

  static void print(const std::string& title, const Measure& map, const Measure& box) {
    if (map.checksum != box.checksum)
      throw std::runtime_error(title + ": the map and the box gave different results");
    fmt::print("{:46}{:10.4f}{:10.4f}{:7.2f}{:11.3f}{:11.3f}{:10.0f}{:10.0f}\n", title, map.milliseconds,
               box.milliseconds, box.milliseconds / map.milliseconds, map.launched / map.cells,
               box.launched / box.cells, map.bytes / 1e6, box.bytes / 1e6);
  }

  static void print(const std::string& title, const Measure& found, const std::string& note) {
    fmt::print("{:46}{:10.4f}{:12.2f}{:10.0f}  {}\n", title, found.milliseconds,
               found.cells / found.milliseconds / 1e6, found.bytes / 1e6, note);
  }

  Measure baseline(Solver& solver) const {
    const std::vector<int64_t> figures = solver.prepare().advance(kCheckedSteps).read<int64_t>("figures");
    return {time_steps(solver), bytes_held(), static_cast<double>(figures[0]),
            static_cast<double>(figures[1]), figures[2]};
  }

  void compare(const char* pattern, int axes, int64_t side, const std::string& work,
               const std::string& map = "map") const {
    const auto measure = [&](const std::string& launch) {
      Solver solver = make("simplex_launch");
      return baseline(solver.set("axes", axes).set("side", side).set("work", work).set("launch", launch));
    };
    const std::string title = fmt::format(fmt::runtime(pattern), side);
    row(title, [&] { print(title, measure(map), measure("box")); });
  }

  Measure automaton(Solver& solver, bool checked) const {
    int64_t checksum = 0;
    solver.set("steps", INT32_MAX).prepare().advance(kCheckedSteps);
    for (const float value : checked ? solver.read("state") : std::vector<float>())
      checksum += std::bit_cast<uint32_t>(value) % (1 << 24);
    const std::vector<double> updates = solver.read<double>("updates");
    return {time_steps(solver, solver.integer("fused_steps")), bytes_held(), updates[0], updates[1],
            checksum};
  }

  Measure diffusion(int level, bool single, bool checked) const {
    Solver solver = make("diffusion");
    if (single) solver.set("fused_steps", 1);
    return automaton(solver.set("domain", "sierpinski-triangle").set("level", level), checked);
  }

  static std::vector<uint8_t> ball_mask(int64_t side) {
    const auto squared = [side](int64_t i) { return (2 * i + 1 - side) * (2 * i + 1 - side); };
    std::vector<uint8_t> mask(side * side * side);
    for (int64_t line = 0; line < side * side; ++line) {
      const int64_t room = side * side - squared(line / side) - squared(line % side);
      for (int64_t x = 0; x < side; ++x) mask[line * side + x] = squared(x) <= room ? 1 : 0;
    }
    return mask;
  }

  /// The points are uniform in a unit cube.
  template <class Real>
  void time_points() const {
    const auto run = [&](Solver solver, const std::string& what, int64_t count, bool triplets) {
      std::mt19937_64 random(1);
      std::vector<Real> points(3 * count);
      for (Real& value : points) value = std::uniform_real_distribution<Real>()(random);
      const std::string title = fmt::format("{}, {} float{}", what, count, 8 * sizeof(Real));
      row(title, [&] {
        solver.lend("points", points, {count, 3}).prepare();
        const double again = time([&](int64_t runs) {
          for (; runs > 0; --runs) solver.reset().run();
        });
        const double anew = time([&](int64_t runs) {
          for (; runs > 0; --runs) solver.lend("points", points, {count, 3}).run();
        });
        const auto n = static_cast<double>(count);
        const double cells = n * (n - 1) / 2 * (triplets ? (n - 2) / 3 : 1);
        const double share = 100 * cells * sizeof(Real) / again / 1e6 / write_speed_;
        print(title, {again, bytes_held(), cells},
              fmt::format("{}; {:.3f} ms with new points from the host{}", triplets ? "triplets" : "pairs",
                          anew, what == "pdist" ? fmt::format("; {:.0f}% of write speed", share) : ""));
      });
    };
    run(make("pdist"), "pdist", sizes_.pairs, false);
    run(std::move(make("pair_counts").set("bins", 1000).set("max_distance", 1.75)), "pair_counts to 1.75",
        sizes_.counted, false);
    run(std::move(make("pair_counts").set("bins", 1000).set("max_distance", 0.05)), "pair_counts to 0.05",
        10 * sizes_.counted, false);
    run(make("triplets"), "triplets", sizes_.summed, true);
  }

  static constexpr int64_t kCheckedSteps = 3;

  const Session& session_;
  Sizes sizes_;
  double seconds_;
  /// In GB/s.
  double copy_speed_ = 0;
  double write_speed_ = 0;
};

}  // namespace

void bench_maps(Placement placement, const MapsBench& bench) {
  if (!bench.size.empty() && bench.size != "large" && bench.size != "small" && bench.size != "tiny")
    keel::refuse("--size is `" + bench.size + "`; expected large, small or tiny");
  placement.plugin_path = module_path("bench");
  Session::run(placement, [&](const Session& session) {
    const bool on_gpu = session.on_gpu();
    const bool large = bench.size.empty() ? on_gpu : bench.size == "large";
    Bench run(session, large ? kLarge : bench.size == "tiny" ? kTiny : kSmall, bench.seconds);
    run.print_ceilings();
    run.print_maps();
    run.print_solvers();
  });
}

}  // namespace tools
