// The host's side of the plugin ABI.
#pragma once

#include "core/context.hpp"
#include "core/settings.hpp"

/// A solver's presence on one seat.
struct keel_part {
  keel::Context& context;
  keel::Seat& seat;
  const keel::Schema& schema;
  keel::Settings& settings;
  const keel_solver_class& type;
  keel_part_info info;
  void* instance = nullptr;
  /// While estimating, derived values are not the solver's own.
  bool estimating = false;
};

namespace keel {

extern const keel_host kHostServices;

}  // namespace keel
