// Everything that the commands ask of the operating system.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace tools {

/// A result that is written under a temporary name beside its place, and takes that place only when it is
/// complete. If the program fails or is told to stop before then, the temporary file goes and an earlier
/// result stays.
class StagedFile {
 public:
  /// Throws if the place cannot be written, or is one of the `inputs`.
  explicit StagedFile(const std::string& place, const std::vector<std::string>& inputs = {});
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  const std::string& path() const { return temporary_; }
  /// With `durable`, the contents reach the disk before they replace anything.
  void commit(bool durable = false);

 private:
  std::filesystem::path place_;
  std::string temporary_;
};

/// A fresh directory for temporary files, removed with its contents.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  /// The seconds so far, and starts again.
  double lap() {
    const double elapsed = seconds();
    *this = {};
    return elapsed;
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Runs work that may crash or hang in a copy of this process, which must have one thread and no GPU in use.
class Apart {
 public:
  struct Ending {
    /// -1 if it did not exit.
    int status;
    /// Such as "crashed: Segmentation fault".
    std::string manner;
  };

  /// The work is stopped once it has told nothing for `patience` seconds.
  explicit Apart(double patience);
  /// `work` returns the exit status.
  Ending run(const std::function<int()>& work);

  /// From the work: leaves a message, which replaces the last and outlives a crash.
  void tell(const std::string& message);
  std::string told() const { return message_.get(); }

 private:
  double patience_;
  std::shared_ptr<char> message_;
};

/// A whole file, read-only, and its size.
std::pair<std::shared_ptr<const char>, size_t> map_file(const std::string& path);

/// The largest size if it is unknown, as a pipe's is.
uintmax_t file_bytes(const std::string& path);

std::string host_name();
size_t peak_memory_bytes();
/// What malloc and new have handed out and not got back; 0 under a sanitizer, which replaces them.
size_t heap_bytes();
bool output_is_terminal();
std::filesystem::path this_program();
/// A file in the directory of Keel's modules.
std::filesystem::path module_path(const std::string& name);
/// Loads a module for good, with its symbols visible to later ones, as MPI needs.
const void* load_symbol(const std::filesystem::path& module, const char* symbol);

/// Runs a program, with no shell, sending its output and its errors to a file. Returns its exit status,
/// or 128 plus the signal that ended it.
int run_program(const std::vector<std::string>& words, const std::string& output);

}  // namespace tools
