// `keel fractal`: diffusion or a life-like automaton on a fractal or a mask.
#include "domains/commands.hpp"
#include "domains/life_rule.hpp"
#include "io/lower_case.hpp"
#include "io/npy_output.hpp"
#include "io/picture.hpp"
#include "io/points.hpp"
#include "long_run.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tools {
namespace {

using keel::api::Shape;
using keel::api::Solver;

std::string plain(const std::string& name) {
  std::string text = lower_case(name);
  std::ranges::replace_if(
      text, [](char letter) { return letter == '_' || letter == ' '; }, '-');
  return text;
}

/// The first of the solver's domains that has `name` as a word; failing that `name`, for the solver to
/// refuse.
std::string full_name(const Solver& solver, const std::string& name) {
  for (const keel_item* item : solver.items()) {
    for (std::string_view rest = item->form; std::string_view(item->name) == "domain" && !rest.empty();) {
      std::string choice(rest.substr(0, rest.find('|')));
      if (("-" + choice + "-").find("-" + plain(name) + "-") != std::string::npos) return choice;
      rest.remove_prefix(std::min(rest.size(), choice.size() + 1));
    }
  }
  return name;
}

template <class T>
void set_if_given(Solver& solver, const std::string& name, const std::optional<T>& value) {
  if (value) solver.set(name, *value);
}

/// The files that describe a domain.
class DomainFiles {
 public:
  explicit DomainFiles(const FractalTask& task) : task_(task) {
    if (task.name.empty() && task.mask.empty() && task.replicas.empty())
      keel::refuse("name a fractal, such as sierpinski-triangle, or give --replicas or --mask");
    if (!task.level && task.mask.empty()) keel::refuse("--level is required, unless there is a --mask");
    if (!task.mask.empty()) mask_.emplace(task.mask);
    if (task.replicas.empty()) return;
    const PointFile file(task.replicas);
    const keel::View& table = file.view();
    shape_ = {table.shape[0], table.shape[1]};
    for (int64_t i = 0; i < table.size(); ++i) {
      const double offset = table.dtype.bits == 32 ? reinterpret_cast<const float*>(table.data)[i]
                                                   : reinterpret_cast<const double*>(table.data)[i];
      if (offset != std::floor(offset) || offset < 0 || offset > 4095) {
        keel::refuse(fmt::format(
            "replica {} (counting from 0) in {} has the offset {}; expected a whole number from 0 to 4095",
            i / shape_[1], task.replicas, offset));
      }
      replicas_.push_back(static_cast<int32_t>(offset));
    }
  }

  void give_to(Solver& solver, const std::string& domain) const {
    if (!domain.empty()) solver.set("domain", domain);
    set_if_given(solver, "level", task_.level);
    set_if_given(solver, "scale", task_.scale);
    if (mask_) solver.lend("mask", mask_->view().tensor());
    if (!replicas_.empty()) solver.lend("replicas", replicas_, shape_);
  }

 private:
  const FractalTask& task_;
  std::optional<NpyArray> mask_;
  std::vector<int32_t> replicas_;
  Shape shape_;
};

void write(NpyOutput& file, const Solver& solver, const std::string& name, keel_dtype dtype) {
  file.start(dtype, solver.shape(name));
  each_block(solver, name, dtype, [&](std::string_view bytes) { file.append(bytes); });
  file.commit();
}

/// Holes are black, and cells run from violet to yellow. A small picture is enlarged, towards `pixels`.
void draw(const Solver& solver, const std::string& path, bool binary, int64_t pixels) {
  constexpr float dimmest = 0.2F;
  const Shape shape = solver.shape("picture");
  const std::vector<float> means = solver.read("picture");
  float low = binary ? 0 : INFINITY;
  float high = binary ? 1 : -INFINITY;
  for (const float mean : means) low = std::fmin(low, mean), high = std::fmax(high, mean);
  const int64_t zoom = std::max<int64_t>(1, std::min<int64_t>(pixels, 1024) / std::max(shape[0], shape[1]));
  std::vector<float> levels;
  for (int64_t y = 0; y < shape[0] * zoom; ++y) {
    for (int64_t x = 0; x < shape[1] * zoom; ++x) {
      const float mean = means[y / zoom * shape[1] + x / zoom];
      levels.push_back(
          std::isnan(mean) ? 0 : std::lerp(dimmest, 1.F, high > low ? (mean - low) / (high - low) : 1));
    }
  }
  write_heat_map(path, levels, static_cast<int>(shape[1] * zoom), 1);
  fmt::print("Colours run from {:.4g} (violet) to {:.4g} (yellow)\n", low, high);
}

/// The rule's table has a knob for each number of neighbours that a cell can have.
watch::Knobs rule_knobs(const std::vector<uint8_t>& rule, int64_t counts) {
  watch::Knobs knobs{.shape = {2, counts}, .labels = {"born", "survives"}, .spread_shape = {2, kRuleColumns}};
  for (int64_t entry = 0; entry < 2 * kRuleColumns; ++entry) {
    const bool possible = entry % kRuleColumns < counts;
    knobs.spread.push_back(possible ? static_cast<int>(knobs.values.size()) : -1);
    if (possible) knobs.values.push_back(rule[entry]);
  }
  return knobs;
}

/// `rule` is empty for diffusion.
void set_scene(watch::Scene& scene, const Solver& solver, const FractalTask& task,
               const std::vector<uint8_t>& rule) {
  const Shape picture = solver.shape("picture");
  // A box may be too large to have a shape. The picture's axes then count pixels.
  const std::optional<Shape> box = watch::shape_if_any(solver, "box");
  const double span = box ? std::ceil(static_cast<double>(box->back()) / static_cast<double>(picture[1])) : 1;
  const auto axis = [&](const char* name, double spacing) {
    return watch::Axis{name, box ? "cells" : "pixels", (spacing - 1) / 2, spacing};
  };
  scene.views = {
      {.output = "picture", .shape = picture, .axes = {axis("y", span), axis("x", span)}, .downward = true}};
  scene.readouts = {"total"};
  const bool flat = box && box->size() == 2;
  if (box && !flat && keel::api::element_count(*box) <= int64_t{1} << 27)
    scene.views.push_back({.output = "box",
                           .shape = *box,
                           .axes = {axis("z", 1), axis("y", 1), axis("x", 1)},
                           .downward = true});
  if (!rule.empty()) {
    const bool faces = solver.text("neighbors") == "faces";
    scene.knobs["rule"] = rule_knobs(rule, 1 + (flat ? faces ? 4 : 8 : faces ? 6 : 26));
  } else if (box || task.diffusivity) {
    scene.knobs["diffusivity"] = {.values = {task.diffusivity.value_or(flat ? 1 / 5.0 : 1 / 7.0)},
                                  .ranges = {{0, flat ? 1 / 4.0 : 1 / 6.0}}};
  }
}

}  // namespace

