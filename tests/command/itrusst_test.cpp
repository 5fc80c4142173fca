// The ITRUSST transcranial benchmarks 1 to 6 (Aubry et al., J. Acoust. Soc. Am. 152, 1003, 2022), from their
// job files. The values to meet come from k-Wave's axisymmetric code on a grid of 0.25 mm.
#include "command/workshop.hpp"

#include <fmt/format.h>

namespace test {

TEST_CASE_FIXTURE(Workshop, "focal pressures are within 5%, and positions within 1 mm" *
                                doctest::test_suite("itrusst")) {
  struct Benchmark {
    double bowl_kpa;
    double bowl_mm;
    double disc_kpa;
  };
  const std::array<Benchmark, 6> benchmarks{{{1104, 62.0, 90.8},
                                             {544, 60.5, 45.4},
                                             {420, 55.5, 41.9},
                                             {318, 57.0, 31.0},
                                             {543, 60.0, 39.6},
                                             {356, 60.5, 30.3}}};
  for (size_t number = 1; number <= benchmarks.size(); ++number) {
    const Benchmark& expected = benchmarks[number - 1];
    for (const bool bowl : {true, false}) {
      const Outcome outcome = run(command({"-i", "",
                                           fmt::format("{}/samples/jobs/itrusst/{}-{}.json", KEEL_TEST_SOURCE,
                                                       number, bowl ? "bowl" : "disc")}));
      REQUIRE_MESSAGE(outcome.status == 0, outcome.log);
      const hdf5::File file = hdf5::File::open(path("out.h5"));
      const double millimetres = 1e3 * file.dataset("dx").read_all<double>()[0];
      const hdf5::Dataset amplitude = file.dataset("p_amplitude");
      const int64_t nx = amplitude.shape()[2];
      std::vector<float> plane(amplitude.size() / amplitude.shape()[0]);
      amplitude.read(plane.data(), hdf5::Slice{0, {70, 71}});
      int64_t at = 70 * nx + std::llround(60 / millimetres);
      for (int64_t i = 0; bowl && i < std::ssize(plane); ++i)
        at = static_cast<double>(i % nx) * millimetres >= 37 && plane[i] > plane[at] ? i : at;
      const double kpa = plane[at] / 1e3;
      const double x = static_cast<double>(at % nx) * millimetres;
      const double wanted = bowl ? expected.bowl_kpa : expected.disc_kpa;
      fmt::print("{} {}: {:.4g} kPa ({:+.1f}%) at {:.2f} mm in {}\n", number, bowl ? "bowl" : "disc", kpa,
                 100 * (kpa / wanted - 1), x, *file.attribute("total_execution_time"));
      CHECK(std::abs(kpa / wanted - 1) <= 0.05);
      if (bowl)
        CHECK(std::hypot(x - expected.bowl_mm, 0.5 * static_cast<double>(std::div(at, nx).quot - 70)) <=
              1 + 1e-9);
    }
  }
}

}  // namespace test
