#include "kwave/input_file.hpp"

#include <fmt/format.h>

#include <array>

namespace tools::kwave {
namespace {

constexpr std::array kModes{"dirichlet", "additive_no_correction", "additive"};

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

}  // namespace

InputFile::InputFile(const Flags& flags, keel::api::Solver& solver)
    : file_(hdf5::File::open(flags.input)), solver_(solver), arrays_(solver) {
  check_header();
  set_grid(flags);
  refuse_unsupported();
  set_medium(flags);
  set_sources();
  set_sensors(flags);
}

void InputFile::check_header() const {
  const auto expect = [&](const char* name, const std::vector<std::string>& allowed) {
    const std::optional<std::string> text = file_.attribute(name);
    if (text && std::count(allowed.begin(), allowed.end(), *text) > 0) return;
    keel::refuse(fmt::format("attribute `{}` is {}; expected {} in a k-Wave input file", name,
                             text.value_or("missing"), fmt::join(allowed, " or ")));
  };
  expect("file_type", {"input"});
  expect("major_version", {"1"});
  expect("minor_version", {"0", "1", "2"});
}

void InputFile::refuse_unsupported() const {
  const auto require_zero = [&](const std::string& name, const char* feature) {
    if (!file_.has(name) || read_long(file_, name) == 0) return;
    keel::refuse(fmt::format("dataset `{}` is {}; expected 0, since Keel does not simulate {}", name,
                             read_long(file_, name), feature));
  };
  require_zero("elastic_flag", "elastic waves");
  for (const char* component : {"xx", "yy", "zz", "xy", "xz", "yz"})
    require_zero(fmt::format("s{}_source_flag", component), "stress sources");
  require_zero("nonuniform_grid_flag", "non-uniform grids");
}

void InputFile::set_grid(const Flags& flags) {
  for (const char* name : {"Nz", "Ny", "Nx"}) solver_.set(name, grid_.emplace_back(read_long(file_, name)));
  steps_ = flags.steps.value_or(read_long(file_, "Nt"));
  solver_.set("Nt", steps_).set("dt", read_float(file_, "dt")).set("c_ref", read_float(file_, "c_ref"));
  solver_.set("pml", "inside")
      .set("index_base", 1)
      .set("source_units", "scaled")
      .set("executor", flags.executor);
  const bool has_flag = file_.has("axisymmetric_flag") || file_.attribute("minor_version") == "2";
  if (has_flag && read_long(file_, "axisymmetric_flag") != 0 && dimensions() == 2)
    solver_.set("geometry", "axisymmetric");
  for (int c = 0; c < dimensions(); ++c) {
    const char axis = "xyz"[c];
    for (const std::string& name :
         {fmt::format("d{}", axis), fmt::format("pml_{}_size", axis), fmt::format("pml_{}_alpha", axis)}) {
      solver_.set(name, read_float(file_, name));
    }
  }
}

void InputFile::set_medium(const Flags& flags) {
  declare_field("c0");
  declare_field("rho0");
  for (int c = 0; c < dimensions(); ++c) {
    const std::string name = fmt::format("rho0_sg{}", "xyz"[c]);
    if ((file_.dataset(name).size() == 1) != (file_.dataset("rho0").size() == 1)) {
      keel::refuse(fmt::format("dataset `{}` has {} elements; expected as many as `rho0`, which has {}", name,
                               file_.dataset(name).size(), file_.dataset("rho0").size()));
    }
    declare_field(name);
  }
  if (read_long(file_, "nonlinear_flag", 1) == 1) declare_field("BonA");
  const int64_t absorbing = read_long(file_, "absorbing_flag", 2);
  if (absorbing == 0) return;
  declare_field("alpha_coeff");
  solver_.set("alpha_power", read_float(file_, "alpha_power"));
  solver_.set("absorption", absorbing == 2 ? "stokes" : flags.no_dispersion ? "no_dispersion" : "power_law");
}

void InputFile::set_sources() {
  if (read_long(file_, "p0_source_flag", 1) == 1) declare_field("p0_source_input");
  declare_signal("p_source_input", read_long(file_, "p_source_flag"), "p");
  for (int c = 0; c < dimensions(); ++c) {
    declare_signal(fmt::format("u{}_source_input", "xyz"[c]),
                   read_long(file_, fmt::format("u{}_source_flag", "xyz"[c])), "u");
  }
  const int64_t driven = read_long(file_, "transducer_source_flag");
  if (driven == 0) return;
  solver_.set("transducer_steps", driven);
  lend_list("u_source_index");
  lend_list("delay_mask");
  const hdf5::Dataset signal = file_.dataset("transducer_source_input");
  arrays_.declare("transducer_source_input", signal, squeezed(signal.shape()));
}

void InputFile::set_sensors(const Flags& flags) {
  const bool oldest_format = file_.attribute("minor_version") == "0";
  if (!oldest_format && read_long(file_, "sensor_mask_type", 1) == 1) {
    const std::string name = "sensor_mask_corners";
    const std::vector<int64_t>& corners = lists_[name] = read_longs(file_, name);
    const Shape shape = squeezed(file_.dataset(name).shape());
    solver_.lend(name, corners, shape.size() == 1 && shape[0] % 6 == 0 ? Shape{shape[0] / 6, 6} : shape);
  } else {
    lend_list("sensor_mask_index");
  }
  if (flags.first_recorded > steps_)
    keel::refuse(fmt::format("-s is {}; expected 1 to Nt, which is {}", flags.first_recorded, steps_));
  solver_.set("record_start", flags.first_recorded - 1);
  for (const std::string& name : output_names(flags, dimensions())) solver_.request(name);
}

int64_t InputFile::lend_list(const std::string& name) {
  if (!lists_.contains(name))
    solver_.lend(name, lists_[name] = read_longs(file_, name), squeezed(file_.dataset(name).shape()));
  return std::ssize(lists_[name]);
}

void InputFile::declare_signal(const std::string& name, int64_t samples, const std::string& kind) {
  if (samples == 0) return;
  solver_.set(kind + "_source_mode", kModes.at(read_long(file_, kind + "_source_mode", 2)));
  const int64_t points = lend_list(kind + "_source_index");
  const Shape wanted{samples, read_long(file_, kind + "_source_many", 1) == 1 ? points : 1};
  const Shape found = squeezed(file_.dataset(name).shape());
  const bool flat = found.size() == 1 && found[0] % samples == 0 && found[0] / samples == wanted[1];
  if (!flat && found != squeezed(wanted)) {
    keel::refuse(
        fmt::format("dataset `{}` has shape ({}); expected (1, {}), from the source's flag and its points",
                    name, fmt::join(file_.dataset(name).shape(), ", "), fmt::join(wanted, ", ")));
  }
  arrays_.declare(name, file_.dataset(name), wanted);
}

void InputFile::declare_field(const std::string& name) {
  const hdf5::Dataset dataset = file_.dataset(name);
  const Shape& shape = dataset.shape();
  if (dataset.size() != 1 && squeezed(shape) != squeezed(grid_)) {
    keel::refuse(fmt::format("dataset `{}` has shape ({}); expected ({}), which is (Nz, Ny, Nx)", name,
                             fmt::join(shape, ", "), fmt::join(grid_, ", ")));
  }
  arrays_.declare(name, dataset, shape == grid_ ? shape : squeezed(shape));
}

}  // namespace tools::kwave