void run_fractal(const Placement& placement, const FractalTask& task) {
  const bool pictured = lower_case(task.output).ends_with(".png");
  if (!pictured && !lower_case(task.output).ends_with(".npy"))
    keel::refuse("the output is " + task.output + "; expected a name that ends in .png or .npy");
  if (pictured && task.box) keel::refuse("--box is for a .npy output, and this one is " + task.output);
  if (!task.coordinates.empty() &&
      std::filesystem::weakly_canonical(std::filesystem::absolute(task.coordinates)) ==
          std::filesystem::weakly_canonical(std::filesystem::absolute(task.output)))
    keel::refuse("--coordinates and --output are both " + task.output + "; expected two files");
  const std::vector<std::string> inputs{task.mask, task.replicas, task.initial};
  { const StagedFile writable(task.output, inputs); }
  const bool life = !task.rule.empty();
  const std::vector<uint8_t> rule = life ? life_rule(task.rule) : std::vector<uint8_t>();
  const DomainFiles files(task);
  const std::optional<NpyArray> initial =
      task.initial.empty() ? std::nullopt : std::optional(NpyArray(task.initial));

  Session::run(placement, [&](const Session& session) {
    Solver solver(session.context(), life ? "life" : "diffusion");
    const std::string domain = task.name.empty() ? "" : full_name(solver, task.name);
    files.give_to(solver.set("steps", task.steps), domain);
    if (life) solver.lend("rule", rule, {2, kRuleColumns});
    if (initial) solver.lend("initial", initial->view().tensor());
    set_if_given(solver, "neighbors", task.neighbors);
    set_if_given(solver, "diffusivity", task.diffusivity);
    set_if_given(solver, "density", task.density);
    set_if_given(solver, "seed", task.seed);
    set_if_given(solver, "pixels", task.pixels);
    LongRun run(session, solver, life ? "life" : "diffusion", task.output, inputs);
    // The page would only sample a larger picture.
    if (placement.oversight.watch && !pictured && !task.pixels) solver.set("pixels", watch::kPixels);
    solver.prepare();
    if (run.steerable()) set_scene(run.scene(), solver, task, rule);

    const char* values = task.box ? "box" : "state";
    const keel_dtype dtype = life ? keel::dtype_of<uint8_t>() : KEEL_FLOAT32;
    std::optional<NpyOutput> cells;
    if (!pictured) cells.emplace(task.output, inputs).require_room(dtype, solver.shape(values));
    Solver map(session.context(), "domain_map");
    std::optional<NpyOutput> coordinates;
    if (!task.coordinates.empty()) {
      files.give_to(map, domain);
      coordinates.emplace(task.coordinates, inputs)
          .require_room(KEEL_INT64, map.prepare().shape("cell_coordinates"));
    }

    run.to_end();
    fmt::print("{}: {} steps of {} on {} cells took {:.3f} s on {}\n{} {:.{}g}\n", solver.text("domain"),
               task.steps,
               !life                   ? "diffusion"
               : run.steered().empty() ? task.rule
                                       : "a steered rule",
               solver.shape("state")[0], run.seconds(), session.device_summary(),
               life ? "Live cells:" : "Total:", solver.read<double>("total")[0], life ? 15 : 7);
    if (pictured) draw(solver, task.output, life, solver.integer("pixels"));
    if (cells) write(*cells, solver, values, dtype);
    if (coordinates) write(*coordinates, map, "cell_coordinates", KEEL_INT64);
    fmt::print("Wrote {}{}\n", task.output, coordinates ? " and " + task.coordinates : "");
    run.report();
  });
}

}  // namespace tools
