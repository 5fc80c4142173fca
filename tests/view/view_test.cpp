// `keel view` and the efficiency report. Pictures are read back through their own frames and colour bars, and
// compared with fields that are known in closed form.
#include "kwave/format.hpp"
#include "particles/npz.hpp"
#include "plot/chart.hpp"
#include "plot/mesh_cut.hpp"
#include "profile/forms.hpp"
#include "view/drawings.hpp"
#include "view/studio.hpp"

#include <cstring>
#include <numeric>
#include <random>

namespace test {
namespace {

namespace hdf5 = tools::hdf5;
namespace kwave = tools::kwave;
namespace view = tools::view;

/// `value(x, y, z)` in C order.
template <class Value>
std::vector<float> sampled(int nx, int ny, int nz, const Value& value) {
  std::vector<float> values(static_cast<size_t>(nx) * ny * nz);
  for (int i = 0; i < std::ssize(values); ++i)
    values[i] = static_cast<float>(value(i % nx, i / nx % ny, i / nx / ny));
  return values;
}

/// 20 x 10 x 8, with 100 at (15, 2, 5), and -60 at (3, 7, 1).
std::vector<float> two_spikes() {
  return sampled(20, 10, 8, [](int x, int y, int z) {
    return x == 15 && y == 2 && z == 5 ? 100 : x == 3 && y == 7 && z == 1 ? -60 : 0;
  });
}

/// The centre of one of `count` cells.
double cell(int index, int count) { return (index + 0.5) / count; }

/// A k-Wave output with spacings of 1, 2 and 3 mm, and 50 steps of 1 microsecond.
hdf5::File kwave_output(const std::string& path, int nx, int ny, int nz) {
  hdf5::File file = hdf5::File::create(path, path);
  for (const auto& [name, value] : {std::pair{"Nx", nx}, {"Ny", ny}, {"Nz", nz}, {"Nt", 50}})
    kwave::write_long(file, name, value);
  for (const auto& [name, value] : {std::pair{"dx", 1e-3}, {"dy", 2e-3}, {"dz", 3e-3}, {"dt", 1e-6}})
    kwave::write_float(file, name, value);
  return file;
}

Words texts_of(const plot::Ruling& ruling) {
  Words texts{ruling.label};
  for (const plot::Tick& tick : ruling.ticks) texts.push_back(tick.text);
  return texts;
}

TEST_CASE("ticks are round, and say what they mark") {
  CHECK(texts_of(plot::ruling_of({"x", "m", -0.017, 0.017}, 5)) == Words{"x (mm)", "−10", "0", "10"});
  CHECK(texts_of(plot::ruling_of({"p", "Pa", 0, 1.3e6}, 3)) == Words{"p (MPa)", "0.0", "0.5", "1.0"});
  CHECK(texts_of(plot::ruling_of({"u", "", 0, 4e-9}, 2)) == Words{"u (×10⁻⁹)", "0", "2", "4"});
  CHECK(texts_of(plot::ruling_of({"i", "", -0.5, 2.5, false, true}, 10)) == Words{"i", "0", "1", "2"});
  CHECK(texts_of(plot::ruling_of({"n", "", 0.5, 2e4, true}, 6)) == Words{"n", "1", "10", "100", "1k", "10k"});

  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (int trial = 0; trial < 2000; ++trial) {
    const double low = uniform(random) * std::pow(10, 300 * uniform(random));
    const double width = std::abs(low) * std::pow(10, 9 * uniform(random) - 7);
    const plot::Scale scale = plot::Scale{"v", "", low, low + width}.opened();
    const plot::Ruling ruling = plot::ruling_of(scale, 8);
    Words texts = texts_of(ruling);
    REQUIRE(std::unique(texts.begin(), texts.end()) == texts.end());
    REQUIRE((ruling.ticks.size() >= 3 && ruling.ticks.size() <= 9));
    for (const plot::Tick& tick : ruling.ticks) REQUIRE(std::abs(scale.fraction(tick.value) - 0.5) < 0.51);
  }
}

TEST_CASE("the areas of a tetrahedron's cuts add up to its volume") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    // On a small lattice, many corners are level with each other and with a cut.
    const auto place = [&] { return static_cast<double>(random() % 4); };
    std::array<plot::Corner, 4> c{};
    for (plot::Corner& corner : c) corner = {place(), place(), place(), 0};
    const auto area_at = [&](double depth) {
      const plot::Polygon polygon = plot::cut(c, depth);
      double twice = 0;
      for (size_t i = 0; i < polygon.count; ++i) {
        const plot::Corner& next = polygon.corners[(i + 1) % polygon.count];
        twice += polygon.corners[i].x * next.y - next.x * polygon.corners[i].y;
      }
      return std::abs(twice) / 2;
    };
    // The area is quadratic between the corners' depths, so Simpson's rule is exact.
    const auto [low, high] = std::ranges::minmax(c, {}, &plot::Corner::depth);
    double volume = 0;
    for (int z = static_cast<int>(low.depth); z < high.depth; ++z)
      volume += (area_at(z) + 4 * area_at(z + 0.5) + area_at(z + 1)) / 6;
    const auto term = [&](int i, int j, int k) {
      return (c[i].depth - c[0].depth) *
             ((c[j].x - c[0].x) * (c[k].y - c[0].y) - (c[k].x - c[0].x) * (c[j].y - c[0].y));
    };
    CHECK(volume == doctest::Approx(std::abs(term(1, 2, 3) + term(2, 3, 1) + term(3, 1, 2)) / 6));
  }
}

