// NVRTC needs no GPU, so the fused kernels are compiled wherever there is a CUDA Toolkit.
#include "cuda/compiler.hpp"
#include "cuda/fused_plan.hpp"
#include "support/backend.hpp"

namespace {

using namespace ultrasound;
using namespace ultrasound::fused;

void check_compiles(const Model& m, const Gpu& gpu, int architecture, bool divided) {
  REQUIRE(fits(m, gpu));
  REQUIRE(can_compile_for(architecture));
  std::vector<std::string> sources;
  for (int stage = 0; stage < kStageKinds; ++stage) {
    const KernelShape kernel = plane_kernel(m, shape_of(stage, m), gpu);
    sources.push_back(
        plane_source(kernel, stage, resident_blocks(kernel, row_sets(shape_of(stage, m)), gpu)));
  }
  const KernelShape kernel = column_kernel(m, divided, gpu);
  for (const int radial : {kSinc, kPower})
    sources.push_back(column_source(kernel, radial, resident_blocks(kernel, 0, gpu)));
  for (const std::string& binary : compile(sources, architecture, "")) CHECK(binary.starts_with("\177ELF"));
}

}  // namespace

TEST_CASE("3D with everything on, for Hopper") {
  check_compiles(
      {3, {256, 154, 67}, {{16, 240}, {10, 144}, {10, 57}}, 0, 1, kPowerLaw, 1, 1, 1, 1, 1, 1, 1, 1, 0},
      {132, 227 << 10, 228 << 10, 50 << 20}, 90, true);
}

TEST_CASE("2D and uniform, for Turing") {
  check_compiles(
      {2, {2000, 1, 13}, {{24, 1976}, {0, 1}, {0, 13}}, 2, 0, kNoDispersion, 0, 0, 0, 0, 0, 0, 0, 0, 0},
      {40, 64 << 10, 64 << 10, 4 << 20}, 75, false);
}
