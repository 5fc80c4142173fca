#include "medium.hpp"

#include <keel/for_each.hpp>

#include <numbers>
#include <numeric>

namespace ultrasound {
namespace {

constexpr int kLabels = 65536;

// Each formula makes a coefficient from an input's value and that of a coefficient made before.

struct Unchanged {
  KEEL_INLINE float operator()(float value, float /*other*/) const { return value; }
};

struct Mobility {
  float dt;
  KEEL_INLINE float operator()(float density, float /*other*/) const { return dt / density; }
};

struct Nonlinearity {
  KEEL_INLINE float operator()(float b_on_a, float density) const { return b_on_a / (2 * density); }
};

struct Tau {
  /// -2 alpha0 c^(y - 1), for an `alpha_coeff` of 1 at the reference speed.
  float at_reference;
  float reference_speed;
  float exponent;
  KEEL_INLINE float operator()(float alpha, float speed) const {
    return at_reference * alpha * powf(speed / reference_speed, exponent);
  }
};

/// Fills a slab from the user's points, whose edges continue outwards.
template <class Formula>
struct Derive {
  Model m;
  int first_plane;
  /// The input: packed, with `given` points along each axis from `offset` on.
  Map input;
  int offset[3];
  int given[3];
  /// The axis along which to take the mean with the next point, or -1.
  int staggered_axis;
  Map other;
  Formula formula;
  float* result;

  KEEL_INLINE float sample(const Point& point, int next_along) const {
    if (input.values == nullptr) return input.uniform;
    Index at = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const int i = point.along(axis) - offset[axis] + (axis == next_along ? 1 : 0);
      at = at * given[axis] + keel::larger(0, keel::smaller(i, given[axis] - 1));
    }
    return input.values[at];
  }

  KEEL_INLINE void operator()(Index i) const {
    const Index row = i / m.pitch();
    const Point point =
        Point::of(m, first_plane, static_cast<int>(row), static_cast<int>(i - row * m.pitch()));
    const float value =
        staggered_axis < 0 ? sample(point, -1) : (sample(point, -1) + sample(point, staggered_axis)) / 2;
    result[i] = formula(value, other.values != nullptr ? other.values[i] : other.uniform);
  }
};

/// Replaces labels by their tissues' values, and notes one that has none.
struct Translate {
  const float* by_label;
  float* values;
  int* missing;

  KEEL_INLINE void operator()(Index i) const {
    const auto label = static_cast<int>(values[i]);
    values[i] = by_label[label];
    if (values[i] != values[i]) store_from_any_thread(missing, label);  // NOLINT(misc-redundant-expression)
  }
};

std::vector<float> pml_factors(const Problem& problem, const Axis& axis, double shift) {
  std::vector<float> factors(keel::fft::real_pitch(axis.length), 1);
  const int size = axis.pml_size;
  const auto factor = [&](double depth) {
    return static_cast<float>(std::exp(-axis.pml_alpha * problem.c_ref / axis.spacing *
                                       std::pow(depth / size, 4) * problem.dt / 2));
  };
  for (int i = 0; i < size; ++i) {
    if (!axis.radial) factors[i] = factor(size - i - shift);
    factors[axis.length - size + i] = factor(i + 1 + shift);
  }
  return factors;
}

}  // namespace

Medium::Medium(const keel::Part& part, keel::Workspace& memory, const Problem& problem)
    : part_(part), problem_(problem) {
  const Model& m = problem.model;
  const auto field = [&](int wanted) {
    return memory.take<float>(wanted != 0 ? problem.grid.slab_size() : 0);
  };
  if (part.input("labels")) {
    by_label_ = memory.take<float>(kLabels);
    missing_label_ = memory.take<int>(1);
  }
  c0_.values = field(m.varying_speed);
  rho0_.values = field(m.varying_density);
  nonlinearity_.values = field(m.varying_nonlinearity);
  tau_.values = field(m.varying_absorption);
  for (int c = 0; c < m.dimensions; ++c) {
    mobility_[c].values = field(m.varying_density);
    pml_[c] = memory.keep(pml_factors(problem, problem.grid.along(c), 0));
    staggered_pml_[c] = memory.keep(pml_factors(problem, problem.grid.along(c), 0.5));
  }
}

