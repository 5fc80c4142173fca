// A folder in which tests write k-Wave files and run the commands on them.
#pragma once

#include "io/system.hpp"
#include "kwave/format.hpp"
#include "support/backend.hpp"

#include <map>

namespace test {

namespace hdf5 = tools::hdf5;
using Words = std::vector<std::string>;

inline constexpr const char* kKeel = KEEL_TEST_BIN "/keel";
inline constexpr const char* kKspace = KEEL_TEST_BIN "/keel-kspace";

struct Array {
  Shape shape{1, 1, 1};
  std::vector<double> values;
  bool whole = false;

  bool operator==(const Array&) const = default;
};

Array real(double value);
Array whole(double value);
Array list(const std::vector<double>& values);

/// Every dataset of a file, by its path.
using Contents = std::map<std::string, Array>;
Contents read_contents(const std::string& path);
std::string read_text(const std::string& path);

struct Outcome {
  int status;
  std::string log;
};

class Workshop {
 public:
  /// Starts with a valid 3D problem: 12 x 10 x 8, with a speed map, an initial pressure and a pressure
  /// source.
  Workshop();

  Contents input;
  std::map<std::string, std::string> attributes{
      {"file_type", "input"}, {"major_version", "1"}, {"minor_version", "2"}};

  std::string path(const std::string& name) const { return folder_ / name; }
  void write_input() const;
  Outcome run(const Words& words) const;
  /// `keel ultrasound` on the back end under test, from in.h5 to out.h5 unless the flags say otherwise.
  Words command(const Words& flags) const;

  /// Writes the input, runs it, and reads the output.
  Contents simulate(const Words& flags = {}) const;
  /// Checks that the command fails, says all of `words`, and leaves an earlier output whole and nothing else.
  void expect_failure(const Words& words, const Words& command) const;
  /// Writes the input first.
  void expect_refusal(const Words& words, const Words& flags = {}) const;
  Words files() const;

 private:
  tools::ScratchDirectory folder_;
  tools::ScratchDirectory logs_;
};

}  // namespace test
