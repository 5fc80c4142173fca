// A set of places at which values are recorded, and how those get from the parts into the user's order.
#pragma once

#include "catalogue.hpp"

namespace ultrasound {

class Channels {
 public:
  virtual ~Channels() = default;
  virtual Index count() const = 0;
  /// The values that this part keeps for one row.
  virtual Index own_count() const = 0;
  /// Takes up to `rows` rows of this part's values from every part. Returns them as rows of all the channels
  /// on the first part, and with no data on the others.
  virtual keel::View assemble(const float* values, Index rows) const = 0;
  /// The reverse, on the host, for one row.
  virtual std::vector<float> own_values(const float* row) const = 0;

 protected:
  /// How many rows to assemble at once, which bounds the memory that that takes.
  Index rows_at_once() const {
    return std::clamp<Index>((Index{1} << 18) / std::max<Index>(count(), 1), 1, 1024);
  }
};

}  // namespace ultrasound
