// Arrays from files, lent to a solver.
#pragma once

#include "io/hdf5.hpp"

namespace tools {

/// Large HDF5 arrays are at first lent without their data, so that an absurd problem is refused at no cost.
/// Of a field, only the planes that this process needs are ever read.
class LentArrays {
 public:
  explicit LentArrays(keel::api::Solver& solver) : solver_(solver) {}

  template <class T>
  const std::vector<T>& lend(const std::string& name, std::vector<T> values, const hdf5::Shape& shape) {
    const auto kept = std::make_shared<std::vector<T>>(std::move(values));
    small_.push_back(kept);
    solver_.lend(name, keel::api::tensor_of(kept->data(), shape));
    return *kept;
  }

  /// As float32 or, if `whole`, as integers. A dataset with the shape of the grid counts as a field.
  void declare(const std::string& name, const hdf5::Dataset& dataset, hdf5::Shape shape, bool whole = false);
  void lend_npy(const std::string& name, const std::string& path);

  /// Reads what has been declared.
  void read();
  /// Once the solver is prepared.
  void release() { large_.clear(), declared_.clear(); }

 private:
  struct Declared {
    std::string name;
    hdf5::Dataset dataset;
    hdf5::Shape shape;
    std::optional<hdf5::Slice> slice;
    bool whole;
  };

  bool is_field(const std::string& name) const;
  /// This process's planes, if `shape` is the grid's.
  std::optional<hdf5::Slice> local_part(const hdf5::Shape& shape) const;

  keel::api::Solver& solver_;
  std::vector<Declared> declared_;
  std::vector<std::shared_ptr<const void>> small_;
  std::vector<std::shared_ptr<const void>> large_;
};

}  // namespace tools
