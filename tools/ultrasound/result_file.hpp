// The output of `keel ultrasound`, staged until it is whole, with what a later run needs to continue it.
#pragma once

#include "io/system.hpp"
#include "ultrasound/task.hpp"

#include <array>

namespace tools {

/// Seconds spent loading, preparing, simulating and finishing.
using Timings = std::array<double, 4>;

class ResultFile {
 public:
  ResultFile(const std::string& path, const std::vector<std::string>& inputs);

  const hdf5::File& file() const { return *file_; }
  /// Opens the file that an earlier run left. Throws unless it is of this problem, and has got to
  /// `steps_done`.
  void continue_earlier(uint64_t fingerprint, int64_t steps_done);
  /// Takes over the first `rows` rows of a series from that file.
  void copy_earlier(const Destination& destination, int64_t rows) const;
  /// No dataset of the file may still be open. With `durable`, it reaches the disk first.
  void commit(Timings timings, uint64_t fingerprint, const Session& session, bool durable);

 private:
  std::string path_;
  StagedFile staged_;
  std::optional<hdf5::File> file_;
  std::optional<hdf5::File> earlier_;
};

}  // namespace tools
