// A folder in which tests run `keel fem` and `keel solve`, and readers for what those write.
#pragma once

#include "io/system.hpp"
#include "support/backend.hpp"

#include <fstream>
#include <iterator>
#include <sstream>

namespace test {

using Words = std::vector<std::string>;

inline std::string file_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline std::vector<double> numbers_in(const std::string& text) {
  std::istringstream in(text);
  return {std::istream_iterator<double>(in), {}};
}

/// An array of a VTU file that is text.
inline std::vector<double> vtu_array(const std::string& vtu, const std::string& name) {
  const size_t begin = vtu.find('>', vtu.find("Name=\"" + name + "\"")) + 1;
  return numbers_in(vtu.substr(begin, vtu.find('<', begin) - begin));
}

/// The values of a Matrix Market array.
inline std::vector<double> market_values(std::string text) {
  while (text.starts_with('%')) text.erase(0, text.find('\n') + 1);
  return numbers_in(text.substr(text.find('\n')));
}

class Folder {
 public:
  std::string write(const std::string& name, const std::string& text) const {
    std::ofstream(folder_ / name, std::ios::binary) << text;
    return folder_ / name;
  }

  /// Runs `keel` on the back end under test, and gives its output file.
  std::string result(const Words& words) const {
    REQUIRE_MESSAGE(run(words) == 0, log());
    return file_text(folder_ / "out");
  }

  /// Checks that the command fails and leaves an earlier output whole, and gives its message.
  std::string failure(const Words& words) const {
    write("out", "an earlier result");
    CHECK_MESSAGE(run(words) == 1, log());
    CHECK(file_text(folder_ / "out") == "an earlier result");
    for (const auto& file : std::filesystem::directory_iterator(folder_ / ""))
      CHECK(file.path().extension() != ".part");
    return log();
  }

  std::string log() const { return file_text(folder_ / "log"); }

  int run_plain(Words words) const {
    words.insert(words.begin(), KEEL_TEST_BIN "/keel");
    words.insert(words.end(), {"--devices", devices()});
    if (const char* ranks = std::getenv("KEEL_TEST_RANKS")) {
      words.insert(words.begin(), {setting("KEEL_TEST_MPIRUN", "mpirun"), "-np", ranks});
      words.emplace_back("--mpi");
    }
    return tools::run_program(words, folder_ / "log");
  }

 private:
  int run(Words words) const {
    words.insert(words.end(), {"-o", folder_ / "out"});
    return run_plain(words);
  }

  tools::ScratchDirectory folder_;
};

}  // namespace test