TEST_CASE_FIXTURE(Studio, "an array has x to the right and y up, and its colours are its bar's") {
  const std::string ramp =
      write_npy("a.npy", sampled(21, 11, 1, [](int x, int y, int) { return x + 8 * y; }), {11, 21});
  const Shot shot = draw({ramp}, {"from 0 to 100"});
  CHECK(shot.area.width == 400);
  CHECK(shot.area.height == 210);
  for (const auto& [x, y] : {std::pair{0, 0}, {20, 0}, {0, 10}, {7, 4}, {20, 10}})
    CHECK(shot.level(cell(x, 21), cell(y, 11)) == about((x + 8 * y) / 100.0));
  const std::vector<double> ticks = shot.bar_ticks();
  REQUIRE(ticks.size() == 6);
  for (int i = 0; i < 6; ++i) CHECK(ticks[i] == about(i / 5.0));

  CHECK(draw({ramp, "--range", "10:30"}).level(cell(15, 21), 0.01) == about(0.25));
  // 10 is 20 dB below 100.
  CHECK(draw({ramp, "--db"}).level(cell(10, 21), 0.01) == about(0.5));
  CHECK(draw({ramp, "--db", "--range", "-80:0"}).level(cell(10, 21), 0.01) == about(0.75));
  const Shot part = draw({ramp, "--spacing", "2,1", "--unit", "mm", "--crop", "x=0:18"}, {"from 0 to 89"});
  CHECK(part.area.height == 400 * 11 / 20);
}

