#include "source/sources.hpp"

#include "run_kernel.hpp"
#include "source/element_drive.hpp"
#include "source/point_drive.hpp"

namespace ultrasound {
namespace {

struct alignas(16) Four {
  float values[4];
};

bool transmits(const keel::Part& part) {
  return part.input("element_signal") || part.input("element_pressure");
}

/// Refuses inputs that shape a transmit, if there is none.
void require_transmit(const keel::Part& part) {
  if (transmits(part)) return;
  for (const std::string name : {"focus", "steering", "element_delay", "element_apodisation"}) {
    if (part.input(name))
      keel::refuse("input `" + name +
                   "` is set, but the elements do not transmit; set `element_signal` or `element_pressure`");
  }
}

}  // namespace

Sources::Sources(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
                 const std::vector<Element>& elements, Catalogue& catalogue)
    : part_(part), grid_(problem.grid) {
  if (transmits(part)) {
    if (elements.empty())
      keel::refuse("the elements have a signal or a pressure, but input `element_position` is not set");
    if (part.input("p_source_input") && part.choice("p_source_mode") == "dirichlet")
      keel::refuse("a Dirichlet `p_source_input` cannot be combined with transmitting elements");
    targets_[kPressureTarget].drives.push_back(
        std::make_unique<ElementDrive>(part, memory, problem, elements, catalogue));
  }
  require_transmit(part);
  add_point_drives(memory, problem);
  targets_[1].radial = grid_.axes[2].radial;
  for (Target& target : targets_) {
    if (target.drives.empty()) continue;
    target.field = memory.take<float>(grid_.slab_size());
    if (!target.corrected()) target.rows = memory.take<unsigned char>(grid_.slab_rows());
  }
}

void Sources::add_point_drives(keel::Workspace& memory, const Problem& problem) {
  const auto add = [&](const std::string& signal, const std::string& kind, int target, bool transducer) {
    if (!part_.input(signal)) return false;
    const std::string chosen = transducer ? "" : part_.choice(kind + "_source_mode");
    const Mode mode = chosen == "dirichlet"  ? Mode::dirichlet
                      : chosen == "additive" ? Mode::corrected
                                             : Mode::additive;
    targets_[target].drives.push_back(std::make_unique<PointDrive>(
        part_, memory, problem, signal, kind + "_source_index", target, mode, transducer));
    return true;
  };
  if (grid_.dimensions == 2 && part_.input("uz_source_input"))
    keel::refuse("input `uz_source_input` needs a 3D grid, and `Nz` is 1");
  bool moves = false;
  for (int c = 0; c < grid_.dimensions; ++c)
    moves |= add("u" + grid_.along(c).letter + "_source_input", "u", c, false);
  moves |= add("transducer_source_input", "u", 0, true);
  const bool presses = add("p_source_input", "p", kPressureTarget, false);
  if (part_.input("delay_mask") && !part_.input("transducer_source_input"))
    keel::refuse("input `delay_mask` is set, but not `transducer_source_input`");
  if (!moves && part_.input("u_source_index"))
    keel::refuse("input `u_source_index` is set, but no signal for its points");
  if (!presses && part_.input("p_source_index"))
    keel::refuse("input `p_source_index` is set, but not `p_source_input`");
}

void Sources::describe(Model& model, Extras& extras) const {
  for (int t = 0; t < std::ssize(targets_); ++t) {
    (t == kPressureTarget ? model.pressure_source : model.velocity_source) |=
        targets_[t].drives.empty() ? 0 : 1;
    extras.source_correction |= targets_[t].corrected();
  }
}

void Sources::load(Schedule& schedule, Map speed) {
  update(speed, "");
  for (Target& target : targets_) {
    keel::fill(part_, target.field, grid_.slab_size(), target.corrected() ? 0 : NAN);
    if (target.rows != nullptr) part_.upload(target.rows, grid_.rows_holding(target.drives[0]->places()));
    if (target.has_fixed_pattern()) {
      target.drives[0]->scatter(std::nullopt, speed, target.field, false);
      schedule.correct_source(target.field, target.radial);
    }
  }
}

void Sources::update(Map speed, const std::string& item) {
  require_transmit(part_);
  for (Target& target : targets_) {
    for (const auto& drive : target.drives) drive->load(speed, item);
  }
  gain_ = static_cast<float>(part_.real("source_gain"));
}

double Sources::pressure_bound() const {
  double bound = 0;
  for (const Target& target : targets_) {
    for (const auto& drive : target.drives) bound += drive->pressure_bound();
  }
  return bound * std::abs(gain_);
}

Injection Sources::injection(const Target& target, Index step, Schedule& schedule, Map speed) const {
  Injection result{nullptr, target.rows, nullptr, gain_, 1};
  for (const bool corrected : {true, false}) {
    for (const auto& drive : target.drives) {
      if (!drive->plays_at(step) || (drive->mode() == Mode::corrected) != corrected) continue;
      if (target.has_fixed_pattern()) return {target.field, nullptr, drive->common_sample(step), gain_, 1};
      const bool first = result.field == nullptr;
      // The correction spreads a source over the whole field; otherwise only its own points ever change.
      if (first && target.corrected())
        run_kernel(part_, "clear source", grid_.slab_size() / 4, {16},
                   keel::Fill<Four>{reinterpret_cast<Four*>(target.field), {}});
      drive->scatter(step, speed, target.field, !first);
      if (drive->mode() == Mode::dirichlet) result.keep = 0;
      result.field = target.field;
    }
    if (corrected && result.field != nullptr) schedule.correct_source(target.field, target.radial);
  }
  return result;
}

void Sources::prepare_step(Index step, Schedule& schedule, Fields& fields) const {
  for (int c = 0; c < 3; ++c) fields.velocity_source[c] = injection(targets_[c], step, schedule, fields.c0);
  fields.pressure_source = injection(targets_[kPressureTarget], step, schedule, fields.c0);
}

}  // namespace ultrasound
