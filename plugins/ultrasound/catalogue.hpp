// Every array that can be read from a solver: its outputs, and the arrays of its saved state.
#pragma once

#include "grid.hpp"

#include <keel/plugin.hpp>

#include <functional>
#include <map>

namespace ultrasound {

class Catalogue {
 public:
  using Shape = std::vector<Index>;

  struct Entry {
    std::function<Shape()> shape;
    std::function<keel::Piece(Interval rows)> read;
    /// Only the arrays of the state have it.
    std::function<void(const keel::SavedRows&)> restore{};
  };

  /// `step` is the solver's count of the steps taken.
  Catalogue(const keel::Part& part, const Grid& grid, const Index& step)
      : part_(part), grid_(grid), step_(step) {}

  const Index& step() const { return step_; }
  void add(const std::string& name, Entry entry);
  /// The names are those of the saved format, so they must not change.
  void add_state(const std::string& name, Entry entry);
  /// An output of the user's points of a field, which `make` queues and returns. With `layers`, that many
  /// fields lie end to end and make a last axis.
  void add_field(const std::string& name, std::function<const float*()> make, Index layers = 0);
  /// The run has moved, so fields must be made afresh.
  void forget() { made_ = {}; }
  /// A small table that every part has on the host.
  void add_table(const std::string& name, Shape shape, std::function<std::vector<double>()> make);
  /// A field of the state, absorbing layer included. If it is not kept as it is saved, `before_save` and
  /// `after_restore` convert it. Does nothing with a null field.
  void add_state_field(const std::string& name, float* field, std::function<void()> before_save = {},
                       std::function<void()> after_restore = {});

  const Entry& at(const std::string& name) const;
  const std::vector<std::string>& state_names() const { return state_names_; }

 private:
  keel::Part part_;
  const Grid& grid_;
  const Index& step_;
  std::map<std::string, Entry> entries_;
  std::vector<std::string> state_names_;
  std::vector<double> table_;
  /// The field that was read last. Others may share its memory.
  struct Made {
    std::string name;
    const float* field = nullptr;
  } made_;
};

}  // namespace ultrasound