TEST_CASE_FIXTURE(Studio, "a volume is cut through its peak, or sliced and projected along any axis") {
  {
    const hdf5::File file = kwave_output(path("k.h5"), 20, 10, 8);
    kwave::write_array(file, "p_final", two_spikes(), {8, 10, 20});
    kwave::write_array(file, "ux_final", std::vector<float>(1600), {8, 10, 20});
  }
  const std::string k = path("k.h5");
  const Shot first = draw({k}, {"p_final", "y = 4 mm", "to 100 Pa"});
  CHECK(first.area.width == 400 * 20 / 24);
  CHECK(first.level(cell(15, 20), cell(5, 8)) == about(1));
  CHECK(first.level(cell(15, 20), cell(4, 8)) == about(0));
  CHECK(draw({k, "--slice", "z"}, {"z = 15 mm"}).level(cell(15, 20), cell(2, 10)) == about(1));
  CHECK(draw({k, "--slice", "x=3mm"}, {"from -60 Pa"}).level(cell(7, 10), cell(1, 8)) == about(0));
  CHECK(draw({k, "--index", "z=1"}, {"z = 3 mm"}).level(cell(3, 20), cell(7, 10)) == about(0));

  const Shot signs = draw({k, "--project", "z"}, {"peak along z"});
  CHECK(signs.colour(0.5, 0.5) == plot::kDiverging[4]);
  CHECK(signs.level(cell(3, 20), cell(7, 10)) == about(0.2));
  draw({k, "--project", "z", "--statistic", "mean"}, {"from -7.5 Pa to 12.5 Pa"});
  draw({k, "--project", "x", "--statistic", "max"}, {"from 0 Pa to 100 Pa"});
  draw({k, "--project", "x", "--statistic", "min"}, {"from -60 Pa to 0 Pa"});
  draw({k, "--project", "y", "--statistic", "rms"}, {"to 31.62 Pa"});

  expect_refusal({k, "--field", "q"}, {"`q`", "p_final and ux_final"});
  expect_refusal({k, "--slice", "z=12"}, {"z=12", "0 m to 21 mm"});
  expect_refusal({k, "--slice", "z=3us"}, {"`3us`", "in m"});
  expect_refusal({k, "--slice", "t"}, {"z, y or x"});
  expect_refusal({k, "--index", "z=8"}, {"0 to 7"});
  expect_refusal({k, "--slice", "z", "--project", "z"}, {"second"});
  expect_refusal({k, "--range", "5:1"}, {"lower end first"});
  expect_refusal({k, "--statistic", "median"}, {"mean or rms"});
  expect_refusal({k, "--index", "x=0,y=0,z=0"}, {"single value"});
  expect_refusal({k, "--spacing", "2"}, {"its own spacing"});
}

TEST_CASE_FIXTURE(Studio, "k-Wave's cuboids, series and axisymmetric fields lie where they belong") {
  {
    const hdf5::File file = kwave_output(path("k.h5"), 20, 10, 1);
    kwave::write_long(file, "axisymmetric_flag", 1);
    kwave::write_array(file, "sensor_mask_corners", std::vector<int64_t>{5, 3, 1, 10, 6, 1}, {1, 1, 6});
    kwave::write_array(file, "p_max_all", sampled(20, 10, 1, [](int, int r, int) { return 9 - r; }),
                       {1, 10, 20});
    kwave::write_array(file, "p/1",
                       sampled(6, 4, 30, [](int x, int y, int t) { return x == 4 && y == 1 && t == 7; }),
                       {30, 1, 4, 6});
    kwave::write_array(file, "ux", sampled(12, 30, 1, [](int s, int t, int) { return s == 9 && t == 3; }),
                       {1, 30, 12});
    kwave::write_array(file, "uy", sampled(2, 30, 1, [](int s, int t, int) { return s * t; }), {1, 30, 2});
  }
  const std::string k = path("k.h5");
  const Shot mirrored = draw({k}, {"p_max_all"});
  CHECK(mirrored.area.width == 211);
  CHECK(mirrored.level(0.5, 0.5) == about(1));
  for (const int row : {9 - 3, 9 + 3}) CHECK(mirrored.level(0.5, cell(row, 19)) == about(6 / 9.0));

  // The last 30 of 50 steps were recorded.
  CHECK(draw({k, "--field", "p"}, {"p/1", "t = 27 µs"}).level(cell(4, 6), cell(1, 4)) == about(1));
  CHECK(draw({k, "--field", "p/1", "--slice", "x=8mm"}).level(cell(7, 30), cell(1, 4)) == about(1));
  CHECK(draw({k, "--field", "ux"}, {"1 m/s"}).level(cell(3, 30), cell(9, 12)) == about(1));
  const Shot traces = draw({k, "--field", "uy"});
  CHECK(traces.extent_of(plot::kDistinct[1]).second.y > 0.9);
  CHECK(traces.colour(0.99, 0.5) == plot::kPaper);
}

