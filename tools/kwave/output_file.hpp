// A k-Wave output file, staged until it is complete.
#pragma once

#include "io/system.hpp"
#include "kwave/input_file.hpp"
#include "results.hpp"

namespace tools::kwave {

/// Seconds.
struct Timings {
  double loading = 0;
  double preparing = 0;
  double simulating = 0;
  double finishing = 0;
};

/// The shape (nz, ny, nx) of each cuboid, or one shape (M) for an index list. Call it on checked masks only.
std::vector<Shape> sensor_groups(const InputFile& input);

class OutputFile {
 public:
  OutputFile(const Flags& flags, const InputFile& input);

  /// The datasets that will hold one of the solver's outputs.
  Destination add(const std::string& name);
  void commit(const Timings& timings, int64_t steps_done, const Session& session);

 private:
  void copy_scalars() const;
  void write_statistics(const Timings& timings, const Session& session) const;

  const Flags& flags_;
  const InputFile& input_;
  StagedFile staged_;
  std::optional<hdf5::File> file_;
};

}  // namespace tools::kwave
