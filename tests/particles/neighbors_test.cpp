// `keel neighbors` and `keel bench particles`, and the solver under MPI.
#include "io/hdf5.hpp"
#include "io/system.hpp"
#include "particles/scene.hpp"
#include "session.hpp"

#include <zlib.h>

#include <cstring>
#include <fstream>
#include <sstream>

namespace test {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kKeel = KEEL_TEST_BIN "/keel";

/// Unpacked, if it is gzipped.
std::string contents(const std::string& path) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (file == nullptr) return "";
  std::string text;
  char block[1 << 16];
  for (int bytes = 0; (bytes = gzread(file.get(), block, sizeof block)) > 0;) text.append(block, bytes);
  return text;
}

struct Pair {
  int64_t i;
  double distance;
  int64_t j;

  bool operator==(const Pair&) const = default;
  bool operator<(const Pair& other) const {
    return std::tie(i, distance, j) < std::tie(other.i, other.distance, other.j);
  }
};

std::vector<Pair> read_pairs(const std::string& path) {
  std::istringstream text(contents(path));
  std::string header;
  text >> header;
  REQUIRE(header == "i,j,distance");
  std::vector<Pair> pairs;
  char comma = 0;
  for (Pair pair{}; text >> pair.i >> comma >> pair.j >> comma >> pair.distance;) pairs.push_back(pair);
  return pairs;
}

class Desk {
 public:
  std::string path(const std::string& name) const { return folder_ / name; }
  std::string log() const { return contents(path("log")); }

  /// On the back end under test.
  int run(const Words& flags) const {
    Words words{kKeel, "neighbors", "--devices", devices()};
    if (const char* ranks = std::getenv("KEEL_TEST_RANKS")) {
      words.insert(words.begin(), {setting("KEEL_TEST_MPIRUN", ""), "-np", ranks});
      words.emplace_back("--mpi");
    }
    words.insert(words.end(), flags.begin(), flags.end());
    return tools::run_program(words, path("log"));
  }

  void succeed(const Words& flags) const {
    const int status = run(flags);
    REQUIRE_MESSAGE(status == 0, log());
  }

  std::string write_points(const std::string& name, const std::vector<double>& points) const {
    std::ofstream file(path(name));
    file.precision(17);
    file << "x,y,z\n";
    for (size_t i = 0; i < points.size(); ++i) file << points[i] << (i % 3 == 2 ? '\n' : ',');
    return path(name);
  }

 private:
  tools::ScratchDirectory folder_;
};

std::vector<Pair> all_pairs(const Scene& scene, int64_t k, double radius) {
  std::vector<Pair> pairs;
  for (int64_t i = 0; i < scene.query_count(); ++i) {
    for (const auto& [distance, j] : scene.neighbors(i, k, radius)) pairs.push_back({i, distance, j});
  }
  return pairs;
}