TEST_CASE_FIXTURE(Studio, "a job's result is drawn and exported with its origin") {
  const std::string job = write("job.json", R"({
    "Nx": 24, "Ny": 16, "Nz": 12, "dx": 0.001, "origin": [0.1, -0.008, 0], "Nt": 60, "c0": 1500, "rho0": 1000,
    "pml_x_size": 2, "pml_y_size": 2, "pml_z_size": 2,
    "frequency": 300e3, "steady_cycles": 1, "element_pressure": 1e5,
    "elements": [{"shape": "point", "position": [0.106, 0.002, 0.005]}],
    "outputs": ["p_amplitude", "intensity", "harmonic_amplitude", "p_elements"]})");
  const std::string result = path("result.h5");
  REQUIRE_MESSAGE(keel({"ultrasound", job, "-o", result, "--devices", "cpu"}) == 0, log());
  CHECK(draw({result}, {"p_amplitude", "z = 5 mm"}).level(cell(6, 24), cell(10, 16)) == about(1));
  draw({result, "--field", "harmonic_amplitude", "--slice", "x"}, {"x = 106 mm", "harmonic = 1"});
  draw({result, "--field", "intensity"}, {"W/m²"});
  draw({result, "--field", "p_elements"}, {"element = 0"});
  REQUIRE(keel({"view", result, "--list"}) == 0);
  check_said({"p_amplitude (Pa): z 12 × y 16 × x 24", "p_elements (Pa): t 60 × element 1"});

  REQUIRE(keel({"view", result, "-o", path("out.vti")}) == 0);
  const std::string vti = file_text(path("out.vti"));
  for (const char* part :
       {R"(WholeExtent="0 23 0 15 0 11")", R"(Origin="0.1 -0.008 0")", R"(Spacing="0.001 0.001 0.001")",
        R"(Name="intensity" format="appended" offset="18440")"})
    CHECK_MESSAGE(vti.find(part) != std::string::npos, part);
  const std::vector<float> expected = hdf5::File::open(result).dataset("intensity").read_all<float>();
  const size_t start = vti.find("\n_") + 2 + 18440 + sizeof(uint64_t);
  CHECK(vti.substr(start, 18432) == std::string(reinterpret_cast<const char*>(expected.data()), 18432));
  CHECK(keel({"view", result, "--field", "p_elements", "-o", path("out.vti")}) == 1);
  check_said({"not a field on a 2D or 3D grid"});
}

TEST_CASE_FIXTURE(Studio, "an axisymmetric job's field is mirrored") {
  const std::string job = write("job.json", R"({
    "Nx": 24, "Ny": 8, "dx": 0.001, "geometry": "axisymmetric", "Nt": 20, "c0": 1500, "rho0": 1000,
    "frequency": 300e3, "element_pressure": 1e5, "elements": [{"shape": "point", "position": [0.006, 0]}],
    "outputs": ["p_max_all"]})");
  REQUIRE_MESSAGE(keel({"ultrasound", job, "-o", path("result.h5"), "--devices", "cpu"}) == 0, log());
  const Shot shot = draw({path("result.h5")});
  CHECK(shot.area.height == 400 * 15 / 24);
  CHECK(shot.level(cell(6, 24), 0.5) == about(1));
}

TEST_CASE_FIXTURE(Studio, "a result that stopped at a checkpoint shows only the steps done") {
  const std::string job = write("job.json", R"({
    "Nx": 24, "Ny": 16, "dx": 0.001, "Nt": 60, "record_start": 15, "c0": 1500, "rho0": 1000, "frequency": 300e3,
    "element_pressure": 1e5, "elements": [{"shape": "point", "position": [0.006, 0.008]}],
    "outputs": ["p_elements"]})");
  const std::string result = path("result.h5");
  const Words part{"ultrasound",
                   job,
                   "-o",
                   result,
                   "--devices",
                   "cpu",
                   "--checkpoint_file",
                   path("state"),
                   "--checkpoint_timesteps",
                   "12"};
  REQUIRE_MESSAGE(keel(part) == 0, log());
  expect_refusal({result}, {"no values", "unfinished at step 12 of 60"});
  REQUIRE_MESSAGE(keel(part) == 0, log());
  draw({result}, {"unfinished at step 24 of 60"});
  REQUIRE(keel({"view", result, "--list"}) == 0);
  check_said({"t 9 × element 1"});

  {
    // Steps 20 to 49 are recorded, and the first five of them hold 1.
    const hdf5::File file = kwave_output(path("k.h5"), 20, 10, 1);
    kwave::write_long(file, "t_index", 25);
    kwave::write_array(file, "p", sampled(12, 30, 1, [](int, int t, int) { return t < 5; }), {1, 30, 12});
  }
  draw({path("k.h5")}, {"unfinished at step 25 of 50", "everywhere 1 Pa"});
}

