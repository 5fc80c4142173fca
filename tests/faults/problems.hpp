// Small problems that between them take every bundled solver down each of its main paths.
#pragma once

#include "plugin_tools/desk.hpp"
#include "run/commands.hpp"

#include <fmt/format.h>

#include <random>

namespace test {

/// As `--set` takes it: `count` numbers, in rows of `width` or else as a list.
inline std::string table(int count, int width, const std::function<double(int)>& value) {
  std::string text;
  for (int i = 0; i < count; ++i)
    text += fmt::format("{}{:.6g}", i == 0 ? "" : width > 0 && i % width == 0 ? ";" : ",", value(i));
  return text;
}

inline std::string random_rows(int rows, int width) {
  std::minstd_rand random(rows);
  return table(rows * width, width, [&](int) { return std::generate_canonical<double, 24>(random); });
}

/// The five-point Laplacian of a square grid.
inline Words laplacian(int side) {
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<int> values;
  for (int row = 0; row < side * side; ++row) {
    for (const int column : {row - side, row - 1, row, row + 1, row + side}) {
      if (column < 0 || column >= side * side || std::abs(column % side - row % side) > 1) continue;
      columns.push_back(column);
      values.push_back(column == row ? 4 : -1);
    }
    starts.push_back(static_cast<int>(columns.size()));
  }
  return {fmt::format("row_starts={}", fmt::join(starts, ",")),
          fmt::format("columns={}", fmt::join(columns, ",")),
          fmt::format("values={}", fmt::join(values, ",")), "rhs=1"};
}

/// A square of `cells` by `cells`, each cut in two.
inline Words square_mesh(int cells) {
  const int side = cells + 1;
  const auto corner = [=](int i) {
    return i / 6 / cells * side + i / 6 % cells + std::array{0, 1, side, 1, side + 1, side}[i % 6];
  };
  return {
      "nodes=" + table(2 * side * side, 2, [=](int i) { return i % 2 == 0 ? i / 2 % side : i / 2 / side; }),
      "elements=" + table(6 * cells * cells, 3, corner), "dirichlet_nodes=0,1,2"};
}

inline const std::vector<tools::RunTask>& problems() {
  static const std::vector<tools::RunTask> all = [] {
    const std::string points = random_rows(40, 3);
    const std::string positions = "positions=" + random_rows(90, 3);
    const Words grid{"Nx=12",     "Ny=12",      "dx=1e-4",      "Nt=4",
                     "rho0=1000", "pml=inside", "pml_x_size=2", "pml_y_size=2"};
    return std::vector<tools::RunTask>{
        {"ultrasound",
         grid + Words{"c0=" + table(144, 12, [](int i) { return 1500 + i % 7; }), "p_source_index=70,71",
                      "p_source_input=1,2,-1", "sensor_mask_index=69,80"},
         {"p", "p_max_all", "ux_final"},
         {}},
        {"ultrasound",
         grid + Words{"Nz=12", "pml_z_size=2", "c0=1500", "BonA=6", "alpha_coeff=0.5", "alpha_power=1.5",
                      "frequency=2e6", "element_position=4e-4,6e-4,6e-4", "element_width=2e-4",
                      "element_height=2e-4", "element_signal=1e5,2e5,-1e5", "signal_rate=5e7",
                      "focus=8e-4,6e-4,6e-4"},
         {"p_elements", "intensity", "p_final"},
         {}},
        {"fft", {"Nx=5", "Ny=8", "space=real", "values=" + random_rows(8, 5)}, {}, {}},
        {"sparse", laplacian(12) + Words{"tolerance=1e-7"}, {}, {}},
        {"sparse", laplacian(4) + Words{"method=jacobi", "tolerance=1e-2"}, {}, {}},
        {"poisson", square_mesh(3) + Words{"method=cg", "reorder=yes", "source=1", "conductivity=2"}, {}, {}},
        {"domain_map", {"domain=vicsek", "level=3", "indices=5,100,7"}, {}, {}},
        {"diffusion", {"domain=sierpinski-carpet", "level=3", "steps=5", "diffusivity=0.125"}, {}, {}},
        {"life",
         {"mask=" + table(144, 12, [](int i) { return i % 11 != 0; }), "steps=5", "rule=0,0,1;0,1,1"},
         {},
         {}},
        {"pair_counts", {"points=" + points, "bins=8", "max_distance=0.75"}, {}, {}},
        {"pdist", {"points=" + points}, {}, {}},
        {"triplets", {"points=" + points}, {}, {}},
        {"neighbors", {positions, "k=3", "removed=4,5"}, {}, {}},
        {"neighbors", {positions, "radius=0.25", "periods=1", "queries=" + points}, {}, {}},
        {"sph_density", {positions, "smoothing_length=0.125", "masses=2"}, {}, {}},
        {"lennard_jones", {positions, "sigma=0.1"}, {}, {}}};
  }();
  return all;
}

inline Words flags_of(const tools::RunTask& task) {
  Words words;
  for (const std::string& setting : task.settings) words = words + Words{"--set", setting};
  for (const std::string& output : task.outputs) words = words + Words{"--out", output};
  return words;
}

}  // namespace test
