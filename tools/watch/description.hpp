// What the page is told once: the views, the controls and the colours.
#pragma once

#include "plot/colours.hpp"
#include "plot/numbers.hpp"
#include "watch/changes.hpp"

namespace tools::watch {

/// For a solver of which nothing is known but its schema: every output, with fields first.
inline void add_plain_views(Scene& scene, const keel::api::Solver& solver) {
  std::vector<View> others;
  for (const keel_item* item : solver.items()) {
    if (item->role != KEEL_ROLE_OUTPUT) continue;
    const std::optional<Shape> shape = shape_if_any(solver, item->name);
    if (!shape && (item->flags & KEEL_ITEM_ON_REQUEST) != 0) continue;
    const std::string_view form = item->form;
    const bool grows =
        form.find("steps") != std::string_view::npos || form.find("iterations") != std::string_view::npos;
    if (shape && !grows && keel::api::element_count(*shape) == 1) {
      scene.readouts.emplace_back(item->name);
    } else {
      (shape && !grows && shape->size() > 1 ? scene.views : others).push_back({item->name});
    }
  }
  scene.views.insert(scene.views.end(), others.begin(), others.end());
}

inline Json describe_item(const keel_item& item) {
  return {{"name", item.name},
          {"unit", item.unit},
          {"decibels", plot::decibels_per_decade(item.unit)},
          {"help", item.help},
          {"form", item.form},
          {"option", item.role == KEEL_ROLE_OPTION},
          {"whole", item.type == KEEL_TYPE_INT},
          {"choice", item.type == KEEL_TYPE_CHOICE},
          {"minimum", item.minimum},
          {"maximum", item.maximum},
          {"restarts", (item.flags & KEEL_ITEM_RESTARTS) != 0}};
}

/// The present value of each live option that has one.
inline Json live_options(const keel::api::Solver& solver) {
  Json values = Json::object();
  for (const keel_item* item : solver.items()) {
    if (item->role != KEEL_ROLE_OPTION || (item->flags & KEEL_ITEM_LIVE) == 0) continue;
    keel::status_of([](const char*) {},
                    [&] {
                      values.emplace(item->name, item->type == KEEL_TYPE_CHOICE
                                                     ? Json(solver.text(item->name))
                                                     : Json(solver.real(item->name)));
                    });
  }
  return values;
}

inline Json describe_control(const keel_item& item, const Scene& scene, const Json& options) {
  Json control = describe_item(item);
  if (item.role == KEEL_ROLE_OPTION) {
    if (options.contains(item.name)) control["value"] = options[item.name];
  } else if (const auto told = scene.knobs.find(item.name); told != scene.knobs.end()) {
    const Knobs& knobs = told->second;
    control.update(
        {{"value", nested(knobs.values, knobs.shape)}, {"labels", knobs.labels}, {"ranges", knobs.ranges}});
  }
  return control;
}

inline Json describe(const Scene& scene, const keel::api::Solver& solver) {
  Json page{{"solver", scene.solver},     {"output", scene.output}, {"pointer", scene.pointer},
            {"readouts", scene.readouts}, {"views", Json::array()}, {"controls", Json::array()},
            {"outputs", Json::object()}};
  const Json options = live_options(solver);
  if (scene.trace) page["trace"] = scene.trace->output;
  for (const View& view : scene.views)
    page["views"].push_back(
        {{"output", view.output}, {"centred", view.centred}, {"downward", view.downward}});
  for (const keel_item* item : solver.items()) {
    if (item->role == KEEL_ROLE_OUTPUT) {
      page["outputs"][item->name] = describe_item(*item);
    } else if ((item->flags & KEEL_ITEM_LIVE) != 0 && !scene.barred.contains(item->name)) {
      page["controls"].push_back(describe_control(*item, scene, options));
    }
  }
  for (int level = 0; level < 256; ++level) {
    page["sequential"].push_back(plot::colour_at(plot::kSequential, static_cast<float>(level) / 255));
    page["diverging"].push_back(plot::colour_at(plot::kDiverging, static_cast<float>(level) / 255));
  }
  return page;
}

}  // namespace tools::watch
