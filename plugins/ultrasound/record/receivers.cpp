#include "record/receivers.hpp"

#include "run_kernel.hpp"

#include <utility>

namespace ultrasound {
namespace {

constexpr Index kTermsPerSum = 32;

/// With no `places`, the terms are the values themselves.
struct Sum {
  const Index* starts;
  const float* values;
  const Index* places;
  const float* weights;
  float* results;

  KEEL_INLINE void operator()(Index i) const {
    float sum = 0;
    for (Index term = starts[i]; term < starts[i + 1]; ++term)
      sum += places != nullptr ? weights[term] * values[places[term]] : values[term];
    results[i] = sum;
  }
};

}  // namespace

Receivers::Receivers(const keel::Part& part, keel::Workspace& memory, Footprints footprints)
    : part_(part),
      count_(std::ssize(footprints.starts) - 1),
      host_places_(std::move(footprints.places)),
      places_(memory.keep(host_places_)),
      weights_(memory.keep(footprints.weights)) {
  std::vector<Index> channels = footprints.starts;
  do {
    std::vector<Index> starts;
    std::vector<Index> next{0};
    for (Index channel = 0; channel < count_; ++channel) {
      starts.push_back(channels[channel]);
      while (starts.back() + kTermsPerSum < channels[channel + 1])
        starts.push_back(starts.back() + kTermsPerSum);
      next.push_back(std::ssize(starts));
    }
    starts.push_back(channels.back());
    levels_.push_back(
        {next.back(), memory.keep(starts), memory.take<float>(next.back() > count_ ? next.back() : 0)});
    channels = next;
  } while (channels.back() > count_);
  if (part.count() > 1) assembled_ = memory.take<float>(rows_at_once() * count_);
}

void Receivers::sample(const float* field, float* row) const {
  const float* values = field;
  Index terms = std::ssize(host_places_);
  for (const Level& level : levels_) {
    float* const results = &level == &levels_.back() ? row : level.results;
    const double each = ratio(std::exchange(terms, level.sums), level.sums);
    run_kernel(part_, "receivers", level.sums,
               values == field ? Work{12 + 16 * each, 2 * each} : Work{12 + 4 * each, each},
               Sum{level.starts, values, values == field ? places_ : nullptr, weights_, results});
    values = results;
  }
}

keel::View Receivers::assemble(const float* values, Index rows) const {
  const auto view = [&](const float* data) { return keel::View::of(data, part_.device(), {rows, count_}); };
  if (part_.count() == 1) return view(values);
  rows = std::min(rows, rows_at_once());
  part_.copy(view(assembled_), view(values));
  part_.all_reduce(assembled_, rows * count_, KEEL_REDUCE_SUM);
  return view(part_.index() == 0 ? assembled_ : nullptr);
}

std::vector<float> Receivers::own_values(const float* row) const {
  return part_.index() == 0 ? std::vector(row, row + count_) : std::vector<float>(count_);
}

}  // namespace ultrasound
