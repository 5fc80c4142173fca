// Runs the fused GPU kernels' own code on the host, block by block, against the CPU executor's passes, whose
// FFTs share only the butterflies with them. So the kernels' indexing and the order of their blocks are
// checked where there is no GPU.
#include "cpu/passes.hpp"
#include "cuda/fused_plan.hpp"
#include "support/backend.hpp"

#include <deque>
#include <random>

namespace {

using namespace ultrasound;
using namespace ultrasound::fused;

constexpr Gpu kGpu{4, 227 << 10, 228 << 10, 50 << 20};

constexpr Model full_physics(int nx, int ny, int nz) {
  const auto layer = [](int length) { return Layer{length / 4, length - length / 4}; };
  return {ny == 1 ? 2 : 3,
          {nx, ny, nz},
          {{8, std::max(8, nx / 8 * 8)}, layer(ny), layer(nz)},
          1,
          1,
          kPowerLaw,
          1,
          1,
          1,
          1,
          0,
          0,
          1,
          0,
          0};
}

/// Random fields and spectra. Two with one model hold the same values.
class World {
 public:
  explicit World(const Model& m) : m_(m) {
    const Index rows = Index{m.length[1]} * m.length[2];
    const auto field = [&] { return array(rows * m.pitch()); };
    for (int c = 0; c < 3; ++c) {
      fields.u[c] = field();
      fields.rho_in_layer[c] = field();
      fields.mobility[c].values = field();
      fields.pml[c] = fields.staggered_pml[c] = field();
      spectra.theta2[c] = symmetric_table(m.length[c]);
      spectra.slab[c] = spectra.columns[c] = reinterpret_cast<Complex*>(array(2 * rows * m.spectrum_pitch()));
      // Then the spectra are those of real rows, whatever the factors.
      for (Index row = 0; row < rows; ++row)
        spectra.slab[c][row * m.spectrum_pitch()] =
            spectra.slab[c][row * m.spectrum_pitch() + m.length[0] / 2] = {};
    }
    for (Map* map : {&fields.c0, &fields.rho0, &fields.nonlinearity, &fields.tau}) map->values = field();
    for (float** data : {&fields.rho, &fields.p, &fields.p_envelope.maximum}) *data = field();
    fields.dt = fields.velocity_steps = fields.dispersion = 0.1F;
    fields.unstable = &unstable_;
    factor = reinterpret_cast<Complex*>(field());
    spectra.slab_stride = spectra.column_stride = Index{m.length[1]} * m.spectrum_pitch();
    spectra.planes = {0, m.length[2]};
  }

  LinePlan plan(int length, const Radices& radices) {
    LinePlan result{length, radices, twiddles_.emplace_back(keel::fft::twiddle_table(radices)).data(),
                    nullptr, nullptr};
    if (radices.length() == length) return result;
    result.chirp = chirps_.emplace_back(length, radices.length()).chirp.data();
    result.response = chirps_.back().response.data();
    return result;
  }

  cpu::Machine machine() {
    cpu::Machine result{m_, spectra, {}, scratch_.data(), 0};
    for (int axis = 0; axis < 3; ++axis)
      result.plans[axis] = plan(m_.length[axis], keel::fft::cpu_radices(m_.length[axis]));
    return result;
  }

  /// The tile, as a fresh block finds it.
  Complex* tile(int bytes) {
    tile_.assign(bytes / sizeof(Complex), {NAN, NAN});
    return tile_.data();
  }

  /// Float32 FFTs of these lengths, and a square of their results, agree to a few parts in a million.
  void check_equals(const World& other) const {
    for (size_t i = 0; i < arrays_.size(); ++i)
      CHECK(test::relative_error(arrays_[i], other.arrays_[i]) < 1e-5);
  }

  Fields fields{};
  Spectra spectra{};
  const Complex* factor;

 private:
  float* array(Index count) {
    std::vector<float>& values = arrays_.emplace_back(count);
    for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random_);
    return values.data();
  }

  const float* symmetric_table(int length) {
    float* table = array(length + 8);
    for (int k = 0; k < length + 8; ++k)
      table[k] = static_cast<float>(std::pow(1.0 * std::min(k, length - k) / length, 2));
    return table;
  }

  Model m_;
  std::mt19937 random_{7};
  int unstable_ = 0;
  std::deque<std::vector<float>> arrays_;
  std::deque<std::vector<keel::fft::TwiddlePair>> twiddles_;
  std::deque<keel::fft::Chirp> chirps_;
  std::vector<Complex> scratch_ = std::vector<Complex>(1 << 18);
  std::vector<Complex> tile_;
};

template <Model M, class Stage>
struct PlaneConfig {
  static constexpr KernelShape shape = plane_kernel(M, Stage::shape(M), kGpu);
  static constexpr KernelShape get() { return shape; }
};

template <Model M>
struct ColumnConfig {
  static constexpr KernelShape shape = column_kernel(M, true, kGpu);
  static constexpr KernelShape get() { return shape; }
};

