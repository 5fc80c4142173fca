#include "record/envelopes.hpp"

#include <keel/for_each.hpp>

namespace ultrasound {
namespace {

constexpr int kP = 3;

struct Rarefaction {
  const float* minimum;
  float scale;
  float* result;
  KEEL_INLINE void operator()(Index i) const { result[i] = scale * keel::larger(0.F, -minimum[i]); }
};

}  // namespace

Envelopes::Envelopes(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
                     Index first_step, Catalogue& catalogue)
    : part_(part), grid_(problem.grid), first_step_(first_step) {
  const auto publish = [&](const std::string& name, auto make) {
    catalogue.add_field(name, [this, name, make, &step = catalogue.step()]() -> const float* {
      if (step <= first_step_)
        throw keel::Error(KEEL_ERROR_STATE,
                          "output `" + name + "` has no value until a step has been recorded");
      return make();
    });
  };
  const bool wants_index = part.requested("mechanical_index");
  const bool wants_safety = wants_index || part.requested("peak_negative_pressure");
  for (int v = 0; v <= kP; ++v) {
    for (const bool upper : {true, false}) {
      const char* const suffix = upper ? "_max_all" : "_min_all";
      if (!is_requested(part, grid_, v, suffix) && !(wants_safety && v == kP && !upper)) continue;
      auto* const field = memory.take<float>(grid_.slab_size());
      (upper ? envelopes_[v].maximum : envelopes_[v].minimum) = field;
      kept_[v] = true;
      catalogue.add_state_field(kVariableNames[v] + std::string(suffix), field);
      publish(kVariableNames[v] + std::string(suffix), [field] { return field; });
    }
  }
  if (!wants_safety) return;
  const auto scaled = [this, result = memory.take<float>(grid_.slab_size())](double scale) {
    return [this, result, scale] {
      keel::for_each(part_, grid_.slab_size(),
                     Rarefaction{envelopes_[kP].minimum, static_cast<float>(scale), result});
      return result;
    };
  };
  publish("peak_negative_pressure", scaled(1));
  // Megapascals over the root of megahertz.
  if (wants_index) publish("mechanical_index", scaled(1e-6 / std::sqrt(part.real("frequency") / 1e6)));
}

void Envelopes::describe(Model& model) const {
  model.velocity_statistics = kept_[0] || kept_[1] || kept_[2] ? 1 : 0;
  model.pressure_statistics = kept_[kP] ? 1 : 0;
}

void Envelopes::reset() {
  for (const Envelope& envelope : envelopes_) {
    keel::fill(part_, envelope.maximum, grid_.slab_size(), -INFINITY);
    keel::fill(part_, envelope.minimum, grid_.slab_size(), INFINITY);
  }
}

void Envelopes::prepare_step(Index step, Fields& fields) const {
  if (step < first_step_) return;
  std::copy_n(envelopes_.begin(), 3, fields.u_envelope);
  fields.p_envelope = envelopes_[kP];
}

}  // namespace ultrasound
