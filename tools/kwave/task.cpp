#include "kwave/task.hpp"

#include "kwave/input_file.hpp"

#include <fmt/format.h>

namespace tools::kwave {
namespace {

class KwaveTask final : public Task {
 public:
  KwaveTask(const Flags& flags, keel::api::Solver& solver) : flags_(flags), input_(flags, solver) {}

  LentArrays& arrays() override { return input_.arrays(); }
  void read_arrays() override { input_.arrays().read(); }
  std::vector<std::string> outputs() const override { return output_names(flags_, input_.dimensions()); }
  std::vector<std::string> inputs() const override { return {flags_.input}; }
  void conclude(const hdf5::File& file, int64_t steps_done) const override {
    write_long(file, "t_index", steps_done);
  }

  void describe(const hdf5::File& file) const override {
    write_header(file, "output", input_.file().attribute("file_description").value_or(""));
    copy_scalars(file);
    if (!flags_.copy_sensor_mask) return;
    const int64_t size = std::ssize(input_.sensor_mask());
    write_long(file, "sensor_mask_type", input_.has_cuboids() ? 1 : 0);
    write_array(file, input_.has_cuboids() ? "sensor_mask_corners" : "sensor_mask_index",
                input_.sensor_mask(), input_.has_cuboids() ? Shape{1, size / 6, 6} : Shape{1, 1, size});
  }

  Destination add(const hdf5::File& file, const std::string& output, const Shape& shape) const override {
    const auto target = [&](const std::string& path, const Shape& lengths, int axis) {
      return Target{path, add_dataset(file, path, false, lengths, flags_.deflate), axis};
    };
    if (output.ends_with("_all") || output.ends_with("_final"))
      return {target(output, input_.grid(), 3 - input_.dimensions())};
    const bool series = shape.size() == 2;
    const std::vector<int64_t>& mask = input_.sensor_mask();
    if (!input_.has_cuboids())
      return {target(output, {1, series ? shape[0] : 1, std::ssize(mask)}, series ? 1 : 2)};
    Destination cuboids;
    for (size_t at = 0; at < mask.size(); at += 6) {
      const auto length = [&](size_t axis) { return mask[at + 3 + axis] - mask[at + axis] + 1; };
      const Shape lengths =
          series ? Shape{shape[0], length(2), length(1), length(0)} : Shape{length(2), length(1), length(0)};
      cuboids.push_back(
          target(fmt::format("{}/{}", output, cuboids.size() + 1), lengths, series ? 0 : kWhole));
    }
    return cuboids;
  }

  std::function<float(float, int64_t)> unfinished(const std::string& output) const override {
    if (output.ends_with("_final")) return nullptr;
    if (output.ends_with("_rms"))
      return [](float rms, int64_t steps) { return rms * rms * static_cast<float>(steps); };
    return [](float value, int64_t) { return value; };
  }

 private:
  void copy_scalars(const hdf5::File& file) const {
    const hdf5::File& in = input_.file();
    const auto copy_long = [&](const std::string& name) {
      const int64_t value = in.has(name) ? read_long(in, name) : 0;
      write_long(file, name, value);
      return value;
    };
    const auto copy_float = [&](const std::string& name) { write_float(file, name, read_float(in, name)); };
    write_long(file, "Nt", input_.steps());
    for (const char* name : {"Nx", "Ny", "Nz", "p0_source_flag", "transducer_source_flag",
                             "axisymmetric_flag", "nonuniform_grid_flag", "absorbing_flag", "nonlinear_flag"})
      copy_long(name);
    copy_float("dt");
    copy_float("c_ref");
    std::set<char> sources;
    if (copy_long("p_source_flag") > 0) sources.insert('p');
    for (int c = 0; c < input_.dimensions(); ++c) {
      const char axis = "xyz"[c];
      copy_float(fmt::format("d{}", axis));
      copy_float(fmt::format("pml_{}_alpha", axis));
      copy_long(fmt::format("pml_{}_size", axis));
      if (copy_long(fmt::format("u{}_source_flag", axis)) > 0) sources.insert('u');
    }
    for (const char kind : sources) {
      copy_long(fmt::format("{}_source_mode", kind));
      copy_long(fmt::format("{}_source_many", kind));
    }
  }

  const Flags& flags_;
  InputFile input_;
};

}  // namespace

std::unique_ptr<Task> open_input(const Flags& flags, keel::api::Solver& solver) {
  return std::make_unique<KwaveTask>(flags, solver);
}

}  // namespace tools::kwave