template <Model M, class Stage>
void check_plane_pass(int kind) {
  using Config = PlaneConfig<M, Stage>;
  constexpr StageShape shape = Stage::shape(M);
  const auto pass_for = [&](const World& world) {
    PlanePass pass{{}, kind, 0};
    for (int i = 0; i < shape.inputs && M.dimensions == 3; ++i)
      pass.inverse.term[pass.inverse.count++] = {i, i, nullptr, 0, kFlat, 0, 1};
    if (kind == kVelocity && M.dimensions == 3) {
      pass.inverse = {3,
                      {{0, 1, world.factor, 1, kFlat, 0, 1},
                       {0, 0, world.factor, 0, kFlat, 0, 1},
                       {2, 2, nullptr, 0, kFlat, 0, 1}}};
    }
    return pass;
  };
  const Interval planes{1, M.length[2]};
  World expected(M);
  cpu::run_planes<keel::simd::kPortable>(
      {expected.machine(), pass_for(expected), expected.fields, planes},
      {0, keel::divide_up<Index>(planes.size(), M.dimensions == 3 ? 1 : cpu::kRowsPerItem)}, 0);

  World world(M);
  std::vector<unsigned> finished(size_t{2} * M.length[2]);
  std::vector<unsigned> next_finished(finished.size(), 1);
  PlaneLaunch launch{};
  launch.spectra = world.spectra;
  launch.pass = pass_for(world);
  launch.fields = world.fields;
  launch.row_plan = world.plan(M.length[0], Config::shape.rows.radices);
  launch.column_plan = world.plan(M.length[1], Config::shape.columns.radices);
  launch.finished = finished.data();
  launch.next_finished = next_finished.data();
  launch.counters = M.dimensions == 3 ? static_cast<int>(finished.size()) : 0;
  divide_launch(launch, Config::shape, shape, planes, 8, kGpu);
  for (unsigned block = 0; block < launch.block_count(); ++block) {
    plane_block<Config, Stage>(launch, block, world.tile(shared_bytes(Config::shape, row_sets(shape))));
  }
  world.check_equals(expected);
  CHECK(std::count(next_finished.begin(), next_finished.end(), 0) == launch.counters);
}

template <Model M>
void check_column_pass() {
  using Config = ColumnConfig<M>;
  const auto terms_for = [](const World& world) {
    return Terms{3,
                 {{0, 2, world.factor, 2, kSinc, 0, 0.5},
                  {0, 0, world.factor, 0, kSinc, 0, 1},
                  {1, 1, world.factor, 1, kSinc, 0, 1}}};
  };
  World expected(M);
  const Interval columns{4, expected.spectra.slab_stride};
  cpu::run_columns<keel::simd::kPortable>({expected.machine(), terms_for(expected), columns},
                                          {0, keel::divide_up<Index>(columns.size(), cpu::kColumnTile)}, 0);

  // The part's own planes are the last ones, and the others lie where a transpose would have put them.
  World world(M);
  ColumnLaunch launch{world.spectra, terms_for(world), world.plan(M.length[2], Config::shape.columns.radices),
                      columns, 2};
  launch.spectra.planes.begin = 2;
  launch.spectra.first_column = columns.begin;
  for (int i = 0; i < 3; ++i) {
    launch.spectra.slab[i] += 2 * world.spectra.slab_stride;
    launch.spectra.columns[i] += columns.begin;
  }
  for (Index block = 0; block < 2 * keel::divide_up<Index>(columns.size(), Config::shape.columns.lines);
       ++block) {
    column_block<Config, kSinc>(launch, block, world.tile(shared_bytes(Config::shape, 0)));
  }
  world.check_equals(expected);
}

template <Model M>
void check_passes() {
  check_column_pass<M>();
  check_plane_pass<M, VelocityStage>(kVelocity);
  check_plane_pass<M, DensityStage>(kDensity);
}

}  // namespace

TEST_CASE("two stages, several groups of planes") {
  check_passes<full_physics(128, 24, 21)>();
  check_plane_pass<full_physics(128, 24, 21), PressureStage>(kPressure);
}

TEST_CASE("odd rows, and primes by Bluestein's method") { check_passes<full_physics(37, 17, 19)>(); }

TEST_CASE("2D, with three stages") { check_passes<full_physics(429, 1, 450)>(); }

TEST_CASE("every smooth length up to 4096 fits a GPU with Hopper's shared memory") {
  for (int length = 1; length <= kLongestLine; ++length) {
    if (!keel::fft::is_smooth(length)) continue;
    CAPTURE(length);
    CHECK(fits(full_physics(length, length, length), kGpu));
    CHECK(tile_radices(length).length() == length);
  }
  CHECK_FALSE(fits(full_physics(64, 1, 4200), kGpu));
  CHECK_FALSE(fits(full_physics(2053, 1, 64), kGpu));
}
