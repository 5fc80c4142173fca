#include "view/selection.hpp"

#include "fem/scanner.hpp"
#include "io/lower_case.hpp"

namespace tools::view {
namespace {

double quantity_in(std::string_view text, const std::string& unit, const std::string& flag) {
  constexpr std::array<plot::Prefix, 9> prefixes{{{1, ""},
                                                  {1e-9, "n"},
                                                  {1e-6, "u"},
                                                  {1e-6, "µ"},
                                                  {1e-3, "m"},
                                                  {1e-2, "c"},
                                                  {1e3, "k"},
                                                  {1e6, "M"},
                                                  {1e9, "G"}}};
  double number = 0;
  if (parse_number(text, number)) return number;
  for (const plot::Prefix& prefix :
       std::span(prefixes).first(plot::takes_prefix(unit) ? prefixes.size() : 1)) {
    const std::string suffix = prefix.symbol + unit;
    if (!text.ends_with(suffix)) continue;
    std::string_view digits = text.substr(0, text.size() - suffix.size());
    if (digits.ends_with(' ')) digits.remove_suffix(1);
    if (parse_number(digits, number)) return number * prefix.factor;
  }
  keel::refuse(fmt::format("{} holds {}; expected a number{}", flag, excerpt(text),
                           unit.empty()               ? " with no unit"
                           : plot::takes_prefix(unit) ? fmt::format(" in {0}, or such as 2.5m{0}", unit)
                                                      : " in " + unit));
}

[[noreturn]] void refuse_outside(const std::string& flag, const plot::Scale& axis) {
  keel::refuse(fmt::format("{} is outside the data, whose {} runs {}{}", flag, axis.name,
                           plot::from_to(axis.low, axis.high, axis.unit),
                           plot::takes_prefix(axis.unit) ? "; a bare number is in " + axis.unit : ""));
}

}  // namespace

Span span_in(std::string_view text, const std::string& unit, const std::string& flag) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) keel::refuse(flag + " has no range; expected LOW:HIGH");
  const Span span{quantity_in(text.substr(0, colon), unit, flag),
                  quantity_in(text.substr(colon + 1), unit, flag)};
  if (span.low >= span.high)
    keel::refuse(flag + " runs " + plot::from_to(span.low, span.high, unit) +
                 "; expected the lower end first");
  return span;
}

std::vector<Selection> selections(const Task& task, const std::vector<plot::Scale>& axes) {
  std::vector<Selection> chosen(axes.size());
  const auto for_each = [&](const char* name, const std::vector<std::string>& texts, const auto& apply) {
    for (const std::string& text : texts) {
      const std::string flag = fmt::format("{} {}", name, text);
      const size_t equals = text.find('=');
      const auto axis = std::ranges::find(axes, lower_case(text.substr(0, equals)), &plot::Scale::name);
      if (axis == axes.end() || axis->name.empty()) {
        std::vector<std::string> names;
        for (const plot::Scale& other : axes) {
          if (!other.name.empty()) names.push_back(other.name);
        }
        keel::refuse(
            fmt::format("{} names no axis of the data; expected {}", flag, plot::listed(names, "or")));
      }
      Selection& selection = chosen[axis - axes.begin()];
      if (selection.sliced || selection.projected)
        keel::refuse(
            fmt::format("{} is the second slice or projection along {}; expected one", flag, axis->name));
      apply(selection, *axis, flag, equals == std::string::npos ? "" : text.substr(equals + 1));
    }
  };
  using Text = const std::string&;
  for_each("--crop", task.crops, [](Selection& selection, const plot::Scale& axis, Text flag, Text value) {
    selection.crop = span_in(value, axis.unit, flag);
    if (selection.crop->high < axis.low || selection.crop->low > axis.high) refuse_outside(flag, axis);
  });
  for_each("--slice", task.slices, [](Selection& selection, const plot::Scale& axis, Text flag, Text value) {
    selection.sliced = true;
    if (value.empty()) return;
    const double position = quantity_in(value, axis.unit, flag);
    // The ends may have been rounded, to single precision or in a message.
    const double slack = 1e-3 * (axis.high - axis.low) + 1e-6 * std::abs(position);
    if (position < axis.low - slack || position > axis.high + slack) refuse_outside(flag, axis);
    selection.position = std::clamp(position, axis.low, axis.high);
  });
  for_each("--index", task.indices, [](Selection& selection, const plot::Scale&, Text flag, Text value) {
    selection.sliced = true;
    if (!parse_number(value, selection.index.emplace()))
      keel::refuse(flag + " has no index; expected such as z=40");
  });
  for_each("--project", task.projections,
           [](Selection& selection, const plot::Scale&, Text flag, Text value) {
             selection.projected = true;
             if (!value.empty())
               keel::refuse(flag + " has a value; expected an axis alone, with --crop or --statistic");
           });
  return chosen;
}

size_t find_field(const std::vector<std::string>& names, const std::string& wanted, const std::string& path) {
  if (wanted.empty()) return 0;
  const auto found = std::ranges::find(names, wanted);
  if (found == names.end())
    keel::refuse(fmt::format("{} has no field `{}`; it has {}", path, wanted, plot::listed(names, "and")));
  return found - names.begin();
}

void refuse_flags(std::initializer_list<std::pair<const char*, bool>> flags, const std::string& what) {
  for (const auto& [flag, given] : flags) {
    if (given) keel::refuse(fmt::format("{} does not apply to {}", flag, what));
  }
}

}  // namespace tools::view
