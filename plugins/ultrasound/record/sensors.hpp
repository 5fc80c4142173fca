// Sensors on grid points. Each lies in one part's slab.
#pragma once

#include "points.hpp"
#include "record/channels.hpp"

namespace ultrasound {

class Sensors final : public Channels {
 public:
  /// Checks the points, and takes memory for them if they are `used`.
  Sensors(const keel::Part& part, keel::Workspace& memory, const Grid& grid, bool used);

  /// Returns the places of this part's sensors in a field.
  std::vector<Index> load();
  /// The same on the device, in the user's order.
  const Index* places() const { return places_; }

  Index count() const override { return count_; }
  Index own_count() const override { return counts_[part_.index()]; }
  keel::View assemble(const float* values, Index rows) const override;
  std::vector<float> own_values(const float* row) const override;

 private:
  keel::Part part_;
  const Grid& grid_;
  Points points_;
  Index count_ = 0;
  std::vector<Index> counts_;
  std::vector<int> own_numbers_;
  Index* places_ = nullptr;

  /// On the first of several parts: rows as they arrive, each column's number, and rows in order.
  float* arrived_ = nullptr;
  int* numbers_ = nullptr;
  float* assembled_ = nullptr;
};

}  // namespace ultrasound
