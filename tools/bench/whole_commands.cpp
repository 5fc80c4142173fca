// `keel bench commands`: each solver command as a user runs it, with start-up, reading and writing.
#include "bench/timing.hpp"
#include "bench/ultrasound_case.hpp"
#include "commands.hpp"
#include "fem/text_output.hpp"
#include "io/npy.hpp"
#include "io/system.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace tools {
namespace {

using Words = std::vector<std::string>;

/// Odd sizes, which no kernel favours.
struct Sizes {
  const char* name;
  const char* grid;
  int64_t steps;
  int64_t nodes;
  int64_t points;
  int level;
};
constexpr std::array kSizes{Sizes{"small", "45x39x33", 100, 13, 7001, 7},
                            Sizes{"medium", "147x125x99", 300, 47, 300007, 12},
                            Sizes{"large", "330x275x189", 600, 113, 5000011, 17}};

/// The unit cube with `n` nodes along an edge and six tetrahedra a cell; the nodes of face x = 0 are group 1.
void write_mesh(const std::string& path, int64_t n) {
  TextOutput file(path, path);
  file.write(fmt::format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n", n * n * n));
  for (int64_t node = 0; node < n * n * n; ++node) {
    file.number(node + 1, ' ');
    for (const int64_t stride : {int64_t{1}, n, n * n})
      file.number(static_cast<double>(node / stride % n) / static_cast<double>(n - 1),
                  stride < n * n ? ' ' : '\n');
  }
  file.write(fmt::format("$EndNodes\n$Elements\n{}\n", n * n + 6 * (n - 1) * (n - 1) * (n - 1)));
  int64_t element = 0;
  const auto add = [&](int64_t type, int64_t group, std::initializer_list<int64_t> nodes) {
    for (const int64_t field : {++element, type, int64_t{2}, group, group}) file.number(field, ' ');
    for (const int64_t& node : nodes) file.number(node + 1, &node + 1 < nodes.end() ? ' ' : '\n');
  };
  for (int64_t node = 0; node < n * n * n; node += n) add(15, 1, {node});
  for (int64_t node = 0; node < n * n * (n - 1); ++node) {
    if (node % n == n - 1 || node / n % n == n - 1) continue;
    std::array path_through{int64_t{1}, n, n * n};
    do {
      add(4, 2,
          {node, node + path_through[0], node + path_through[0] + path_through[1], node + 1 + n + n * n});
    } while (std::ranges::next_permutation(path_through).found);
  }
  file.write("$EndElements\n");
  file.close();
}

/// The seven-point Laplacian on n^3 points.
void write_matrix(const std::string& path, int64_t n) {
  TextOutput file(path, path);
  const int64_t rows = n * n * n;
  file.write(fmt::format("%%MatrixMarket matrix coordinate real symmetric\n{0} {0} {1}\n", rows,
                         4 * rows - 3 * n * n));
  for (int64_t row = 0; row < rows; ++row) {
    for (const int64_t stride : {n * n, n, int64_t{1}, int64_t{0}}) {
      if (stride > 0 && row / stride % n == 0) continue;
      file.number(row + 1, ' ');
      file.number(row + 1 - stride, ' ');
      file.number(stride > 0 ? -1 : 6, '\n');
    }
  }
  file.close();
}

void write_points(const std::string& path, int64_t count) {
  std::vector<double> points(3 * count);
  std::ranges::generate(points,
                        [random = std::mt19937(1)]() mutable { return std::normal_distribution()(random); });
  TextOutput file(path, path);
  file.write(npy_header(KEEL_FLOAT64, {count, 3}));
  file.write({reinterpret_cast<const char*>(points.data()), points.size() * sizeof(double)});
  file.close();
}

class Commands {
 public:
  explicit Commands(const Placement& placement) : where_{"--transport", placement.transport} {
    if (!placement.devices.empty()) where_.insert(where_.end(), {"--devices", placement.devices});
    if (placement.threads > 0) where_.insert(where_.end(), {"-t", std::to_string(placement.threads)});
  }

  void time_all(const Sizes& sizes) const {
    const std::string level = std::to_string(sizes.level);
    const std::string points = fmt::format("{} points", sizes.points);
    const std::string nodes = fmt::format("{}^3 unknowns", sizes.nodes);
    bench::UltrasoundCase(sizes.grid).write(file("in.h5"), sizes.steps);
    time(fmt::format("{}, {} steps", sizes.grid, sizes.steps),
         {"ultrasound", "--p_max_all", "-i", file("in.h5")}, "p.h5");
    time("its peak pressure", {"view", file("p.h5")}, "p.png");
    write_mesh(file("cube.msh"), sizes.nodes);
    time(nodes, {"fem", file("cube.msh"), "--dirichlet", "1=0", "--source", "1"}, "u.vtu");
    time("a slice of that", {"view", file("u.vtu")}, "u.png");
    write_matrix(file("a.mtx"), sizes.nodes);
    time(nodes, {"solve", file("a.mtx")}, "x.mtx");
    write_points(file("points.npy"), sizes.points);
    time(points + ", k = 12", {"neighbors", file("points.npy"), "--knn", "12"}, "near.npz");
    time(points, {"pairs", file("points.npy"), "--bins", "50", "--max", "0.05"}, "pairs.csv");
    time("level " + level + ", 1000 steps", {"fractal", "sierpinski", "--level", level, "--steps", "1000"},
         "heat.png");
  }

 private:
  std::string file(const std::string& name) const { return scratch_ / name; }

  /// Twice, since a first run may compile kernels.
  void time(const std::string& problem, Words words, const std::string& output) const {
    const std::string command = words[0];
    if (command != "view") words.insert(words.end(), where_.begin(), where_.end());
    words.insert(words.begin(), this_program());
    words.insert(words.end(), {"-o", file(output)});
    const double first = seconds_of_program(words, file("log"));
    const double again = seconds_of_program(words, file("log"));
    fmt::print("{:<11} {:<30} {:>8.2f} {:>8.2f} {:>11.1f}\n", command, problem, first, again,
               1e-6 * static_cast<double>(std::filesystem::file_size(file(output))));
    std::fflush(stdout);
  }

  Words where_;
  ScratchDirectory scratch_;
};

}  // namespace

void bench_commands(const Placement& placement, std::vector<std::string> sizes) {
  Session::run(placement, [&](const Session& session) {
    if (sizes.empty()) sizes = {"small", session.on_gpu() ? "large" : "medium"};
    fmt::print("{}\n{:<11} {:<30} {:>8} {:>8} {:>11}\n", session.device_summary(), "command", "problem",
               "first, s", "again, s", "output, MB");
  });
  const Commands commands(placement);
  for (const Sizes& size : kSizes) {
    if (std::ranges::count(sizes, size.name) > 0) commands.time_all(size);
  }
}

void bench_program(const Placement& placement, const std::string& program) {
  std::string devices = placement.devices;
  if (devices.empty())
    Session::run(placement, [&](const Session& session) { devices = session.context().devices()[0].name; });
  const ScratchDirectory scratch;
  seconds_of_program({program, devices}, scratch / "log");
  fmt::print("{}", text_of(scratch / "log"));
}

}  // namespace tools