TEST_CASE_FIXTURE(Studio, "an archive's members that are not numbers are passed over") {
  {
    tools::NpzWriter archive(path("a.npz"));
    for (const char* name : {"note", "field"}) {
      archive.add(name, keel::dtype_of<float>(), {8, 10, 20});
      archive.write(two_spikes().data(), 1600 * sizeof(float));
    }
    archive.finish();
  }
  std::string bytes = file_text(path("a.npz"));
  const size_t type = bytes.find("'<f4'");
  for (const char* other : {"'<U1'", "'|S4'", "'|O' ", "[('a'"})
    draw({write("b.npz", bytes.replace(type, 5, other))}, {"field, ", "to 100"});
}

TEST_CASE_FIXTURE(Studio, "a coordinate is listed once, and other tables are refused by their kind") {
  for (const std::string header : {"X,Y,Z,flux_x", "flux_x,x (mm),y (mm),z (mm)"}) {
    REQUIRE(keel({"view", write("p.csv", header + "\n0,1,2,3\n"), "--list"}) == 0);
    CHECK(log() == "x\ny\nz\nflux_x\n");
  }
  expect_refusal({write("x.mtx", "%%MatrixMarket matrix array real general\n2 1\n1\n2\n")},
                 {"Matrix Market"});
  expect_refusal({write("h.csv", "low,high,count\n0,1,7\n")}, {"histogram of keel pairs"});
}

TEST_CASE_FIXTURE(Studio, "a name stays text in an export") {
  hdf5::File::create(path("a.h5"), "").add("a\"<b>&", H5T_IEEE_F64LE, {8, 10, 20}).write(two_spikes().data());
  REQUIRE(keel({"view", path("a.h5"), "-o", path("out.vti")}) == 0);
  CHECK(file_text(path("out.vti")).find(R"(type="Float64" Name="a&quot;&lt;b>&amp;")") != std::string::npos);
}

TEST_CASE("the slice of a huge volume is found in a small part of it") {
  int64_t values_read = 0;
  view::Grid grid{"hill", "", {{"z", 4000}, {"y", 150}, {"x", 200}}, keel::dtype_of<float>(), {}};
  grid.read = [&](const view::Box& box, double* values) {
    REQUIRE(box[0].size() == 1);
    values_read += view::size_of(box);
    std::fill_n(values, view::size_of(box), 5000 - std::abs(box[0].begin - 1234));
  };
  CHECK(view::draw_grid({}, grid).summary.find("z = 1234") != std::string::npos);
  CHECK(values_read < view::size_of(grid.whole()) / 100);
}

TEST_CASE("rows cover a box once, in order, whatever its shape") {
  for (const view::Box& box :
       {view::Box{{3, 2500000}}, {{1, 4}, {2, 700}, {5, 2000}}, {{0, 3}, {1, 1100000}, {4, 5}}}) {
    const auto number = [](const std::vector<int64_t>& index) {
      return std::accumulate(index.begin(), index.end(), 0.0,
                             [](double sum, int64_t i) { return sum * 3e6 + static_cast<double>(i); });
    };
    view::Grid grid;
    grid.read = [&](const view::Box& part, double* values) {
      std::vector<int64_t> index;
      for (const keel::Interval range : part) index.push_back(range.begin);
      do *values++ = number(index);
      while (view::advance(index, part, part.size() - 1, 1));
    };
    int64_t count = 0;
    double last = -1;
    bool orderly = true;
    view::for_each_row(grid, box, [&](const std::vector<int64_t>& index, std::span<const double> row) {
      orderly = orderly && row.front() == number(index) && row.front() > last;
      last = row.back(), count += std::ssize(row);
    });
    CHECK(orderly);
    CHECK(count == view::size_of(box));
  }
}

