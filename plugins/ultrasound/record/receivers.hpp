// Channels that are weighted sums over grid points: the mean over an element, or the value between points.
// Every part sums its own share of every channel.
#pragma once

#include "footprint.hpp"
#include "record/channels.hpp"

namespace ultrasound {

class Receivers final : public Channels {
 public:
  Receivers(const keel::Part& part, keel::Workspace& memory, Footprints footprints);

  /// The places in a field that this part reads.
  const std::vector<Index>& places() const { return host_places_; }
  void sample(const float* field, float* row) const;

  Index count() const override { return count_; }
  Index own_count() const override { return count_; }
  keel::View assemble(const float* values, Index rows) const override;
  std::vector<float> own_values(const float* row) const override;

 private:
  /// Sum i takes terms starts[i] to starts[i + 1]. Short sums, level upon level, keep a GPU busy and give
  /// the same bits on every run.
  struct Level {
    Index sums;
    const Index* starts;
    float* results;
  };

  keel::Part part_;
  Index count_;
  std::vector<Index> host_places_;
  const Index* places_;
  const float* weights_;
  std::vector<Level> levels_;
  float* assembled_ = nullptr;
};

}  // namespace ultrasound
