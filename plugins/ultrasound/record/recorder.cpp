#include "record/recorder.hpp"

#include "run_kernel.hpp"

#include <utility>

namespace ultrasound {
namespace {

constexpr const char* kUnstaggered = "_non_staggered";

/// Takes one step's values of up to four variables.
struct Sample {
  const Index* places;
  const float* fields[4];
  Trace traces[4];

  KEEL_INLINE void operator()(Index i) const {
    for (int v = 0; v < 4; ++v) {
      const Trace& trace = traces[v];
      if (!trace.any()) continue;
      const float value = fields[v][places[i]];
      if (trace.row != nullptr) trace.row[i] = value;
      if (trace.maximum != nullptr) trace.maximum[i] = keel::larger(trace.maximum[i], value);
      if (trace.minimum != nullptr) trace.minimum[i] = keel::smaller(trace.minimum[i], value);
      if (trace.squares == nullptr) continue;
      const double sum = static_cast<double>(value) * value + trace.lost[i] + trace.squares[i];
      trace.squares[i] = static_cast<float>(sum);
      trace.lost[i] = static_cast<float>(sum - static_cast<float>(sum));
    }
  }

  void run(const keel::Part& part, Index sensors) const {
    Work each{sizeof *places};
    for (const Trace& trace : traces) {
      each.bytes += (trace.any() ? 4 : 0) + (trace.row != nullptr ? 4 : 0);
      for (const float* kept : {trace.maximum, trace.minimum, trace.squares, trace.lost}) {
        each.bytes += kept != nullptr ? 8 : 0;
        each.operations += kept != nullptr ? 1 : 0;
      }
    }
    run_kernel(part, "sensors", sensors, each, *this);
  }
};

struct RootMean {
  const float* squares;
  float samples;
  float* result;
  KEEL_INLINE void operator()(Index i) const { result[i] = sqrtf(squares[i] / samples); }
};

/// The series at the sensors that are requested.
std::vector<std::string> sensor_series(const keel::Part& part, const Grid& grid) {
  std::vector<std::string> names;
  for (int v = 0; v < 4; ++v) {
    if (is_requested(part, grid, v, "")) names.emplace_back(kVariableNames[v]);
    if (v < 3 && is_requested(part, grid, v, kUnstaggered))
      names.push_back(kVariableNames[v] + std::string(kUnstaggered));
  }
  return names;
}

bool uses_sensors(const keel::Part& part, const Grid& grid) {
  bool used = !sensor_series(part, grid).empty();
  for (int v = 0; v < 4; ++v) {
    for (const char* suffix : {"_rms", "_max", "_min"}) used |= is_requested(part, grid, v, suffix);
  }
  return used;
}

}  // namespace

bool is_requested(const keel::Part& part, const Grid& grid, int variable, const std::string& suffix) {
  const std::string name = kVariableNames[variable] + suffix;
  if (!part.requested(name)) return false;
  if (variable == 2 && grid.dimensions == 2)
    keel::refuse("output `" + name + "` needs a 3D grid, and `Nz` is 1");
  return true;
}

Recorder::Recorder(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
                   const std::vector<Element>& elements, Catalogue& catalogue)
    : part_(part),
      grid_(problem.grid),
      sensors_(part, memory, grid_, uses_sensors(part, grid_)),
      rows_(memory.take<unsigned char>(grid_.slab_rows())) {
  add_receivers(memory, elements);
  recording_ = {part.integer("record_start"), 1};
  if (recording_.first_step >= problem.steps && !std::isnan(problem.dt)) {
    keel::refuse("option `record_start` is " + std::to_string(recording_.first_step) +
                 "; expected less than `Nt`, which is " + std::to_string(problem.steps));
  }
  recording_.history = read_history(problem.steps);
  part.resolve("record_history", recording_.history);
  for (const std::string& name : sensor_series(part, grid_))
    series_.try_emplace(name, part, memory, sensors_, recording_, name, catalogue);
  for (const auto& [name, receivers] : receivers_)
    series_.try_emplace(name, part, memory, receivers, recording_, name, catalogue);
  for (int v = 0; v < 4; ++v) add_statistics(memory, v, catalogue);
  Extras extras;
  describe(extras);
  if (extras.unstaggering) unstaggered_ = memory.take<float>(grid_.slab_size());
}

void Recorder::add_receivers(keel::Workspace& memory, const std::vector<Element>& elements) {
  std::vector<Element> points;
  for (const Vector position : read_vectors(part_, grid_, "sensor_position", std::nullopt))
    points.push_back({Element::kPoint, position});
  const auto add = [&](const std::string& output, const std::vector<Element>& places,
                       const std::string& input) {
    if (!part_.requested(output)) return;
    if (places.empty())
      keel::refuse("output `" + output + "` is requested, but input `" + input + "` is not set");
    receivers_.try_emplace(output, part_, memory,
                           Footprints(part_, grid_, places, Footprints::kReceive, input));
  };
  add("p_elements", elements, "element_position");
  add("p_points", points, "sensor_position");
}

Index Recorder::read_history(Index steps) const {
  Index history = steps - recording_.first_step;
  if (part_.is_set("record_history")) history = std::min(history, part_.integer("record_history"));
  if (part_.is_set("record_memory")) {
    Index values = sensors_.count() * std::ssize(sensor_series(part_, grid_));
    for (const auto& [name, receivers] : receivers_) values += receivers.count();
    if (values > 0)
      history = std::min(history, part_.integer("record_memory") / (values * Index{sizeof(float)}));
  }
  return std::max<Index>(history, 1);
}

Catalogue::Entry Recorder::at_sensors(const std::function<float*()>& make) const {
  return {[this] { return Catalogue::Shape{sensors_.count()}; },
          [this, make](Interval rows) {
            const auto* all = reinterpret_cast<const float*>(sensors_.assemble(make(), 1).data);
            return keel::piece_of_slab(keel::View::of(all, part_.device(), {sensors_.count()}),
                                       {0, sensors_.count()}, rows);
          },
          [this, make, all = std::vector<float>()](const keel::SavedRows& rows) mutable {
            const auto* const values = reinterpret_cast<const float*>(rows.view.data);
            all.resize(rows.first);
            all.insert(all.end(), values, values + rows.view.size());
            if (std::ssize(all) == rows.total)
              part_.upload(make(), sensors_.own_values(std::exchange(all, {}).data()));
          }};
}

void Recorder::add_statistics(keel::Workspace& memory, int variable, Catalogue& catalogue) {
  const std::string name = kVariableNames[variable];
  const auto keep = [&](const char* suffix) {
    float* const values = memory.take<float>(sensors_.own_count());
    catalogue.add_state(name + suffix, at_sensors([values] { return values; }));
    return values;
  };
  const auto publish = [&](const char* suffix, auto make) {
    catalogue.add(name + suffix, at_sensors([this, make, output = name + suffix, &step = catalogue.step()] {
                    if (step <= first_step())
                      throw keel::Error(
                          KEEL_ERROR_STATE,
                          "output `" + output + "` has no value until a step has been recorded");
                    return make(step - first_step());
                  }));
  };
  Trace& trace = traces_[variable];
  if (is_requested(part_, grid_, variable, "_max"))
    publish("_max", [values = trace.maximum = keep("_max")](Index) { return values; });
  if (is_requested(part_, grid_, variable, "_min"))
    publish("_min", [values = trace.minimum = keep("_min")](Index) { return values; });
  if (!is_requested(part_, grid_, variable, "_rms")) return;
  trace.squares = keep("_squares");
  trace.lost = keep("_squares_lost");
  publish("_rms", [this, &trace, rms = memory.take<float>(sensors_.own_count())](Index samples) {
    keel::for_each(part_, sensors_.own_count(), RootMean{trace.squares, static_cast<float>(samples), rms});
    return rms;
  });
}

void Recorder::describe(Extras& extras) const {
  for (const auto& [name, series] : series_) extras.unstaggering |= name.ends_with(kUnstaggered);
}

void Recorder::load() {
  std::vector<Index> places = sensors_.load();
  for (const auto& [name, receivers] : receivers_)
    places.insert(places.end(), receivers.places().begin(), receivers.places().end());
  part_.upload(rows_, grid_.rows_holding(places));
}

void Recorder::reset() {
  for (auto& [name, series] : series_) series.reset();
  for (const Trace& trace : traces_) {
    keel::fill(part_, trace.squares, sensors_.own_count(), 0.F);
    keel::fill(part_, trace.lost, sensors_.own_count(), 0.F);
    keel::fill(part_, trace.maximum, sensors_.own_count(), -INFINITY);
    keel::fill(part_, trace.minimum, sensors_.own_count(), INFINITY);
  }
}

void Recorder::record(Index step, Schedule& schedule, const Fields& fields) const {
  if (step < first_step()) return;
  const auto row = [&](const std::string& name) {
    const auto found = series_.find(name);
    return found != series_.end() ? found->second.row_of(step) : nullptr;
  };
  Sample sample{sensors_.places(), {fields.u[0], fields.u[1], fields.u[2], fields.p}, {}};
  for (int v = 0; v < 4; ++v) {
    sample.traces[v] = traces_[v];
    sample.traces[v].row = row(kVariableNames[v]);
  }
  sample.run(part_, sensors_.own_count());
  for (const auto& [name, receivers] : receivers_) receivers.sample(fields.p, row(name));
  for (int c = 0; c < 3 && unstaggered_ != nullptr; ++c) {
    const std::string name = kVariableNames[c] + std::string(kUnstaggered);
    if (!series_.contains(name)) continue;
    schedule.unstagger(c, fields.u[c], unstaggered_, rows_, true);
    Sample{sensors_.places(), {unstaggered_}, {{row(name), nullptr, nullptr, nullptr, nullptr}}}.run(
        part_, sensors_.own_count());
  }
}

}  // namespace ultrasound