void Medium::translate_labels(const std::string& input, float* labels, Index count) {
  const std::vector<float> values = part_.download<float>(part_.input(input)->view);
  const auto listed = part_.input("tissue_label");
  std::vector<int> tissues(std::min<size_t>(values.size(), kLabels));
  std::iota(tissues.begin(), tissues.end(), 0);
  if (listed) tissues = part_.download<int>(listed->view);
  std::vector<float> by_label(kLabels, NAN);
  for (size_t i = 0; i < tissues.size(); ++i) {
    if (!std::isnan(by_label[tissues[i]]))
      keel::refuse("input `tissue_label` has label " + std::to_string(tissues[i]) + " twice");
    by_label[tissues[i]] = values[i];
  }
  part_.upload(by_label_, by_label);
  keel::fill(part_, missing_label_, 1, -1);
  keel::for_each(part_, count, Translate{by_label_, labels, missing_label_});
  const int missing = part_.download<int>(keel::View::of(missing_label_, part_.device(), {1}))[0];
  if (missing >= 0)
    keel::refuse("input `labels` holds label " + std::to_string(missing) +
                 ", which is missing from the tissue table of `" + input + "`");
}

template <class Formula>
void Medium::derive(Coefficient& result, const std::string& input, int staggered_axis, Map other,
                    Formula formula, float* scratch) {
  const Grid& grid = problem_.grid;
  const keel::Input given = *part_.input(input);
  const auto uniform = static_cast<float>(given.maximum);
  if (result.values == nullptr) {
    result.uniform = formula(uniform, other.uniform);
    return;
  }
  const Interval planes = grid.medium_planes(grid.slab);
  const bool table = is_tissue_table(part_, given.view);
  const bool varies = table || given.view.size() > 1;
  const keel::View packed =
      keel::View::of(scratch, part_.device(), {planes.size(), grid.axes[1].given, grid.axes[0].given});
  if (varies)
    part_.copy(packed, grid.input_planes(input, table ? part_.input("labels")->view : given.view, planes));
  if (table) translate_labels(input, scratch, packed.size());
  const keel::Timed timed(
      part_,
      {"derive medium", 4.0 * static_cast<double>(grid.slab_size() * (other.values != nullptr ? 2 : 1) +
                                                  (varies ? packed.size() : 0))});
  keel::for_each(part_, grid.slab_size(),
                 Derive<Formula>{problem_.model,
                                 static_cast<int>(grid.slab.begin),
                                 {varies ? scratch : nullptr, uniform},
                                 {grid.axes[0].offset, grid.axes[1].offset,
                                  grid.axes[2].offset + static_cast<int>(planes.begin)},
                                 {grid.axes[0].given, grid.axes[1].given, static_cast<int>(planes.size())},
                                 staggered_axis,
                                 other,
                                 formula,
                                 result.values});
}

void Medium::load(float* scratch) {
  const Model& m = problem_.model;
  derive(c0_, "c0", -1, {}, Unchanged{}, scratch);
  derive(rho0_, "rho0", -1, {}, Unchanged{}, scratch);
  for (int c = 0; c < m.dimensions; ++c) {
    const std::string staggered = "rho0_sg" + problem_.grid.along(c).letter;
    const bool given = part_.input(staggered).has_value();
    derive(mobility_[c], given ? staggered : "rho0", given ? -1 : m.axis_of(c), {},
           Mobility{static_cast<float>(problem_.dt)}, scratch);
  }
  if (m.nonlinear != 0) derive(nonlinearity_, "BonA", -1, rho0_.map(), Nonlinearity{}, scratch);
  if (m.absorption == kLossless) return;
  const double y = problem_.alpha_power;
  const Tau tau{static_cast<float>(-2 * problem_.nepers() * std::pow(problem_.c_ref, y - 1)),
                static_cast<float>(problem_.c_ref), static_cast<float>(y - 1)};
  derive(tau_, "alpha_coeff", -1, c0_.map(), tau, scratch);
}

void Medium::describe(Fields& fields) const {
  fields.c0 = c0_.map();
  fields.rho0 = rho0_.map();
  fields.nonlinearity = nonlinearity_.map();
  fields.tau = tau_.map();
  fields.dispersion = static_cast<float>(std::tan(std::numbers::pi * problem_.alpha_power / 2));
  fields.dt = static_cast<float>(problem_.dt);
  for (int c = 0; c < 3; ++c) {
    fields.mobility[c] = mobility_[c].map();
    fields.pml[c] = pml_[c];
    fields.staggered_pml[c] = staggered_pml_[c];
  }
}

}  // namespace ultrasound
