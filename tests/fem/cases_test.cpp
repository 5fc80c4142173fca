// The reference cases under KEEL_REFERENCE_DIR/fem/cases, whose answers come from direct solvers.
#include "fem/folder.hpp"

#include <algorithm>
#include <iomanip>
#include <regex>

namespace test {
namespace {

namespace fs = std::filesystem;

constexpr double kError = 1e-6;

std::vector<fs::path> folders(const std::string& name) {
  std::vector<fs::path> found(fs::directory_iterator(setting("KEEL_REFERENCE_DIR", "") + name), {});
  std::erase_if(found, [](const fs::path& path) { return path.filename() == "bad"; });
  REQUIRE(!found.empty());
  return found;
}

Words command_of(const fs::path& folder) {
  Words words =
      exists(folder / "mesh.msh") ? Words{"fem", folder / "mesh.msh"} : Words{"solve", folder / "A.mtx"};
  if (exists(folder / "b.mtx")) words.insert(words.end(), {"--rhs", folder / "b.mtx"});
  std::istringstream arguments(file_text(folder / "args.txt"));
  for (std::string word; arguments >> std::quoted(word, '\'');) words.push_back(word);
  return words;
}

double mesh_error(const std::string& vtu, std::string csv) {
  std::ranges::replace(csv, ',', ' ');
  const std::vector<double> table = numbers_in(csv.substr(csv.find('\n')));
  const std::vector<double> points = vtu_array(vtu, "Points");
  std::vector<double> wanted(points.size() / 3, NAN);
  REQUIRE(table.size() == 4 * wanted.size());
  for (size_t row = 0; row < table.size(); row += 4) {
    for (size_t i = 0; i < points.size(); i += 3) {
      if (std::hypot(points[i] - table[row], points[i + 1] - table[row + 1], points[i + 2] - table[row + 2]) <
          1e-9)
        wanted[i / 3] = table[row + 3];
    }
  }
  return relative_error(vtu_array(vtu, "u"), wanted);
}

TEST_SUITE("reference") {
  TEST_CASE_FIXTURE(Folder, "every case is solved by every method") {
    std::istringstream methods(setting("KEEL_TEST_METHODS", "amg cg jacobi"));
    for (std::string method; methods >> method;) {
      for (const fs::path& folder : folders("/fem/cases")) {
        INFO(folder.filename().string(), " ", method);
        Words words = command_of(folder);
        words.insert(words.end(), {"--solver", method});
        // These two need more than a million sweeps.
        if (method == "jacobi" &&
            (folder.filename() == "nested_cubes" || folder.filename() == "mtx_1138_bus")) {
          words.insert(words.end(), {"--max-iterations", "1000"});
          CHECK(failure(words).find("not converged") != std::string::npos);
        } else if (words[0] == "fem") {
          CHECK(mesh_error(result(words), file_text(folder / "expected.csv")) <= kError);
        } else {
          CHECK(relative_error(market_values(result(words)),
                               market_values(file_text(folder / "expected.mtx"))) <= kError);
        }
      }
    }
  }

  TEST_CASE_FIXTURE(Folder, "every bad input is refused by its cause") {
    for (const fs::path& folder : folders("/fem/cases/bad")) {
      // A copy, so that the folder's name cannot satisfy a pattern.
      Words words = command_of(folder);
      words[1] = write(fs::path(words[1]).filename(), file_text(words[1]));
      const std::string message = failure(words);
      INFO(message);
      std::istringstream patterns(file_text(folder / "must_name.txt"));
      for (std::string pattern; std::getline(patterns, pattern);)
        CHECK_MESSAGE(std::regex_search(message, std::regex(pattern, std::regex::icase)), pattern);
    }
  }
}

}  // namespace
}  // namespace test
