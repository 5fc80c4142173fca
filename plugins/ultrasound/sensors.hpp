// The sensor points, and how their values get from the parts that hold them into the user's order.
#pragma once

#include "points.hpp"

#include <keel/plugin.hpp>

namespace ultrasound {

class Sensors {
 public:
  /// Checks the points, and takes memory for them if they are `used`. `most_rows` bounds the rows of a read.
  Sensors(const keel::Part& part, keel::Workspace& memory, const Grid& grid, bool used, Index most_rows);

  void load();

  Index count() const { return count_; }
  /// This part's sensors, in the user's order, and their places in a field.
  Index own_count() const { return counts_[part_.index()]; }
  const Index* places() const { return places_; }
  /// For each row of the slab, whether it holds a sensor.
  const unsigned char* rows() const { return rows_; }

  /// Takes up to `rows` rows of this part's values from every part. Returns them as rows of all the sensors
  /// on the first part, and with no data on the others.
  keel::View assemble(const float* values, Index rows) const;

 private:
  keel::Part part_;
  const Grid& grid_;
  Points points_;
  Index count_ = 0;
  std::vector<Index> counts_;
  Index* places_ = nullptr;
  unsigned char* rows_ = nullptr;

  /// On the first of several parts: rows as they arrive, each column's number, and rows in order.
  Index assembled_rows_ = 0;
  float* arrived_ = nullptr;
  int* numbers_ = nullptr;
  float* assembled_ = nullptr;
};

}  // namespace ultrasound
