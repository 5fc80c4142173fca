// The distributed FFT, through its plugin, against a direct DFT in float64.
#include "support/backend.hpp"
#include "support/dft.hpp"

#include <random>

namespace test {

TEST_CASE("transforms of any size, real and complex, both ways") {
  const Context context(config());
  std::mt19937 engine(3);
  const auto length = [&](unsigned most) { return 1 + static_cast<int>(engine() % most); };
  std::vector<std::array<int, 3>> sizes{{1, 1, 1}, {2, 1, 2}, {1, 5, 3}, {1031, 2, 3}, {6, 4, 600}};
  while (sizes.size() < 20) sizes.push_back({length(40), length(24), length(24)});
  for (const std::array<int, 3>& n : sizes) {
    for (const bool real : {false, true}) {
      INFO(n[0], " x ", n[1], " x ", n[2], ", real: ", real);
      std::vector<float> space;
      std::vector<std::complex<double>> values;
      for (int i = 0; i < n[0] * n[1] * n[2]; ++i) {
        for (int part = 0; part < (real ? 1 : 2); ++part)
          space.push_back(std::uniform_real_distribution<float>(-1, 1)(engine));
        values.emplace_back(space[space.size() - (real ? 1 : 2)], real ? 0 : space.back());
      }
      direct_dft(values, n, -1);
      const int width = real ? n[0] / 2 + 1 : n[0];
      std::vector<double> spectrum;
      for (int i = 0; i < std::ssize(values); ++i) {
        if (i % n[0] < width) spectrum.insert(spectrum.end(), {values[i].real(), values[i].imag()});
      }

      Solver fft(context, "fft");
      const Shape shape{n[2], n[1], n[0]};
      const keel_tensor tensor =
          keel_tensor_of(space.data(), real ? KEEL_FLOAT32 : KEEL_COMPLEX64, 3, shape.data());
      fft.set("Nx", n[0])
          .set("Ny", n[1])
          .set("Nz", n[2])
          .set("space", real ? "real" : "complex")
          .lend("values", tensor)
          .run();
      CHECK(fft.shape("result") == Shape{n[2], n[1], width, 2});
      // A float32 FFT errs by a few roundings for each of its stages; Bluestein's method has three times as
      // many.
      CHECK(relative_error(fft.read("result"), spectrum) < 3e-6);
      CHECK(relative_error(fft.reset().run().read("result"), spectrum) < 3e-6);
      fft.set("direction", "inverse").lend("values", spectrum, {n[2], n[1], width, 2}).run();
      CHECK(relative_error(fft.read("result"), space) < 3e-6);
    }
  }
}

TEST_CASE("a transform refuses values of the wrong shape") {
  const Context context(config());
  const std::vector<float> values(24);
  Solver fft(context, "fft");
  fft.set("Nx", 4).set("Ny", 3).set("Nz", 2).lend("values", values, {2, 3, 4});
  expect_refusal({"(2, 3, 4)", "(2, 3, 4, 2)"}, [&] { fft.prepare(); });
  expect_error(KEEL_ERROR_STATE, {"until"}, [&] { fft.set("space", "real").prepare().read("result"); });
}

}  // namespace test
