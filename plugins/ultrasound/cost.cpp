#include "cost.hpp"

#include "step/stages.hpp"

#include <keel/fft/slabs.hpp>

#include <array>

namespace ultrasound {
namespace {

using keel::fft::transform_operations;

constexpr std::array<const char*, kStageKinds> kStageNames{"velocity", "density", "pressure", "load field",
                                                           "store field"};
/// At a point, with full physics and outside the layers.
constexpr std::array<double, kStageKinds> kStageOperations{5, 16, 15, 0, 0};
/// Of a radial factor, and of multiplying a complex number by it.
constexpr std::array<double, kRadialKinds> kRadialOperations{2, 12, 14, 7};

const char* name_of(const Terms& terms) {
  switch (terms.term[0].radial) {
    case kCosine: return "source correction";
    case kPower: return "absorption";
    default:
      if (terms.count == 1) return "unstaggering";
      return terms.starts_chain(1) ? "divergence" : "gradient";
  }
}

/// The split densities of some planes, in whole fields.
double layers_share(const Model& m, Interval planes) {
  const auto share = [&](int axis, Index begin, Index end) {
    const Layer layer = m.layer[axis];
    return (layer.below(static_cast<int>(end)) - layer.below(static_cast<int>(begin))) /
           static_cast<double>(end - begin);
  };
  return share(0, 0, m.pitch()) + share(1, 0, m.length[1]) + share(2, planes.begin, planes.end);
}

/// The fields that a copy of a stage reads, plus those that it writes. What is moved only in a few rows, or
/// only where an extreme changes, does not count.
double fields_moved(const Model& m, int stage, int copy, const Fields& f, Interval planes) {
  double moved = 0;
  visit_stage(stage, [&](auto kind) {
    kind.each_stream(m, f, copy, [&](const float* field) { moved += field != nullptr ? 1 : 0; });
  });
  const double layers = layers_share(m, {f.first_plane + planes.begin, f.first_plane + planes.end});
  const double stored = f.stored_rows == nullptr ? 1 : 0;
  switch (stage) {
    case kVelocity: return moved + 1;
    case kDensity: return moved + 1 + 2 * layers + (m.absorption_terms() == 0 ? stored : 0);
    case kPressure: return moved + layers + stored;
    case kStore: return stored;
    default: return moved;
  }
}

double points_in(const Model& m, Interval planes) {
  return static_cast<double>(planes.size() * m.length[1] * m.length[0]);
}

/// Bytes in one half spectrum of the planes, or in the real rows that take its place.
double spectrum_bytes(const Model& m, Interval planes) {
  return static_cast<double>(planes.size() * m.length[1] * m.spectrum_pitch()) * sizeof(Complex);
}

}  // namespace

Cost stage_cost(const Model& m, int stage, int copy, const Fields& fields, Interval planes) {
  const StageShape shape = shape_of(stage, m);
  return {kStageNames.at(stage),
          (shape.inputs + shape.outputs) * spectrum_bytes(m, planes) +
              fields_moved(m, stage, copy, fields, planes) * points_in(m, planes) * sizeof(float),
          kStageOperations.at(stage) * points_in(m, planes)};
}

Cost terms_cost(const Terms& terms, Index points) {
  const auto count = static_cast<double>(points);
  double operations = 0;
  for (int i = 0; i < terms.count; ++i)
    operations += kRadialOperations.at(terms.term[i].radial) + (terms.term[i].factor != nullptr ? 6 : 0);
  return {name_of(terms), (terms.chains() + terms.count) * count * sizeof(Complex), operations * count};
}

Cost plane_pass_cost(const Model& m, const PlanePass& pass, const Fields& fields, Interval planes) {
  const StageShape shape = shape_of(pass.stage, m);
  // The terms of a chain read one spectrum between them.
  Cost cost{kStageNames.at(pass.stage),
            (pass.inverse.chains() - pass.inverse.count) * spectrum_bytes(m, planes),
            static_cast<double>(planes.size() * shape.copies * (shape.inputs + shape.outputs)) *
                transform_operations(Index{m.length[0]} * m.length[1], true)};
  for (int copy = 0; copy < shape.copies; ++copy) {
    const Cost stage = stage_cost(m, pass.stage, copy, fields, planes);
    cost.bytes += stage.bytes;
    cost.operations += stage.operations;
  }
  return cost;
}

Cost column_pass_cost(const Model& m, const Terms& terms, Interval columns) {
  Cost cost = terms_cost(terms, columns.size() * m.length[2]);
  cost.operations += static_cast<double>(columns.size() * (terms.chains() + terms.count)) *
                     transform_operations(m.length[2], false);
  return cost;
}

}  // namespace ultrasound
