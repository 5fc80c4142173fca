// Options, inputs and wanted outputs, read from their text as a solver's schema directs.
#pragma once

#include "run/commands.hpp"

#include <map>

namespace tools {

/// The two sides of NAME=VALUE. The second is empty if there is no such sign.
std::pair<std::string, std::string> name_and_value(const std::string& text);
/// The item that `--set` means by `name`; null if there is none.
const keel_item* settable(const keel::api::Solver& solver, const std::string& name);

struct Problem {
  /// Its elements leave no gaps.
  struct Array {
    keel::View view;
    std::shared_ptr<const void> owner;
  };

  Problem() = default;
  /// Opens the task's files. `solver` gives only the schema.
  Problem(const keel::api::Solver& solver, const RunTask& task);
  /// The problem must outlive the solver's use of its arrays.
  void give_to(keel::api::Solver& solver) const;

  /// Options, and inputs of one value.
  std::map<std::string, std::string> values;
  std::map<std::string, Array> arrays;
  std::vector<std::string> outputs;
  std::vector<std::string> files;
};

}  // namespace tools