TEST_CASE_FIXTURE(Studio, "a peak survives shrinking, and Fortran order changes nothing") {
  const std::vector<float> wide =
      sampled(3000, 600, 1, [](int x, int y, int) { return x == 2250 && y == 150; });
  const auto [low, high] = draw({write_npy("a.npy", wide, {600, 3000})}).extent_of(plot::kSequential.back());
  CHECK(low.x == about(0.75));
  CHECK(high.y == about(0.25));

  std::string bytes = file_text(write_npy("f.npy", two_spikes(), {20, 10, 8}));
  bytes.replace(bytes.find("False"), 5, "True ");
  CHECK(draw({write("f.npy", bytes), "--slice", "x"}, {"x = 5"}).level(cell(2, 10), cell(15, 20)) ==
        about(1));
}

TEST_CASE_FIXTURE(Studio, "odd fields are drawn or refused") {
  const auto field = [&](const std::vector<double>& row) {
    std::vector<double> values = row;
    values.insert(values.end(), row.begin(), row.end());
    return write_npy("a.npy", values, {2, 4});
  };
  const Shot holed = draw({field({NAN, 1, 3, INFINITY})}, {"from 1 to 3", "NaN"});
  CHECK(holed.colour(0.1, 0.5) == plot::kNoValue);
  CHECK(holed.level(0.9, 0.5) == about(1));
  CHECK(draw({field({7, 7, 7, 7})}, {"everywhere 7"}).level(0.5, 0.5) == about(0.5));
  CHECK(draw({field({-1.7e308, 0, 0, 1.7e308})}).level(0.9, 0.5) == about(1));
  draw({field({0, 5e-324, 0, 0})});
  CHECK(draw({field({300, 300.001, 300.004, 300})}, {"300 to 300.004"}).level(0.3, 0.5) == about(0.25));
  draw({field({0, 0, 0, 0})}, {"everywhere 0"});
  expect_refusal({path("a.npy"), "--db"}, {"0 everywhere"});
  expect_refusal({field({NAN, NAN, NAN, NAN})}, {"NaN or infinite"});
  expect_refusal({write_npy("a.npy", std::vector<float>(), {0, 5})}, {"is empty"});
  expect_refusal({write("a.npy", "")}, {"is empty"});
  expect_refusal({path("none.h5")}, {"none.h5", "No such file"});
  CHECK(keel({"view", field({1, 2, 3, 4}), "-o", path("out.jpg")}) == 1);
  check_said({".png or .vti"});
}

/// A unit cube of six tetrahedra or a 2 x 1 rectangle, with groups 1 and 2 on its ends in x.
std::string gmsh_mesh(bool solid) {
  const std::string start = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n";
  if (!solid) {
    return start +
           "6\n1 0 0 0\n2 1 0 0\n3 2 0 0\n4 0 1 0\n5 1 1 0\n6 2 1 0\n$EndNodes\n$Elements\n6\n"
           "1 1 2 1 1 1 4\n2 1 2 2 2 3 6\n3 2 2 7 7 1 2 5\n4 2 2 7 7 1 5 4\n5 2 2 9 9 2 3 6\n6 2 2 7 7 2 6 "
           "5\n"
           "$EndElements\n";
  }
  return start +
         "8\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 1 1 0\n5 0 0 1\n6 1 0 1\n7 0 1 1\n8 1 1 "
         "1\n$EndNodes\n$Elements\n10\n"
         "1 2 2 1 1 1 3 7\n2 2 2 1 1 1 5 7\n3 2 2 2 2 2 4 8\n4 2 2 2 2 2 6 8\n5 4 2 7 7 1 2 4 8\n"
         "6 4 2 7 7 1 2 6 8\n7 4 2 7 7 1 3 4 8\n8 4 2 7 7 1 3 7 8\n9 4 2 7 7 1 5 6 8\n10 4 2 7 7 1 5 7 8\n"
         "$EndElements\n";
}

