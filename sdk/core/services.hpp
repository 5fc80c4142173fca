// The host's side of the plugin ABI.
#pragma once

#include "core/context.hpp"
#include "core/profiler.hpp"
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
  /// Null unless the solver is being profiled.
  std::unique_ptr<keel::Profiler> profiler{};
  std::optional<keel::ProfileTotals> last_profile{};

  int seat_index() const { return info.index - info.first_local; }
  /// `Arrays::copy`, with its traffic noted.
  void copy(const keel::View& to, const keel::View& from) const;
};

namespace keel {

extern const keel_host kHostServices;

}  // namespace keel
