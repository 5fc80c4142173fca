// A folder in which tests run `keel`.
#pragma once

#include "fem/folder.hpp"

namespace test {

inline void expect_words(const std::string& text, const Words& words) {
  for (const std::string& word : words)
    CHECK_MESSAGE(text.find(word) != std::string::npos, word, " in: ", text);
}

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Desk {
 public:
  std::string path(const std::string& name) const { return folder_ / name; }
  std::string read(const std::string& name) const { return file_text(path(name)); }
  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  /// Runs `keel` in the folder, after the shell commands `first`. Checks its status, and gives what it said.
  std::string keel(int status, const Words& words, const std::string& first = "") const {
    const std::string program = KEEL_TEST_BIN "/keel";
    const Words shell{"sh", "-c", "cd \"$0\"; " + first + " exec \"$@\"", path(""), program};
    const int found = tools::run_program(shell + words, path("log"));
    std::string log = read("log");
    CHECK_MESSAGE(found == status, log);
    for (const auto& file : std::filesystem::directory_iterator(path("")))
      CHECK(file.path().extension() != ".part");
    return log;
  }

 private:
  tools::ScratchDirectory folder_;
};

}  // namespace test
