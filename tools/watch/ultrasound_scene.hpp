// The scene of the ultrasound solver: fields on physical axes, sensor traces, and a focus to click on.
#pragma once

#include "ultrasound/results.hpp"
#include "watch/scene.hpp"

namespace tools::watch {

/// For a prepared solver, once the scene has been told the inputs. `outputs` are those of the result.
inline void add_ultrasound_views(Scene& scene, const keel::api::Solver& solver,
                                 std::vector<std::string> outputs) {
  const Shape grid = solver.shape("p_final");
  const int dimensions = solver.integer("Nz") > 1 ? 3 : 2;
  const bool axisymmetric = solver.text("geometry") == "axisymmetric";
  std::vector<double> origin = scene.knobs["origin"].values;
  origin.resize(dimensions);
  std::vector<Axis> axes;
  Knobs vector;
  for (int c = 0; c < dimensions; ++c) {
    const std::string name(1, "xyz"[c]);
    const Axis axis{axisymmetric && c == 1 ? "r" : name, "m", origin[c], solver.real("d" + name)};
    axes.insert(axes.begin(), axis);
    vector.labels.push_back(axis.name);
    vector.ranges.emplace_back(axis.first, axis.at(solver.real("N" + name) - 1));
  }
  if (const auto focus = scene.knobs.find("focus"); focus != scene.knobs.end()) {
    focus->second.labels = vector.labels;
    focus->second.ranges = vector.ranges;
    scene.pointer = "focus";
    scene.barred.insert("steering");
  }
  if (const auto steering = scene.knobs.find("steering"); steering != scene.knobs.end()) {
    steering->second.labels = vector.labels;
    steering->second.ranges.assign(dimensions, {-1, 1});
    scene.barred.insert("focus");
  }
  if (!shape_if_any(solver, "element_positions"))
    scene.barred.insert({"element_apodisation", "element_delay", "focus", "steering"});

  std::erase_if(outputs, [](const std::string& name) { return name.ends_with("_final"); });
  outputs.insert(outputs.begin(), "p_final");
  for (int c = 0; c < dimensions; ++c) outputs.push_back(std::string("u") + "xyz"[c] + "_final");
  for (const std::string& name : outputs) {
    if (!is_series(solver, name)) {
      if (solver.shape(name) != grid) continue;
      scene.views.push_back(
          {.output = name, .shape = grid, .axes = axes, .centred = name.ends_with("_final")});
    } else if (!scene.trace) {
      const double dt = solver.real("dt");
      scene.trace = {name, {"t", "s", dt * solver.real("record_start"), dt}};
    }
  }
}

}  // namespace tools::watch
