#include "core/settings.hpp"

#include "core/text.hpp"

#include <keel/detail/tables.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace keel {
namespace {

const char* role_name(int role) {
  return role == KEEL_ROLE_OPTION ? "option" : role == KEEL_ROLE_INPUT ? "input" : "output";
}

std::string title(const keel_item& item) { return fmt::format("{} `{}`", role_name(item.role), item.name); }

bool in_range(const keel_item& item, Extremes values) {
  const bool open = (item.flags & KEEL_ITEM_ABOVE_MINIMUM) != 0;
  return (open ? values.minimum > item.minimum : values.minimum >= item.minimum) &&
         values.maximum <= item.maximum;
}

/// Limits that are only those of the number's type are shown if `value` is beyond them.
std::string range_text(const keel_item& item, double value) {
  std::string text = item.type == KEEL_TYPE_INT ? "a whole number" : "a finite number";
  const bool finite = std::isfinite(value);
  const bool has_minimum = item.minimum > -FLT_MAX || (finite && value < item.minimum);
  const double maximum = item.type == KEEL_TYPE_INT ? smaller(item.maximum, 9e18) : item.maximum;
  if (has_minimum) {
    text += fmt::format(" {} {}", (item.flags & KEEL_ITEM_ABOVE_MINIMUM) != 0 ? "above" : "of at least",
                        item.minimum);
  }
  if (item.maximum < FLT_MAX || (finite && value > maximum))
    text += fmt::format(" {} at most {}", has_minimum ? "and" : "of", maximum);
  return text;
}

uint64_t digest_of(const std::string& text) {
  uint64_t digest = 0;
  for (const char letter : text) digest = mix(digest, static_cast<unsigned char>(letter));
  return digest;
}

std::optional<double> as_real(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return parse_number<double>(*text);
  const auto* whole = std::get_if<int64_t>(&value);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
}

}  // namespace

Schema::Schema(const keel_solver_class& solver) : solver_(solver.name), items_(detail::items_of(solver)) {
  for (const keel_item* item : items_) by_name_.emplace(item->name, item);
}

const keel_item& Schema::find(const std::string& name, std::initializer_list<int> roles) const {
  const auto [first, last] = by_name_.equal_range(name);
  for (const int role : roles) {
    for (auto named = first; named != last; ++named) {
      if (named->second->role == role) return *named->second;
    }
  }
  const char* wanted = role_name(*roles.begin());
  if (first != last)
    refuse(fmt::format("`{}` is an {}, not an {}", name, role_name(first->second->role), wanted));
  std::vector<std::string> known;
  for (const keel_item* item : items_) {
    if (std::ranges::count(roles, item->role) > 0) known.emplace_back(item->name);
  }
  refuse(fmt::format("solver `{}` has no {} `{}`; {}", solver_, wanted, name, suggest(name, known)));
}

std::string value_text(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

void require_element_type(const keel_item& item, const View& view) {
  if (item.type == KEEL_TYPE_INT && view.dtype.code == KEEL_DTYPE_FLOAT)
    refuse(title(item) + " has floating-point elements; expected integers");
}

Value checked_value(const keel_item& item, const Value& value) {
  const auto received = [&] { return title(item) + " is " + value_text(value); };
  if (item.type == KEEL_TYPE_CHOICE) {
    const std::vector<std::string> choices = split(item.form, '|');
    const auto* text = std::get_if<std::string>(&value);
    if (text != nullptr && std::count(choices.begin(), choices.end(), *text) > 0) return value;
    refuse(fmt::format("{}; expected one of: {}", received(), fmt::join(choices, ", ")));
  }
  const std::optional<double> real = as_real(value);
  const bool whole = real && *real == std::trunc(*real) && std::abs(*real) < 0x1p63;
  if (!real || !in_range(item, {*real, *real}) || (item.type == KEEL_TYPE_INT && !whole)) {
    refuse(received() + "; expected " + range_text(item, real.value_or(0)));
  }
  if (item.type == KEEL_TYPE_REAL) return *real;
  // Whole numbers above 2^53 keep their last digits.
  const auto* text = std::get_if<std::string>(&value);
  if (const auto exact = text != nullptr ? parse_number<int64_t>(*text) : std::nullopt) return *exact;
  return std::holds_alternative<int64_t>(value) ? value : Value(static_cast<int64_t>(*real));
}

InputArray InputArray::uniform(const keel_item& item, const Value& value) {
  const auto hold = [](auto number) {
    const auto storage = std::make_shared<decltype(number)>(number);
    return InputArray{View::of(storage.get(), kHost, {}), storage, {}};
  };
  const Value checked = checked_value(item, value);
  return item.type == KEEL_TYPE_INT ? hold(std::get<int64_t>(checked)) : hold(std::get<double>(checked));
}

void InputArray::survey(const keel_item& item, Arrays& arrays) {
  if (lacks_data()) refuse(title(item) + " has a shape but no data");
  if ((item.flags & KEEL_ITEM_SELF_CHECKED) != 0) return;
  extremes = arrays.survey(view);
  if (in_range(item, extremes)) return;

  View bad = view;
  Index entry = 0;
  for (int axis = 0; axis < view.rank; ++axis) {
    Interval range{0, view.shape[axis]};
    while (range.size() > 1) {
      const Interval lower{range.begin, range.begin + range.size() / 2};
      range = in_range(item, arrays.survey(bad.slice(axis, lower))) ? Interval{lower.end, range.end} : lower;
    }
    bad = bad.slice(axis, range);
    entry = entry * view.shape[axis] + range.begin;
  }
  const Extremes value = arrays.survey(bad);
  const std::string text = value.minimum == value.maximum ? fmt::format("{:.9g}", value.minimum) : "NaN";
  const std::string where = view.size() > 1 ? fmt::format(" at entry {} of {}", entry + 1, view.size()) : "";
  refuse(fmt::format("{} is {}{}; expected {}", title(item), text, where, range_text(item, value.minimum)));
}

std::optional<Value> Settings::option(const keel_item& item) const {
  if (const auto set = options.find(item.name); set != options.end()) return set->second;
  if (*item.fallback != '\0') return checked_value(item, item.fallback);
  return std::nullopt;
}

uint64_t Settings::fingerprint(const Schema& schema) const {
  // A sum over what has been set, so that items added to a schema later leave earlier fingerprints valid.
  uint64_t sum = digest_of(schema.solver());
  for (const auto& [name, value] : options) {
    const keel_item& item = schema.find(name, {KEEL_ROLE_OPTION});
    if ((item.flags & KEEL_ITEM_INCIDENTAL) != 0 || value == Settings().option(item)) continue;
    const auto* text = std::get_if<std::string>(&value);
    sum +=
        mix(text != nullptr ? digest_of(*text) : std::bit_cast<uint64_t>(*as_real(value)), digest_of(name));
  }
  for (const auto& [name, array] : inputs)
    sum += mix(array.extremes.digest + digest_of(array.view.squeezed().shape_text()), digest_of(name));
  for (const std::string& name : requested) sum += mix(0, digest_of(name));
  return sum;
}

uint64_t Settings::outline(const Schema& schema) const {
  Settings common = *this;
  for (auto& [name, array] : common.inputs) {
    if (array.view.rank > 1) array = {};
  }
  return common.fingerprint(schema);
}

void Settings::require_complete(const Schema& schema) const {
  for (const keel_item* item : schema.items()) {
    if ((item->flags & KEEL_ITEM_REQUIRED) != 0 && !options.contains(item->name) &&
        !inputs.contains(item->name)) {
      refuse(title(*item) + " is required and has not been set");
    }
  }
}

}  // namespace keel
