// What runs the passes of the schedule on one device.
#pragma once

#include "step/spectral.hpp"

#include <keel/fft/slabs.hpp>

#include <memory>
#include <set>

namespace ultrasound {

class Executor {
 public:
  virtual ~Executor() = default;
  virtual const char* name() const = 0;
  /// Whether column passes take the part's own planes from its slab, so that they need not be transposed.
  virtual bool reads_own_planes_in_place() const { return false; }

  /// Queues a pass over some planes of the slab, counted from its first.
  virtual void run_planes(const PlanePass& pass, const Fields& fields, Interval planes) = 0;
  /// Queues a forward transform across the planes, the terms, and an inverse transform, for some columns.
  virtual void run_columns(const Terms& terms, Interval columns) = 0;

  /// Nothing but the passes of one step is queued between these two, so the executor may hold them back until
  /// the second.
  virtual void begin_step() {}
  virtual void end_step() {}
};

/// What an executor is built for.
struct Workload {
  Model model;
  Spectra spectra;
  /// The passes will be called on its chunks.
  const keel::fft::SlabGeometry& slabs;
  /// The kinds of stage and of radial factor that the schedule uses.
  std::set<int> stages;
  std::set<int> radials;
};

/// Each back end has its own. `choice` is the value of option `executor`.
std::unique_ptr<Executor> make_executor(const keel::Part& part, keel::Workspace& memory, const Workload& work,
                                        const std::string& choice);

}  // namespace ultrasound
