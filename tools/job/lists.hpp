// The lists of a job file, which become the solver's arrays: elements, tissues, and regions of tissue.
#pragma once

#include "io/arrays.hpp"
#include "job/json_file.hpp"

#include <map>

namespace tools::job {

void lend_elements(const Json& elements, int dimensions, LentArrays& arrays);

/// Returns the label of each tissue that has a name, and the first tissue's under the empty name.
std::map<std::string, int64_t> lend_tissues(const Json& tissues, LentArrays& arrays);

/// Paints a label volume: the first tissue everywhere, and then each region in turn.
class Regions {
 public:
  Regions(const Json& job, const std::map<std::string, int64_t>& labels, const keel::api::Solver& solver);

  /// Of the planes that this process needs.
  const hdf5::Shape& shape() const { return shape_; }
  std::vector<uint16_t> paint() const;

 private:
  using Vector = std::array<double, 3>;

  /// The points from `low` up to, but not including, `high` that lie within `radius` of `centre`.
  struct Region {
    int64_t label;
    Vector low;
    Vector high;
    Vector centre;
    double radius;
  };

  /// The points along x, y and z that its bounding box holds.
  std::array<keel::Interval, 3> span_of(const Region& region) const;

  Vector spacing_{};
  Vector first_point_{};
  hdf5::Shape shape_;
  int64_t background_;
  std::vector<Region> regions_;
};

}  // namespace tools::job