/// The bytes of an array in an NPZ archive, once its checksum has been verified.
std::string member(const std::string& archive, const std::string& name, const std::string& type) {
  const size_t at = archive.find(name + ".npy");
  REQUIRE(at != std::string::npos);
  uint32_t checksum = 0;
  uint64_t bytes = 0;
  std::memcpy(&checksum, &archive[at - 16], sizeof checksum);
  std::memcpy(&bytes, &archive[at + name.size() + 8], sizeof bytes);
  const std::string file = archive.substr(at + name.size() + 24, bytes);
  CHECK(crc32_z(0, reinterpret_cast<const Bytef*>(file.data()), file.size()) == checksum);
  CHECK(file.find(type) < 128);
  return file.substr(128);
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace

TEST_CASE_FIXTURE(Desk, "text, HDF5 and NPZ output all hold the exact lists") {
  Scene scene(1, Cloud::duplicates, 300);
  const std::string points = write_points("points.csv", scene.positions);
  succeed({points, "--knn", "5", "-o", path("out.csv")});
  CHECK(read_pairs(path("out.csv")) == all_pairs(scene, 5, 0));

  scene.periods = {1, 0, 0.5};
  const std::vector<Pair> expected = all_pairs(scene, 0, 0.1);
  for (const char* name : {"out.csv", "out.h5", "out.npz"})
    succeed({"--periodic", "1,inf,0.5", points, "--radius", "0.1", "-o", path(name)});
  CHECK(read_pairs(path("out.csv")) == expected);
  const auto file = tools::hdf5::File::open(path("out.h5"));
  const auto offsets = file.dataset("offsets").read_all<int64_t>();
  const auto ids = file.dataset("ids").read_all<int32_t>();
  const auto distances = file.dataset("distances").read_all<double>();
  std::vector<Pair> found;
  for (int64_t i = 0; i < scene.size(); ++i) {
    for (int64_t at = offsets.at(i); at < offsets.at(i + 1); ++at)
      found.push_back({i, distances.at(at), ids.at(at)});
  }
  CHECK(found == expected);
  const std::string archive = contents(path("out.npz"));
  CHECK(member(archive, "offsets", "'<i8', 'fortran_order': False, 'shape': (301,)") == bytes_of(offsets));
  CHECK(member(archive, "ids", "'<i4'") == bytes_of(ids));
  CHECK(member(archive, "distances", "'<f8'") == bytes_of(distances));

  scene.periods = {};
  scene.separate = true;
  scene.queries = scene.draw(Cloud::uniform, 20);
  succeed({points, "--queries", write_points("queries.csv", scene.queries), "--radius", "0.3", "--count",
           "-o", path("counts.csv")});
  std::string counts = "i,count\n";
  for (int i = 0; i < 20; ++i)
    counts += std::to_string(i) + "," + std::to_string(scene.neighbors(i, 0, 0.3).size()) + "\n";
  CHECK(contents(path("counts.csv")) == counts);
}

TEST_CASE_FIXTURE(Desk, "a failure says why, and leaves an earlier output whole") {
  const std::string points = write_points("points.csv", {0, 0, 0, 1, 1, 1, 2, 2, 2});
  std::ofstream(path("out.csv")) << "earlier";
  const auto fails = [&](const std::string& message, Words flags) {
    flags.insert(flags.end(), {"-o", path("out.csv")});
    CHECK(run(flags) != 0);
    CHECK_MESSAGE(log().find(message) != std::string::npos, log());
    CHECK(contents(path("out.csv")) == "earlier");
  };
  fails("`k` is 3; expected less than the number of particles", {points, "--knn", "3"});
  if (std::getenv("KEEL_TEST_RANKS") != nullptr) return;  // mpirun takes seconds to end a failed job.
  fails("line 3", {write_points("nan.csv", {0, 0, 0, 1, NAN, 1}), "--knn", "1"});
  fails("`radius` is 0; expected", {points, "--radius", "0"});
  fails("either --knn K or --radius R", {points});
  fails("--periodic holds -1", {points, "--knn", "1", "--periodic", "1,-1,1"});
  fails("too large for memory",
        {write_points("many.csv", std::vector<double>(3'000'000, 1)), "--radius", "1"});
}

TEST_CASE_FIXTURE(Desk, "the benchmark times searches and updates") {
  const int status = tools::run_program(
      {kKeel, "bench", "particles", "2k:plummer:k3", "2k:count:periodic:walk", "--devices", devices()},
      path("log"));
  CHECK_MESSAGE((status == 0 && log().find("of a build") != std::string::npos), log());
}

TEST_CASE_FIXTURE(Desk, "the reference cases" * doctest::test_suite("reference") * doctest::skip()) {
  int cases = 0;
  for (const auto& folder : std::filesystem::directory_iterator(
           std::string(setting("KEEL_REFERENCE_DIR", "")) + "/domains/cases")) {
    if (!folder.is_directory()) continue;
    INFO(folder.path().string());
    ++cases;
    Words flags{"-o", path("out.csv")};
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      if (file.path().stem() == "points") flags.push_back(file.path());
    }
    std::ifstream arguments(folder.path() / "args.txt");
    for (std::string word; arguments >> word;) flags.push_back(word);
    succeed(flags);
    std::vector<Pair> found = read_pairs(path("out.csv"));
    std::vector<Pair> expected = read_pairs(folder.path() / "expected.csv.gz");
    CHECK(std::is_sorted(found.begin(), found.end()));
    for (std::vector<Pair>* pairs : {&found, &expected})
      std::sort(pairs->begin(), pairs->end(),
                [](const Pair& a, const Pair& b) { return a.i != b.i ? a.i < b.i : a.j < b.j; });
    // The cases' own tolerance.
    CHECK(std::equal(
        found.begin(), found.end(), expected.begin(), expected.end(), [](const Pair& a, const Pair& b) {
          return a.i == b.i && a.j == b.j && std::abs(a.distance - b.distance) <= 1e-6 * b.distance;
        }));
  }
  CHECK(cases > 0);
}

TEST_CASE("ranks stay exact as particles change, and refuse together" * doctest::test_suite("ranks") *
          doctest::skip()) {
  tools::Placement placement{devices()};
  placement.mpi = true;
  tools::Session::run(placement, [](const tools::Session& session) {
    for (const bool nearest : {true, false}) {
      Scene scene(2, Cloud::uniform, 4000);
      scene.periods = {1, 1, 1};
      Solver solver = scene.solver(session.context());
      (nearest ? solver.set("k", 7) : solver.set("radius", 0.1)).prepare();
      for (int step = 0; step < 8; ++step) {
        scene.change(solver, Cloud::clustered);
        scene.check(solver, 200'000, session.leads());
      }
      std::vector<double> bad = scene.positions;
      bad.back() = NAN;
      const int64_t rows = scene.size();
      expect_refusal({"NaN", "row " + std::to_string(rows - 1)}, [&] {
        solver.lend("positions", bad, {rows, 3});
      });
      const Shape uneven{rows - (session.leads() ? 1 : 0), 3};
      expect_refusal({"whole array on every rank"},
                     [&] { solver.lend("positions", keel::api::tensor_of(scene.positions.data(), uneven)); });
      scene.check(solver.reset().advance(1), 200'000, session.leads());
    }
  });
}

}  // namespace test
