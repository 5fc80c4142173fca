#include "record/sensors.hpp"

#include <keel/for_each.hpp>

namespace ultrasound {
namespace {

struct PutInOrder {
  const float* arrived;
  const int* numbers;
  Index count;
  float* assembled;

  KEEL_INLINE void operator()(Index i) const { assembled[i - i % count + numbers[i % count]] = arrived[i]; }
};

}  // namespace

Sensors::Sensors(const keel::Part& part, keel::Workspace& memory, const Grid& grid, bool used)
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

  if (part.count() == 1 || part.index() > 0) return;
  arrived_ = memory.take<float>(rows_at_once() * count_);
  assembled_ = memory.take<float>(rows_at_once() * count_);
  numbers_ = memory.take<int>(count_);
}

std::vector<Index> Sensors::load() {
  int* next = numbers_;
  for (int peer = 0; peer < part_.count() && numbers_ != nullptr; ++peer) {
    part_.upload(next, points_.in(grid_, grid_.planes[peer]).numbers);
    next += counts_[peer];
  }
  SlabPoints own = points_.in(grid_, grid_.slab);
  part_.upload(places_, own.places);
  own_numbers_ = std::move(own.numbers);
  return std::move(own.places);
}

std::vector<float> Sensors::own_values(const float* row) const {
  std::vector<float> values;
  values.reserve(own_numbers_.size());
  for (const int number : own_numbers_) values.push_back(row[number]);
  return values;
}

keel::View Sensors::assemble(const float* values, Index rows) const {
  if (part_.count() == 1) return keel::View::of(values, part_.device(), {rows, count_});
  rows = std::min(rows, rows_at_once());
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