TEST_CASE_FIXTURE(Studio, "a linear solution is drawn on triangles and on cuts through tetrahedra") {
  const std::string vtu = path("u.vtu");
  const auto solve = [&](bool solid, bool binary) {
    Words words{"fem",         write("m.msh", gmsh_mesh(solid)),
                "--dirichlet", "1=10",
                "--dirichlet", "2=30",
                "--gradient",  "-o",
                vtu,           "--devices",
                "cpu"};
    if (binary) words.emplace_back("--binary");
    REQUIRE_MESSAGE(keel(words) == 0, log());
  };
  for (const bool binary : {false, true}) {
    solve(false, binary);
    const Shot flat = draw({vtu}, {"from 10 to 30"});
    CHECK(flat.area.height == 200);
    for (const double x : {0.1, 0.5, 0.8}) CHECK(flat.level(x, 0.3) == about(x));
    const Shot groups = draw({vtu, "--field", "group"}, {"from 7 to 9"});
    CHECK(groups.level(0.9, 0.1) == about(1));
    CHECK(groups.level(0.6, 0.9) == about(0));

    solve(true, binary);
    for (const Words& flags :
         {Words{vtu}, {vtu, "--slice", "y=0.3"}, {vtu, "--slice", "z=0"}, {vtu, "--slice", "z=1"}}) {
      const Shot cut = draw(flags);
      CHECK(cut.extent_of(plot::kPaper).second.x == 0);
      for (const double x : {0.1, 0.5, 0.8}) CHECK(cut.level(x, 0.7) == about(x));
    }
    CHECK(draw({vtu, "--slice", "x=0.25", "--range", "10:30"}).level(0.2, 0.9) == about(0.25));
    CHECK(draw({vtu, "--field", "gradient_x", "--range", "0:80"}).level(0.5, 0.5) == about(0.25));
    expect_refusal({vtu, "--field", "T"}, {"u, group, gradient, gradient_x"});
    expect_refusal({write("cut.vtu", file_text(vtu).substr(0, file_text(vtu).size() - 400))}, {"cut short"});
  }
  CHECK(draw({vtu, "--project", "x", "--statistic", "mean", "--range", "0:40"}).level(0.3, 0.6) ==
        about(0.5));
  CHECK(draw({vtu, "--edges"}).colour(0.5, 0.8) != draw({vtu}).colour(0.5, 0.8));
  expect_refusal({vtu, "--slice", "z=2"}, {"from 0 to 1"});
  expect_refusal({path("m.msh")}, {"keel fem's output"});

  solve(false, false);
  std::string text = file_text(vtu);
  text[text.find('\n', text.find("connectivity")) + 1] = '6';
  expect_refusal({write("bad.vtu", text)}, {"the point 6", "0 to 5"});
}

TEST_CASE_FIXTURE(Studio, "points are coloured by their columns, and by every form of their neighbours") {
  const std::string points = write("p.csv", "x;y;mass\n0;0;5\n1;0;1\n4;0;2\n10;10;9\n");
  // A fortieth of the longer side is left around the points.
  const auto place = [](double coordinate) { return (coordinate + 0.25) / 10.5; };
  const Shot plain = draw({points}, {"4 points"});
  CHECK(plain.colour(place(4), place(0)) != plot::kPaper);
  CHECK(plain.colour(place(0), place(4)) == plot::kPaper);
  CHECK(draw({points, "--field", "mass"}).level(place(0), place(0)) == about(0.5));
  expect_refusal({points, "--field", "m"}, {"x, y and mass"});

  for (const char* name : {"n.csv", "n.npz", "n.h5"}) {
    CAPTURE(std::string(name));
    const auto search = [&](Words flags) {
      flags.insert(flags.begin(), {"neighbors", points, "-o", path(name), "--devices", "cpu"});
      REQUIRE_MESSAGE(keel(flags) == 0, log());
    };
    const auto level_at_4 = [&](const std::string& field, const Words& flags = {}) {
      Words words{points, "--results", path(name), "--range", "0:10"};
      words.insert(words.end(), flags.begin(), flags.end());
      return draw(words, {field}).level(place(4), place(0));
    };
    search({"--knn", "2"});
    CHECK(level_at_4("farthest") == about(0.4));
    CHECK(level_at_4("nearest", {"--field", "nearest"}) == about(0.3));
    expect_refusal({write("two.csv", "0,0\n1,1\n"), "--results", path(name)}, {"2 points"});
    expect_refusal({path(name)}, {"--results"});
    search({"--radius", "3.5"});
    CHECK(level_at_4("count") == about(0.1));
    search({"--radius", "4.5", "--count"});
    CHECK(level_at_4("count") == about(0.2));
    search({"--radius", "0.1"});
    CHECK(level_at_4("everywhere 0") == about(0));
  }
  CHECK(draw({points, "--results", write("own.csv", "note;Count;I\r\na;0;0\r\nb;0;1\r\nc;3;2\r\nd;4;3\r\n")})
            .level(place(4), place(0)) == about(0.75));
  const std::string speeds = write_npy<double>("v.npy", {0, 0, 0, 0, 3, 4, 6, 8}, {4, 2});
  CHECK(draw({points, "--results", speeds}).level(place(4), place(0)) == about(0.5));
  expect_refusal({points, "--results", write("cut.npz", file_text(path("n.npz")).substr(0, 200))},
                 {"cut short"});
}

