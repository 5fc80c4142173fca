#include "job/lists.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tools::job {
namespace {

/// In cells. A boundary that falls on a grid point must not depend on rounding.
constexpr double kSlack = 1e-6;

void require_list(const Json& list, const std::string& name) {
  if (!list.is_array() || list.empty())
    keel::refuse("`" + name + "` must be a list of objects, with at least one");
}

std::string entry_name(const std::string& list, size_t index) {
  return fmt::format("entry {} of `{}`", index + 1, list);
}

/// `width` numbers, or one number if that is 0.
std::vector<double> numbers_of(const Json& object, const std::string& key, int width,
                               const std::string& where) {
  if (!object.contains(key)) keel::refuse(where + " needs `" + key + "`");
  Numbers numbers = read_numbers(object[key], "`" + key + "` in " + where);
  if (numbers.shape == (width > 0 ? hdf5::Shape{width} : hdf5::Shape{})) return std::move(numbers.values);
  keel::refuse(fmt::format("`{}` in {} must be {}", key, where,
                           width > 0 ? fmt::format("a list of {} numbers", width) : "one number"));
}

/// Lends one key of every entry as input `input`, if any entry has it. Without `otherwise`, all must then.
void lend_column(const Json& list, const std::string& list_name, const std::string& key, int width,
                 const std::vector<double>& otherwise, const std::string& input, LentArrays& arrays) {
  if (std::none_of(list.begin(), list.end(), [&](const Json& entry) { return entry.contains(key); })) return;
  std::vector<double> values;
  for (size_t i = 0; i < list.size(); ++i) {
    const std::vector<double> row = list[i].contains(key) || otherwise.empty()
                                        ? numbers_of(list[i], key, width, entry_name(list_name, i))
                                        : otherwise;
    values.insert(values.end(), row.begin(), row.end());
  }
  arrays.lend(input, std::move(values),
              width > 0 ? hdf5::Shape{std::ssize(list), width} : hdf5::Shape{std::ssize(list)});
}

}  // namespace

void lend_elements(const Json& elements, int dimensions, LentArrays& arrays) {
  static const std::vector<Json> shape_names{"point", "rectangle", "disc", "arc", "bowl"};
  require_list(elements, "elements");
  std::vector<int64_t> shapes;
  for (const Json& element : elements) {
    const std::string where = entry_name("elements", shapes.size());
    require_keys(
        element,
        {"shape", "position", "normal", "tangent", "width", "height", "radius", "delay", "apodisation"},
        where);
    numbers_of(element, "position", dimensions, where);
    shapes.push_back(std::find(shape_names.begin(), shape_names.end(), element.value("shape", Json())) -
                     shape_names.begin());
    if (shapes.back() == std::ssize(shape_names))
      keel::refuse(where + " needs a `shape`: point, rectangle, disc, arc or bowl");
  }
  arrays.lend("element_shapes", std::move(shapes), {std::ssize(elements)});
  const auto column = [&](const std::string& key, int width, const std::vector<double>& otherwise) {
    lend_column(elements, "elements", key, width, otherwise, "element_" + key, arrays);
  };
  column("position", dimensions, {});
  column("normal", dimensions, dimensions == 3 ? std::vector<double>{1, 0, 0} : std::vector<double>{1, 0});
  column("tangent", dimensions, {});
  for (const char* key : {"width", "height", "radius", "delay"}) column(key, 0, {0});
  column("apodisation", 0, {1});
}

std::map<std::string, int64_t> lend_tissues(const Json& tissues, LentArrays& arrays) {
  require_list(tissues, "tissues");
  std::map<std::string, int64_t> named;
  std::vector<int64_t> labels;
  for (const Json& tissue : tissues) {
    const std::string where = entry_name("tissues", labels.size());
    require_keys(tissue, {"name", "label", "c0", "rho0", "BonA", "alpha_coeff"}, where);
    const double label = tissue.contains("label") ? numbers_of(tissue, "label", 0, where)[0]
                                                  : static_cast<double>(labels.size());
    if (label != std::trunc(label) || label < 0 || label > UINT16_MAX)
      keel::refuse(fmt::format("`label` in {} is {}; expected a whole number from 0 to 65535", where, label));
    labels.push_back(static_cast<int64_t>(label));
    named.try_emplace("", labels.back());
    if (tissue.contains("name") &&
        (!tissue["name"].is_string() || !named.try_emplace(tissue["name"], labels.back()).second)) {
      keel::refuse("`name` in " + where + " must be a text that no other tissue has");
    }
  }
  arrays.lend("tissue_label", std::move(labels), {std::ssize(tissues)});
  for (const char* key : {"c0", "rho0", "BonA"}) lend_column(tissues, "tissues", key, 0, {}, key, arrays);
  lend_column(tissues, "tissues", "alpha_coeff", 0, {0}, "alpha_coeff", arrays);
  return named;
}

