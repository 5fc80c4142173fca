// NumPy's .npz: an uncompressed ZIP64 archive of .npy files, each of any size.
#pragma once

#include "io/npy.hpp"

#include <keel/keel.hpp>

#include <fstream>

namespace tools {

inline constexpr std::string_view kZipMagic = "PK\3\4";

/// The arrays of numbers, mapped into memory, by their names without ".npy".
std::vector<std::pair<std::string, NpyArray>> read_npz(const std::string& path);

class NpzWriter {
 public:
  explicit NpzWriter(const std::string& path) : file_(path, std::ios::binary) {}

  /// Starts an array, whose bytes follow in C order.
  void add(const std::string& name, keel_dtype dtype, const keel::api::Shape& shape);
  void write(const void* data, size_t bytes);
  /// Completes the archive, unless a write has failed.
  std::ofstream& finish();
  std::ofstream& file() { return file_; }

 private:
  struct Member {
    std::string name;
    uint64_t start;
    uint64_t bytes = 0;
    uint32_t checksum = 0;
  };

  static std::string header(const Member& member, bool central);

  std::ofstream file_;
  std::vector<Member> members_;
};

}  // namespace tools