TEST_CASE_FIXTURE(Studio, "many points are counted in bins, and a far one does not hide them") {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> uniform(0, 1);
  std::vector<float> points{500, 0, 0};
  for (int i = 0; i < 100000; ++i) {
    // A tenth lie in one spot.
    const float x = i % 10 == 0 ? 0.75F : uniform(random);
    const float y = i % 10 == 0 ? 0.25F : uniform(random);
    points.insert(points.end(), {x, y, y / 2});
  }
  const std::string file = write_npy("p.npy", points, {100001, 3});
  draw({file}, {"seen along z", "100000 of 100001 points"});
  const auto [low, high] = draw({file, "--crop", "x=0:1,y=0:1"}).extent_of(plot::kSequential.back());
  CHECK(low.x == about(0.75));
  CHECK(high.y == about(0.25));
  CHECK(draw({file, "--field", "z", "--crop", "x=0:1,y=0:1"}).level(0.5, 0.99) == about(1));
  draw({file, "--slice", "z=0.25"}, {"z from 0.2375 to 0.2625"});
  expect_refusal({file, "--crop", "x=100:200"}, {"no point"});
}

tools::DeviceReport sample_report() {
  tools::DeviceReport report{"cuda:0", "a GPU", "Memory limits the run.", {}, {}};
  report.figures = {0, 0.5, 0.4, 1e12, 4e13, 2e13, 1500, 0, 2000000, 2, nullptr};
  report.kernels = {{"stream", {0, nullptr, 30, 0.3, 1.5e11, 1.5e11, 1, 0.5, 0.975, 64}},
                    {"say \"<b>\"\xff", {0, nullptr, 1, 0.1, 0, 0, 0, 0, 0, 0}}};
  return report;
}

TEST_CASE("the efficiency report is a table, with dashes, and JSON, with nulls") {
  std::string table = tools::profile_table(sample_report());
  table.erase(std::unique(table.begin(), table.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
              table.end());
  for (const char* part : {"stream 30 300 ms 75% 150 GB 150 Gop 1 50% 98%\n", " 1 100 ms 25% - - - - -\n",
                           "1.5 kB from the host, 0 B to the host, 2 MB to other", "Memory limits the run."})
    CHECK_MESSAGE(table.find(part) != std::string::npos, part, " in ", table);
  const std::string json = tools::profile_json({sample_report()});
  for (const char* part : {R"("roofline_share": 0.5,)", R"("bytes": null)", R"("name": "say \"<b>\"�")"})
    CHECK_MESSAGE(json.find(part) != std::string::npos, part, " in ", json);
}

TEST_CASE_FIXTURE(Studio, "a kernel at half its roofline lies a factor of 2 below the slope") {
  const tools::DeviceReport report = sample_report();
  tools::profile_picture({report, report}).write_png(path("roof.png"), "");
  const Shot shot(path("roof.png"));
  // The axes run from 1/3 to 640 op/byte, and from 1/6 to 100 Top/s.
  const auto at = [&](double intensity, double speed) {
    return shot.colour(std::log(3 * intensity) / std::log(3 * 640), std::log(6 * speed) / std::log(600));
  };
  CHECK(at(1, 0.5) == plot::kDistinct[1]);
  CHECK(at(5, 5) == plot::kInk);
  CHECK(at(100, 40) == plot::kDistinct[0]);
}

}  // namespace
}  // namespace test
