// What the flags ask of each axis.
#pragma once

#include "plot/scale.hpp"
#include "view/task.hpp"

#include <optional>

namespace tools::view {

struct Span {
  double low;
  double high;
};

struct Selection {
  bool sliced = false;
  bool projected = false;
  /// Of a slice. With neither, it is for the drawing to choose.
  std::optional<double> position;
  std::optional<int64_t> index;
  std::optional<Span> crop;
};

/// One for each of `axes`, whose ends bound what may be asked for. Axes without a name take no flags.
std::vector<Selection> selections(const Task& task, const std::vector<plot::Scale>& axes);

/// Reads LOW:HIGH, whose numbers may carry `unit` with an SI prefix. `flag` is for messages.
Span span_in(std::string_view text, const std::string& unit, const std::string& flag);

/// Such as "z = 12 mm".
inline std::string equation(const std::string& name, double value, const std::string& unit) {
  return name + " = " + plot::quantity(value, unit);
}

template <class Field>
std::vector<std::string> names_of(const std::vector<Field>& fields) {
  std::vector<std::string> names(fields.size());
  std::ranges::transform(fields, names.begin(), &Field::name);
  return names;
}

/// The place of the field `wanted` among `names`, by default the first. An unknown one is refused, with a
/// list.
size_t find_field(const std::vector<std::string>& names, const std::string& wanted, const std::string& path);

/// Throws if a flag was given that has no meaning for `what`.
void refuse_flags(std::initializer_list<std::pair<const char*, bool>> flags, const std::string& what);

}  // namespace tools::view
