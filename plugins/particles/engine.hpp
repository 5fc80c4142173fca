// The work of one part of any of the solvers, in the task's precision, on this module's back end.
#pragma once

#include "task.hpp"

#include <keel/plugin.hpp>

#include <memory>

namespace particles {

/// This part's rows of an output, and which of all its rows those are.
struct Slab {
  keel::View view;
  Interval rows;
  Index total;
};

class Engine {
 public:
  virtual ~Engine() = default;

  /// Reads every input.
  virtual void load() = 0;
  /// A refusal of either changes nothing.
  virtual void update(const std::string& input) = 0;
  /// Makes ready for the task to become `next`, which differs only in its live options.
  virtual void admit(const Task& next) = 0;
  virtual void search() = 0;
  /// Valid until the next call. Before a search, results have their shapes but no values.
  virtual Slab output(const std::string& name, bool with_values) = 0;
};

/// `task` must outlive it. Takes no device memory yet, but adds what it expects to `memory`.
std::unique_ptr<Engine> make_engine(const Part& part, const Task& task, keel::Workspace& memory);

}  // namespace particles
