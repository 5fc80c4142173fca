#include "bench/ultrasound_case.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>
#include <regex>

namespace tools::bench {
namespace {

using namespace kwave;

constexpr double kSpacing = 1e-4;
constexpr double kFastest = 1600;
constexpr double kTimeStep = 0.3 * kSpacing / kFastest;
constexpr int64_t kPml = 10;

/// Writes base + swing * f(x) f(y) f(z), where `profile` takes the axis, the position and the length.
template <class Profile>
void write_field(const hdf5::File& file, const std::string& name, const Shape& grid, float base, float swing,
                 Profile profile) {
  std::array<std::vector<float>, 3> along;
  for (int axis = 0; axis < 3; ++axis) {
    for (int64_t i = 0; i < grid[axis]; ++i) {
      along[axis].push_back(grid[axis] == 1 ? 1
                                            : static_cast<float>(profile(axis, static_cast<double>(i),
                                                                         static_cast<double>(grid[axis]))));
    }
  }
  const hdf5::Dataset dataset = add_dataset(file, name, false, grid);
  std::vector<float> plane(grid[1] * grid[2]);
  for (int64_t z = 0; z < grid[0]; ++z) {
    for (int64_t y = 0; y < grid[1]; ++y) {
      for (int64_t x = 0; x < grid[2]; ++x)
        plane[y * grid[2] + x] = base + swing * along[0][z] * along[1][y] * along[2][x];
    }
    dataset.write(plane.data(), hdf5::Slice{0, {z, z + 1}});
  }
}

void write_medium(const hdf5::File& file, const Shape& grid, bool plain) {
  const auto map = [&](const std::string& name, float base, float swing, double waves,
                       int staggered_axis = -1) {
    if (plain) return write_float(file, name, base + swing);
    write_field(file, name, grid, base, swing, [&](int axis, double i, double length) {
      return std::sin(2 * std::numbers::pi * waves * (i + (axis == staggered_axis ? 0.5 : 0)) / length +
                      axis);
    });
  };
  map("c0", 1540, 60, 2);
  map("rho0", 1020, 50, 3);
  for (int axis = 0; axis < 3; ++axis) map(fmt::format("rho0_sg{}", "zyx"[axis]), 1020, 50, 3, axis);
  map("BonA", 7, 2, 1);
  map("alpha_coeff", 0.6F, 0.2F, 2.5);
  write_float(file, "alpha_power", 1.5);
  write_long(file, "nonlinear_flag", plain ? 0 : 1);
  write_long(file, "absorbing_flag", plain ? 0 : 1);
}

/// The 1-based indices of a box at the grid's centre, with the given (z, y, x) extents.
std::vector<int64_t> central_box(const Shape& grid, Shape box) {
  std::vector<int64_t> indices;
  for (int axis = 0; axis < 3; ++axis) box[axis] = std::min(box[axis], grid[axis]);
  const auto start = [&](int axis) { return (grid[axis] - box[axis]) / 2; };
  for (int64_t z = start(0); z < start(0) + box[0]; ++z) {
    for (int64_t y = start(1); y < start(1) + box[1]; ++y) {
      for (int64_t x = start(2); x < start(2) + box[2]; ++x)
        indices.push_back(1 + x + grid[2] * (y + grid[1] * z));
    }
  }
  return indices;
}

void write_array_source(const hdf5::File& file, const Shape& grid, int64_t steps) {
  const std::vector<int64_t> points = central_box(grid, {16, std::min<int64_t>(64, grid[1] - 2 * kPml), 1});
  std::vector<float> signals;
  for (int64_t step = 0; step < steps; ++step) {
    for (size_t point = 0; point < points.size(); ++point) {
      signals.push_back(0.01F *
                        std::sin(0.12F * static_cast<float>(step) + 0.05F * static_cast<float>(point % 64)));
    }
  }
  write_long(file, "p_source_mode", 2);
  write_long(file, "p_source_many", 1);
  write_array(file, "p_source_index", points, {1, 1, std::ssize(points)});
  write_array(file, "p_source_input", signals, {1, steps, std::ssize(points)});
}

}  // namespace

UltrasoundCase::UltrasoundCase(const std::string& text) {
  const std::regex form(R"((\d{2,5})x(\d{2,5})(?:x(\d{2,5}))?(?::(full|plain|array|plane|envelope))?)");
  std::smatch parts;
  if (text.size() > 100 || !std::regex_match(text, parts, form)) {
    keel::refuse("case `" + text + "` is unknown; expected such as 256x256x256 or 512x512:plain");
  }
  grid = {parts[3].matched ? std::stol(parts[3]) : 1, std::stol(parts[2]), std::stol(parts[1])};
  if (parts[4].matched) scenario = parts[4];
}

void UltrasoundCase::write(const std::string& path, int64_t steps) const {
  const hdf5::File file = hdf5::File::create(path, path);
  write_header(file, "input", "Benchmark: " + scenario);
  for (int axis = 0; axis < 3; ++axis) {
    const char letter = "zyx"[axis];
    write_long(file, fmt::format("N{}", letter), grid[axis]);
    write_float(file, fmt::format("d{}", letter), kSpacing);
    write_long(file, fmt::format("pml_{}_size", letter), kPml);
    write_float(file, fmt::format("pml_{}_alpha", letter), 2);
    write_long(file, fmt::format("u{}_source_flag", letter), 0);
  }
  write_long(file, "Nt", steps);
  write_float(file, "dt", kTimeStep);
  write_float(file, "c_ref", kFastest);
  for (const char* name :
       {"axisymmetric_flag", "nonuniform_grid_flag", "transducer_source_flag", "sensor_mask_type"})
    write_long(file, name, 0);
  write_medium(file, grid, scenario == "plain");

  const bool driven = scenario == "array";
  write_long(file, "p_source_flag", driven ? steps : 0);
  write_long(file, "p0_source_flag", driven ? 0 : 1);
  if (driven) {
    write_array_source(file, grid, steps);
  } else {
    write_field(file, "p0_source_input", grid, 0, 1e6,
                [](int, double i, double length) { return std::exp(-std::pow((i - length / 2) / 4, 2)); });
  }
  const std::vector<int64_t> sensors =
      central_box(grid, scenario == "plane" ? Shape{grid[0], grid[1], 1} : Shape{1, 1, grid[2]});
  write_array(file, "sensor_mask_index", sensors, {1, 1, std::ssize(sensors)});
  file.flush();
}

std::vector<std::string> UltrasoundCase::output_flags() const {
  if (scenario == "envelope") return {"p_raw", "p_max_all", "p_rms"};
  return {"p_raw"};
}

}  // namespace tools::bench
