#include "sensors.hpp"

#include <keel/for_each.hpp>

namespace ultrasound {
namespace {

/// About how many values the first part assembles at once.
constexpr Index kAssembledValues = Index{1} << 22;

struct PutInOrder {
  const float* arrived;
  const int* numbers;
  Index count;
  float* assembled;

  KEEL_INLINE void operator()(Index i) const { assembled[i - i % count + numbers[i % count]] = arrived[i]; }
};

}  // namespace

Sensors::Sensors(const keel::Part& part, keel::Workspace& memory, const Grid& grid, bool used,
                 Index most_rows)
    : part_(part), grid_(grid), counts_(part.count()) {
  const bool listed = part.input("sensor_mask_index").has_value();
  const bool boxed = part.input("sensor_mask_corners").has_value();
  if (listed && boxed)
    keel::refuse("inputs `sensor_mask_index` and `sensor_mask_corners` are both set; give one of them");
  if (listed) points_ = Points::listed(part, grid, "sensor_mask_index");
  if (boxed) points_ = Points::in_boxes(part, grid, "sensor_mask_corners");
  if (used && !listed && !boxed)
    keel::refuse("an output at the sensors is requested; set `sensor_mask_index` or `sensor_mask_corners`");
  if (!used) points_ = {};

  count_ = points_.size();
  for (int peer = 0; peer < part.count(); ++peer) counts_[peer] = points_.count_in(grid.planes[peer]);
  places_ = memory.take<Index>(own_count());
  rows_ = memory.take<unsigned char>(grid.slab_rows());
  if (part.count() == 1 || count_ == 0) return;
  assembled_rows_ = std::clamp<Index>(kAssembledValues / count_, 1, most_rows);
  if (part.index() > 0) return;
  arrived_ = memory.take<float>(assembled_rows_ * count_);
  assembled_ = memory.take<float>(assembled_rows_ * count_);
  numbers_ = memory.take<int>(count_);
}

void Sensors::load() {
  const SlabPoints own = points_.in(grid_, grid_.slab);
  part_.upload(places_, own.places);
  part_.upload(rows_, own.rows(grid_));
  if (numbers_ == nullptr) return;
  int* next = numbers_;
  for (int peer = 0; peer < part_.count(); ++peer) {
    part_.upload(next, points_.in(grid_, grid_.planes[peer]).numbers);
    next += counts_[peer];
  }
}

keel::View Sensors::assemble(const float* values, Index rows) const {
  if (part_.count() == 1) return keel::View::of(values, part_.device(), {rows, count_});
  rows = std::min(rows, assembled_rows_);
  keel::ExchangePlan plan;
  plan.send(0, values, own_count(), rows, own_count());
  float* next = arrived_;
  for (int peer = 0; peer < part_.count() && part_.index() == 0; ++peer) {
    plan.receive(peer, next, counts_[peer], rows, count_);
    next += counts_[peer];
  }
  part_.exchange(plan);
  if (part_.index() == 0)
    keel::for_each(part_, rows * count_, PutInOrder{arrived_, numbers_, count_, assembled_});
  return keel::View::of(assembled_, part_.device(), {rows, count_});
}

}  // namespace ultrasound
