#include "recorder.hpp"

#include <keel/for_each.hpp>

namespace ultrasound {
namespace {

/// Takes one step's values of up to four variables.
struct Sample {
  const Index* places;
  Index row_start;
  const float* fields[4];
  Trace traces[4];

  KEEL_INLINE void operator()(Index i) const {
    for (int v = 0; v < 4; ++v) {
      const Trace& trace = traces[v];
      if (!trace.any()) continue;
      const float value = fields[v][places[i]];
      if (trace.series != nullptr) trace.series[row_start + i] = value;
      if (trace.squares != nullptr) trace.squares[i] += static_cast<double>(value) * value;
      if (trace.maximum != nullptr) trace.maximum[i] = keel::larger(trace.maximum[i], value);
      if (trace.minimum != nullptr) trace.minimum[i] = keel::smaller(trace.minimum[i], value);
    }
  }
};

struct RootMean {
  const double* squares;
  double samples;
  float* result;
  KEEL_INLINE void operator()(Index i) const { result[i] = static_cast<float>(sqrt(squares[i] / samples)); }
};

Index read_history(const keel::Part& part, Index steps) {
  const Index recorded = steps - part.integer("record_start");
  if (recorded < 1) {
    keel::refuse("option `record_start` is " + std::to_string(steps - recorded) +
                 "; expected less than `Nt`, which is " + std::to_string(steps));
  }
  return part.is_set("record_history") ? std::min(recorded, part.integer("record_history")) : recorded;
}

}  // namespace

std::map<std::string, Recorder::Output> Recorder::requested_outputs(const keel::Part& part,
                                                                    const Grid& grid) {
  static constexpr std::array names{"ux", "uy", "uz", "p"};
  static constexpr std::array suffixes{"", "_rms", "_max", "_min", "_max_all", "_min_all", "_final"};
  std::map<std::string, Output> outputs;
  const auto consider = [&](const std::string& name, int component, Output output) {
    const bool exists = component != 2 || grid.dimensions == 3;
    if (!exists && part.requested(name)) keel::refuse("output `" + name + "` needs a 3D grid, and `Nz` is 1");
    if (exists && (output.kind == Kind::latest || part.requested(name))) outputs[name] = output;
  };
  for (int v = 0; v <= kPressureVariable; ++v) {
    const std::string name = names[v];
    for (size_t kind = 0; kind < suffixes.size(); ++kind)
      consider(name + suffixes[kind], v, {v, static_cast<Kind>(kind)});
    if (v < kPressureVariable)
      consider(name + "_non_staggered", v, {kPressureVariable + 1 + v, Kind::series});
  }
  return outputs;
}

Recorder::Recorder(const keel::Part& part, keel::Workspace& memory, const Problem& problem)
    : part_(part),
      grid_(problem.grid),
      outputs_(requested_outputs(part, grid_)),
      first_step_(part.integer("record_start")),
      history_(read_history(part, problem.steps)),
      sensors_(part, memory, grid_,
               std::any_of(outputs_.begin(), outputs_.end(),
                           [](const auto& entry) { return entry.second.at_sensors(); }),
               history_) {
  const Index count = sensors_.own_count();
  bool any_rms = false;
  bool any_unstaggered = false;
  for (const auto& [name, output] : outputs_) {
    Trace& trace = traces_[output.variable];
    switch (output.kind) {
      case Kind::series: trace.series = memory.take<float>(history_ * count); break;
      case Kind::rms: trace.squares = memory.take<double>(count); break;
      case Kind::maximum: trace.maximum = memory.take<float>(count); break;
      case Kind::minimum: trace.minimum = memory.take<float>(count); break;
      case Kind::maximum_everywhere:
        envelopes_[output.variable].maximum = memory.take<float>(grid_.slab_size());
        break;
      case Kind::minimum_everywhere:
        envelopes_[output.variable].minimum = memory.take<float>(grid_.slab_size());
        break;
      case Kind::latest: break;
    }
    any_rms |= output.kind == Kind::rms;
    any_unstaggered |= output.variable > kPressureVariable;
  }
  if (any_rms) rms_ = memory.take<float>(count);
  if (any_unstaggered) unstaggered_ = memory.take<float>(grid_.slab_size());
}

void Recorder::describe(Model& model, Extras& extras) const {
  for (const auto& [name, output] : outputs_) {
    extras.unstaggering |= output.variable > kPressureVariable;
    if (output.at_sensors() || output.kind == Kind::latest) continue;
    (output.variable == kPressureVariable ? model.pressure_statistics : model.velocity_statistics) = 1;
  }
}

void Recorder::reset() {
  for (const Trace& trace : traces_) {
    keel::fill(part_, trace.squares, sensors_.own_count(), 0.0);
    keel::fill(part_, trace.maximum, sensors_.own_count(), -INFINITY);
    keel::fill(part_, trace.minimum, sensors_.own_count(), INFINITY);
  }
  for (const Envelope& envelope : envelopes_) {
    keel::fill(part_, envelope.maximum, grid_.slab_size(), -INFINITY);
    keel::fill(part_, envelope.minimum, grid_.slab_size(), INFINITY);
  }
}

void Recorder::prepare_step(Index step, Fields& fields) const {
  fields.stored_rows = sensors_.rows();
  if (step < first_step_) return;
  for (int c = 0; c < 3; ++c) fields.u_envelope[c] = envelopes_[c];
  fields.p_envelope = envelopes_[kPressureVariable];
}

void Recorder::record(Index step, Schedule& schedule, const Fields& fields) const {
  if (step < first_step_) return;
  const Index count = sensors_.own_count();
  const Index row_start = (step - first_step_) % history_ * count;
  keel::for_each(part_, count,
                 Sample{sensors_.places(),
                        row_start,
                        {fields.u[0], fields.u[1], fields.u[2], fields.p},
                        {traces_[0], traces_[1], traces_[2], traces_[3]}});
  if (unstaggered_ == nullptr) return;
  for (const auto& [name, output] : outputs_) {
    const int component = output.variable - kPressureVariable - 1;
    if (component < 0) continue;
    schedule.unstagger(component, fields.u[component], unstaggered_, sensors_.rows());
    keel::for_each(part_, count,
                   Sample{sensors_.places(), row_start, {unstaggered_}, {traces_[output.variable]}});
  }
}

const Recorder::Output& Recorder::output(const std::string& name) const {
  const auto found = outputs_.find(name);
  if (found != outputs_.end()) return found->second;
  throw keel::Error(KEEL_ERROR_STATE, "the prepared problem has no output `" + name + "`");
}

std::vector<Index> Recorder::shape(const std::string& name, Index steps) const {
  const Output& wanted = output(name);
  if (wanted.kind == Kind::series) return {std::max<Index>(0, steps - first_step_), sensors_.count()};
  if (wanted.at_sensors()) return {sensors_.count()};
  const keel::View field = grid_.field_shape();
  return {field.shape, field.shape + field.rank};
}

keel::Piece Recorder::read_series(const std::string& name, const Trace& trace, Interval rows,
                                  Index recorded) const {
  if (rows.begin < recorded - history_) {
    keel::refuse("row " + std::to_string(rows.begin) + " of output `" + name +
                 "` is gone: option `record_history` keeps rows from " + std::to_string(recorded - history_) +
                 " on");
  }
  const Index first = rows.begin % history_;
  const keel::View view =
      sensors_.assemble(trace.series + first * sensors_.own_count(), std::min(rows.size(), history_ - first));
  return {view, rows.begin, rows.begin + view.shape[0]};
}

keel::Piece Recorder::read(const std::string& name, Interval rows, Index steps, const Fields& fields) const {
  const Output& wanted = output(name);
  const Trace& trace = traces_[wanted.variable];
  const Index recorded = steps - first_step_;
  if (wanted.kind == Kind::series) return read_series(name, trace, rows, recorded);
  if (wanted.kind != Kind::latest && recorded < 1) {
    throw keel::Error(KEEL_ERROR_STATE, "output `" + name + "` has no value until a step has been recorded");
  }
  if (wanted.at_sensors()) {
    if (wanted.kind == Kind::rms)
      keel::for_each(part_, sensors_.own_count(),
                     RootMean{trace.squares, static_cast<double>(recorded), rms_});
    const float* values = wanted.kind == Kind::rms       ? rms_
                          : wanted.kind == Kind::maximum ? trace.maximum
                                                         : trace.minimum;
    const auto* all = reinterpret_cast<const float*>(sensors_.assemble(values, 1).data);
    return keel::piece_of_slab(keel::View::of(all, part_.device(), {sensors_.count()}), {0, sensors_.count()},
                               rows);
  }
  const Envelope& envelope = envelopes_[wanted.variable];
  const float* field = wanted.kind == Kind::maximum_everywhere   ? envelope.maximum
                       : wanted.kind == Kind::minimum_everywhere ? envelope.minimum
                       : wanted.variable == kPressureVariable    ? fields.p
                                                                 : fields.u[wanted.variable];
  return keel::piece_of_slab(grid_.given_part_of(field, part_.device()), grid_.given_planes(), rows);
}

}  // namespace ultrasound
