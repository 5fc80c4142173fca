// Moves a solver's outputs into HDF5 datasets, a block at a time, so that none need fit in memory.
#pragma once

#include "io/hdf5.hpp"
#include "session.hpp"

#include <future>

namespace tools {

/// A dataset that takes some of an output's columns, with the output's rows along `axis`.
struct Target {
  std::string path;
  hdf5::Dataset dataset;
  int axis;
};

/// The axis of a target that takes a run of a flat output all at once.
inline constexpr int kWhole = -1;

/// The targets share out each row, in order. Only the leading rank has any.
using Destination = std::vector<Target>;

/// About how many values are moved at once: few enough that the buffers stay in the cache, and that a run
/// does not end by waiting long for the last of them.
inline constexpr int64_t kBlockValues = int64_t{1} << 20;
inline int64_t block_rows(int64_t row_size) {
  return std::max<int64_t>(1, kBlockValues / std::max<int64_t>(1, row_size));
}

/// Whether an output gains a row with each step.
bool is_series(const keel::api::Solver& solver, const std::string& output);

/// Collective. Each value goes through `convert`.
void write_output(const Session& session, const keel::api::Solver& solver, const std::string& name,
                  const Destination& destination, const std::function<float(float)>& convert);

/// Writes time series while the run goes on: a block is compressed and written as the next is computed.
class SeriesWriter {
 public:
  SeriesWriter(const Session& session, const keel::api::Solver& solver, int64_t first_row)
      : session_(session), solver_(solver), next_row_(first_row) {}

  void add(const std::string& name, Destination destination) {
    series_.push_back({name, std::move(destination), {}, {}});
  }
  /// Collective. Takes the rows recorded since the last call.
  void drain();
  /// Collective. Waits for the writing, and lets go of the datasets.
  void finish();

 private:
  struct Series {
    std::string name;
    Destination destination;
    std::vector<float> filling;
    std::vector<float> writing;
  };

  void wait();

  const Session& session_;
  const keel::api::Solver& solver_;
  int64_t next_row_;
  std::vector<Series> series_;
  // Last, so that it ends before the buffers do.
  std::future<void> writing_;
};

}  // namespace tools