Regions::Regions(const Json& job, const std::map<std::string, int64_t>& labels,
                 const keel::api::Solver& solver)
    : shape_{solver.integer("Nz"), solver.integer("Ny"), solver.integer("Nx")}, background_(labels.at("")) {
  const int dimensions = shape_[0] > 1 ? 3 : 2;
  const auto vector = [&](const Json& object, const std::string& key, double otherwise,
                          const std::string& where) {
    Vector result{otherwise, otherwise, otherwise};
    if (object.contains(key))
      std::copy_n(numbers_of(object, key, dimensions, where).begin(), dimensions, result.begin());
    return result;
  };
  first_point_ = vector(job, "origin", 0, "the job");
  for (int c = 0; c < 3; ++c)
    spacing_[c] =
        solver.real(job.contains(fmt::format("d{}", "xyz"[c])) ? fmt::format("d{}", "xyz"[c]) : "dx");
  if (job.contains("regions")) require_list(job["regions"], "regions");
  for (const Json& region : job.value("regions", Json::array())) {
    const std::string where = entry_name("regions", regions_.size());
    require_keys(region, {"tissue", "from", "to", "centre", "radius"}, where);
    const Json name = region.value("tissue", Json());
    if (!name.is_string() || !labels.contains(name))
      keel::refuse(
          fmt::format("`tissue` in {} is {:.60}; expected the name of one of `tissues`", where, name.dump()));
    const bool round = region.contains("centre") || region.contains("radius");
    if (round) numbers_of(region, "centre", dimensions, where);
    regions_.push_back({labels.at(name), vector(region, "from", -HUGE_VAL, where),
                        vector(region, "to", HUGE_VAL, where), vector(region, "centre", 0, where),
                        round ? numbers_of(region, "radius", 0, where)[0] : HUGE_VAL});
    if (regions_.back().radius <= 0 ||
        std::ranges::any_of(span_of(regions_.back()), [](keel::Interval span) { return span.size() <= 0; }))
      keel::refuse(
          where +
          " holds no point of the grid; lengths are in metres, `from` is below `to`, and `radius` above 0");
  }
  const keel::Interval planes = solver.local_planes();
  shape_[3 - dimensions] = planes.size();
  first_point_[dimensions - 1] += static_cast<double>(planes.begin) * spacing_[dimensions - 1];
}

std::array<keel::Interval, 3> Regions::span_of(const Region& region) const {
  std::array<keel::Interval, 3> span;
  for (int c = 0; c < 3; ++c) {
    const auto index = [&](double position) {
      return static_cast<int64_t>(std::clamp(std::ceil((position - first_point_[c]) / spacing_[c] - kSlack),
                                             0.0, static_cast<double>(shape_[2 - c])));
    };
    span[c] = {index(std::max(region.low[c], region.centre[c] - region.radius)),
               index(std::min(region.high[c], region.centre[c] + region.radius + spacing_[c]))};
  }
  return span;
}

std::vector<uint16_t> Regions::paint() const {
  std::vector<uint16_t> labels(keel::api::element_count(shape_), background_);
  for (const Region& region : regions_) {
    const std::array<keel::Interval, 3> span = span_of(region);
    const auto offset = [&](int c, int64_t i) {
      return std::pow(first_point_[c] + static_cast<double>(i) * spacing_[c] - region.centre[c], 2);
    };
    const double reach = std::pow(std::max(0.0, region.radius + kSlack * spacing_[0]), 2);
    for (int64_t z = span[2].begin; z < span[2].end; ++z) {
      for (int64_t y = span[1].begin; y < span[1].end; ++y) {
        for (int64_t x = span[0].begin; x < span[0].end; ++x) {
          if (offset(0, x) + offset(1, y) + offset(2, z) <= reach)
            labels[(z * shape_[1] + y) * shape_[2] + x] = region.label;
        }
      }
    }
  }
  return labels;
}

}  // namespace tools::job
