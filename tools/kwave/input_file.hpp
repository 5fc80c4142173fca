// Gives the problem in a k-Wave input file to an ultrasound solver.
#pragma once

#include "io/arrays.hpp"
#include "kwave/format.hpp"
#include "ultrasound/flags.hpp"

#include <map>

namespace tools::kwave {

class InputFile {
 public:
  /// Sets the solver's options, requests its outputs, and lends it its arrays.
  InputFile(const Flags& flags, keel::api::Solver& solver);

  LentArrays& arrays() { return arrays_; }
  const hdf5::File& file() const { return file_; }
  int dimensions() const { return grid_[0] > 1 ? 3 : 2; }
  /// (Nz, Ny, Nx)
  const Shape& grid() const { return grid_; }
  int64_t steps() const { return steps_; }
  bool has_cuboids() const { return lists_.contains("sensor_mask_corners"); }
  /// The indices or the corners, as in the file.
  const std::vector<int64_t>& sensor_mask() const {
    return lists_.at(has_cuboids() ? "sensor_mask_corners" : "sensor_mask_index");
  }

 private:
  void check_header() const;
  void refuse_unsupported() const;
  void set_grid(const Flags& flags);
  void set_medium(const Flags& flags);
  void set_sources();
  void set_sensors(const Flags& flags);
  void declare_field(const std::string& name);
  void declare_signal(const std::string& name, int64_t samples, const std::string& kind);
  int64_t lend_list(const std::string& name);

  hdf5::File file_;
  keel::api::Solver& solver_;
  Shape grid_;
  int64_t steps_ = 0;
  std::map<std::string, std::vector<int64_t>> lists_;
  LentArrays arrays_;
};

}  // namespace tools::kwave
