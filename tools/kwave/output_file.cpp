#include "kwave/output_file.hpp"

#include <fmt/format.h>

namespace tools::kwave {

std::vector<Shape> sensor_groups(const InputFile& input) {
  const std::vector<int64_t>& mask = input.sensor_mask();
  if (!input.has_cuboids()) return {{std::ssize(mask)}};
  std::vector<Shape> groups;
  for (size_t at = 0; at < mask.size(); at += 6) {
    const auto length = [&](size_t axis) { return mask[at + 3 + axis] - mask[at + axis] + 1; };
    groups.push_back({length(2), length(1), length(0)});
  }
  return groups;
}

OutputFile::OutputFile(const Flags& flags, const InputFile& input)
    : flags_(flags),
      input_(input),
      staged_(flags.output, {flags.input}),
      file_(hdf5::File::create(staged_.path(), flags.output)) {
  write_header(*file_, "output", input.file().attribute("file_description").value_or(""));
  copy_scalars();
  if (!flags.copy_sensor_mask) return;
  const int64_t size = std::ssize(input.sensor_mask());
  write_long(*file_, "sensor_mask_type", input.has_cuboids() ? 1 : 0);
  write_array(*file_, input.has_cuboids() ? "sensor_mask_corners" : "sensor_mask_index", input.sensor_mask(),
              input.has_cuboids() ? Shape{1, size / 6, 6} : Shape{1, 1, size});
}

void OutputFile::copy_scalars() const {
  const hdf5::File& in = input_.file();
  const auto copy_long = [&](const std::string& name) {
    const int64_t value = in.has(name) ? read_long(in, name) : 0;
    write_long(*file_, name, value);
    return value;
  };
  const auto copy_float = [&](const std::string& name) { write_float(*file_, name, read_float(in, name)); };
  write_long(*file_, "Nt", input_.steps());
  for (const char* name : {"Nx", "Ny", "Nz", "p0_source_flag", "transducer_source_flag", "axisymmetric_flag",
                           "nonuniform_grid_flag", "absorbing_flag", "nonlinear_flag"}) {
    copy_long(name);
  }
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

Destination OutputFile::add(const std::string& name) {
  const auto dataset = [&](const std::string& path, const Shape& shape) {
    return add_dataset(*file_, path, false, shape, flags_.deflate);
  };
  if (name.ends_with("_all") || name.ends_with("_final"))
    return {{dataset(name, input_.grid()), 3 - input_.dimensions()}};

  const bool series = is_series(name);
  const int64_t rows = series ? input_.steps() - flags_.first_recorded + 1 : 1;
  if (!input_.has_cuboids())
    return {{dataset(name, {1, rows, std::ssize(input_.sensor_mask())}), series ? 1 : 2}};
  Destination cuboids;
  for (Shape shape : sensor_groups(input_)) {
    if (series) shape.insert(shape.begin(), rows);
    cuboids.push_back({dataset(fmt::format("{}/{}", name, cuboids.size() + 1), shape), series ? 0 : kWhole});
  }
  return cuboids;
}

void OutputFile::write_statistics(const Timings& timings, const Session& session) const {
  int threads = 0;
  for (const keel_device_info& device : session.context().devices()) threads += device.threads;
  const size_t megabytes = peak_memory_bytes() >> 20;
  file_->set_attribute("host_names",
                       fmt::format("{} ({})", host_name(), session.context().devices()[0].description));
  file_->set_attribute("number_of_cpu_cores", std::to_string(threads));
  file_->set_attribute("total_memory_in_use", fmt::format("{} MB", megabytes));
  file_->set_attribute("peak_core_memory_in_use", fmt::format("{} MB", megabytes / threads));
  const auto time = [&](const std::string& name, double seconds) {
    file_->set_attribute(name + "_execution_time", fmt::format("{:8.2f}s", seconds));
  };
  time("data_loading_phase", timings.loading);
  time("pre-processing_phase", timings.preparing);
  time("simulation_phase", timings.simulating);
  time("post-processing_phase", timings.finishing);
  time("total", timings.loading + timings.preparing + timings.simulating + timings.finishing);
}

void OutputFile::commit(const Timings& timings, int64_t steps_done, const Session& session) {
  write_long(*file_, "t_index", steps_done);
  write_statistics(timings, session);
  file_->flush();
  file_.reset();
  staged_.commit();
}

}  // namespace tools::kwave
