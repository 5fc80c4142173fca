// What the datasets of ultrasound files mean: docs/jobs.md and docs/k-wave.md have their layouts.
#include "kwave/format.hpp"
#include "view/grid_files.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tools::view {
namespace {

/// What a user most likely ran the simulation for. A name with a slash stands for cuboids only.
constexpr std::array kTelling{"p_amplitude",
                              "p_max_all",
                              "peak_negative_pressure",
                              "intensity",
                              "harmonic_amplitude",
                              "heat",
                              "mechanical_index",
                              "p_max/",
                              "p_rms/",
                              "p_min_all",
                              "p_final",
                              "p",
                              "p_points",
                              "p_elements",
                              "p_max",
                              "p_rms",
                              "p0_source_input",
                              "c0"};

/// Without the number of a cuboid.
std::string output_of(const Grid& grid) { return grid.name.substr(0, grid.name.find('/')); }

bool is_sensor_series(const std::string& output) {
  return output == "p" || (output.size() == 2 && output[0] == 'u') || output.ends_with("_non_staggered") ||
         output == "p_points" || output == "p_elements";
}

std::string unit_of(const Grid& grid) {
  std::string unit = grid.unit;
  for (const auto& [plain, raised] : {std::pair{"^2", "²"}, {"^3", "³"}}) {
    if (unit.ends_with(plain)) unit.replace(unit.size() - 2, 2, raised);
  }
  return unit;
}

/// k-Wave's files name no units.
std::string kwave_unit(const std::string& output) {
  if (output.ends_with("_index")) return "";
  if (output == "p" || output.starts_with("p_") || output.starts_with("p0_")) return "Pa";
  if (output.starts_with('u') || output == "c0") return "m/s";
  return output.starts_with("rho0") ? "kg/m³" : "";
}

class Simulation {
 public:
  Simulation(const hdf5::File& file, bool job) : file_(file), job_(job) {
    const std::vector<double> origin =
        job ? file.dataset("origin").read_all<double>() : std::vector<double>();
    const bool axisymmetric =
        job ? file.attribute("geometry") == "axisymmetric"
            : file.has("axisymmetric_flag") && kwave::read_long(file, "axisymmetric_flag") != 0;
    const bool solid = job ? file.has("dz") : kwave::read_long(file, "Nz") > 1;
    for (size_t axis = solid ? 3 : 2; axis-- > 0;) {
      const std::string name(1, "xyz"[axis]);
      space_.push_back({axisymmetric && axis == 1 ? "r" : name, job ? 0 : kwave::read_long(file, "N" + name),
                        "m", axis < origin.size() ? origin[axis] : 0, positive("d" + name)});
    }
    if (!job && !solid) space_.insert(space_.begin(), Axis{});
    if (!job && file.has("sensor_mask_corners")) corners_ = kwave::read_longs(file, "sensor_mask_corners");
    if (file.has("t_index") && kwave::read_long(file, "t_index") < kwave::read_long(file, "Nt"))
      stopped_at_ = std::max<Index>(0, kwave::read_long(file, "t_index"));
  }

