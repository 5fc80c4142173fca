// What a host has told a solver, checked against the solver's schema.
#pragma once

#include "core/arrays.hpp"

#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <variant>

namespace keel {

using Value = std::variant<int64_t, double, std::string>;

class Schema {
 public:
  explicit Schema(const keel_solver_class& solver);

  const std::string& solver() const { return solver_; }
  const std::vector<const keel_item*>& items() const { return items_; }
  /// Throws if there is no such item in any of `roles`, suggesting the nearest name.
  const keel_item& find(const std::string& name, std::initializer_list<int> roles) const;

 private:
  std::string solver_;
  std::vector<const keel_item*> items_;
  std::unordered_multimap<std::string_view, const keel_item*> by_name_;
};

/// `value` in the item's own type. Throws if it has none there, or is out of range.
Value checked_value(const keel_item& item, const Value& value);

/// Text from which `checked_value` gives the same bits.
std::string value_text(const Value& value);
/// Throws if an input of integers is given other elements.
void require_element_type(const keel_item& item, const View& view);

struct InputArray {
  View view;
  /// Holds the elements of an input that was given as one number, or by steering.
  std::shared_ptr<void> storage;
  Extremes extremes;

  bool lacks_data() const { return view.data == nullptr && view.size() > 0; }
  static InputArray uniform(const keel_item& item, const Value& value);
  /// Finds the extremes. Throws, naming the first offending entry, unless every element is in range.
  void survey(const keel_item& item, Arrays& arrays);
};

struct Settings {
  std::map<std::string, Value> options;
  /// Values that the solver derived for options during `prepare`.
  std::map<std::string, Value> resolved;
  std::map<std::string, InputArray> inputs;
  std::set<std::string> requested;

  /// As set, or else the default.
  std::optional<Value> option(const keel_item& item) const;
  void require_complete(const Schema& schema) const;
  /// Of everything that makes up the problem. The inputs must have been surveyed.
  uint64_t fingerprint(const Schema& schema) const;
  /// The same without the contents of arrays of several dimensions, of which a rank may hold only its planes.
  uint64_t outline(const Schema& schema) const;
};

}  // namespace keel
