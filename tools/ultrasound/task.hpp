// A problem from a file, and the layout of its results: k-Wave's, or a job's.
#pragma once

#include "io/arrays.hpp"
#include "ultrasound/flags.hpp"
#include "ultrasound/results.hpp"

namespace tools {

/// Making one gives the solver its settings, and lends it its arrays; see `LentArrays`.
class Task {
 public:
  virtual ~Task() = default;

  virtual LentArrays& arrays() = 0;
  virtual void read_arrays() = 0;
  /// The solver's outputs to write.
  virtual std::vector<std::string> outputs() const = 0;
  /// The files that the task reads.
  virtual std::vector<std::string> inputs() const = 0;

  /// The rest are called on the leading rank alone, once the solver is prepared.
  virtual void describe(const hdf5::File& file) const = 0;
  /// Makes the datasets for an output, whose shape at the end of the run is `shape`.
  virtual Destination add(const hdf5::File& file, const std::string& output,
                          const hdf5::Shape& shape) const = 0;
  /// What an unfinished run's file holds of an output that is not a series, as a function of its values and
  /// the steps recorded so far. Null if it holds nothing.
  virtual std::function<float(float, int64_t)> unfinished(const std::string& output) const = 0;
  virtual void conclude(const hdf5::File& file, int64_t steps_done) const = 0;
};

}  // namespace tools