  void describe(Grid& grid) const {
    const std::string output = output_of(grid);
    grid.unit = job_ ? unit_of(grid) : kwave_unit(output);
    const bool series = is_sensor_series(output);
    const bool cuboid = output != grid.name;
    std::vector<Axis> axes;
    if (cuboid || (!series && is_field(grid))) {
      axes = space_;
      if (cuboid) place_cuboid(std::atoi(grid.name.c_str() + output.size() + 1), axes);
      if (cuboid && corners_.empty()) grid.remark = "measured from the cuboid's corner";
      if (output.starts_with("harmonic_")) axes.push_back({"harmonic", 0, "", 1});
    } else if (output == "element_positions") {
      axes = {{"element"}, {"component"}};
    } else if (output.ends_with("_source_input") && !output.starts_with("transducer")) {
      axes = {{"t", 0, "s", 0, positive("dt")}, {"source"}};
    } else if (output.find("_source_") != std::string::npos || output.find("_mask") != std::string::npos) {
      axes = {{"index"}};
    } else {
      axes = {{output.find("element") != std::string::npos ? "element" : "sensor"}};
    }
    if (series) axes.insert(axes.begin(), {"t", 0, "s", 0, positive("dt")});
    if (stopped_at_) {
      grid.remark += fmt::format("{}unfinished at step {} of {}", grid.remark.empty() ? "" : ", ",
                                 *stopped_at_, kwave::read_long(file_, "Nt"));
    }
    // k-Wave pads every dataset to three axes.
    while (axes.size() < grid.axes.size() && grid.axes[grid.axes.size() - axes.size() - 1].count == 1)
      axes.insert(axes.begin(), Axis{});
    if (axes.size() != grid.axes.size()) return;
    for (size_t i = 0; i < axes.size(); ++i) {
      axes[i].count = grid.axes[i].count;
      if (!series || axes[i].name != "t") continue;
      const Index first = first_step(axes[i].count);
      axes[i].first = axes[i].step * static_cast<double>(first);
      if (stopped_at_) axes[i].count = std::clamp<Index>(*stopped_at_ - first, 0, axes[i].count);
    }
    grid.axes = axes;
  }

 private:
  double positive(const std::string& name) const {
    const double value = kwave::read_float(file_, name);
    if (!(value > 0) || std::isinf(value))
      keel::refuse(fmt::format("dataset `{}` is {}; expected a number above 0", name, value));
    return value;
  }

  bool is_field(const Grid& grid) const {
    if (job_) return grid.axes.size() > 1 && grid.name != "element_positions";
    return std::ranges::equal(grid.axes, space_, {}, &Axis::count, &Axis::count);
  }

  Index first_step(Index rows) const {
    return job_ ? kwave::read_long(file_, "record_start") : kwave::read_long(file_, "Nt") - rows;
  }

  /// Without the sensor mask, a cuboid is measured from its own corner.
  void place_cuboid(Index number, std::vector<Axis>& axes) const {
    const bool known = number >= 1 && 6 * number <= std::ssize(corners_);
    for (size_t from_last = 0; from_last < axes.size(); ++from_last) {
      Axis& axis = axes[axes.size() - 1 - from_last];
      if (known) axis.first = axis.at(corners_[6 * (number - 1) + from_last] - 1);
      // Only a field that starts on the axis can be mirrored.
      if (axis.name == "r" && (!known || axis.first > 0)) axis.name = "y";
    }
  }

  const hdf5::File& file_;
  bool job_;
  /// In C order. A job's lengths are not known.
  std::vector<Axis> space_;
  std::vector<int64_t> corners_;
  /// The steps done, if the run waits at a checkpoint.
  std::optional<Index> stopped_at_;
};

}  // namespace

bool describe_ultrasound(const hdf5::File& file, std::vector<Grid>& grids) {
  const bool job = file.attribute("file_type") == "keel_result";
  if (!job && !std::ranges::all_of(std::array{"Nx", "Ny", "Nz", "Nt", "dx", "dy", "dt"},
                                   [&](const char* name) { return file.has(name); }))
    return false;
  std::erase_if(grids, [](const Grid& grid) {
    return size_of(grid.whole()) == 1 || grid.name == "origin" || grid.name == "sensor_mask_corners";
  });
  const Simulation simulation(file, job);
  for (Grid& grid : grids) simulation.describe(grid);
  std::ranges::stable_sort(grids, {}, [](const Grid& grid) {
    const auto matches = [&](const std::string& name) {
      return name.ends_with('/') ? grid.name.starts_with(name) : output_of(grid) == name;
    };
    return std::ranges::find_if(kTelling, matches) - kTelling.begin();
  });
  return true;
}

}  // namespace tools::view
