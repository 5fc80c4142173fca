#include "multigrid/aggregation.hpp"

#include <keel/algorithms.hpp>

namespace fem {
namespace {

/// An undecided row has its priority, which lies between these.
constexpr uint32_t kOut = 0;
constexpr uint32_t kRoot = UINT32_MAX;
/// Rows whose negative entries weigh less than this need no coarse correction.
constexpr float kDominated = 0.1F;

struct Strength {
  const float* limit;
  int rows;

  /// The far end of a strong edge; a weak one leads back to its row.
  FEM_DEVICE int operator()(int row, int column, float value) const {
    const int inside = column < rows ? column : row;
    return -value >= limit[row] ? inside : row;
  }
};

struct RowWeights {
  float strongest;
  float pull;
};

struct CombineWeights {
  FEM_DEVICE RowWeights operator()(RowWeights a, RowWeights b) const {
    return {larger(a.strongest, b.strongest), a.pull + b.pull};
  }
};

void set_limits(const Part& part, const SlicedView<float>& graph, float threshold, float* limit,
                uint32_t* state) {
  queue_fold(part, row_fold<0, RowWeights, CombineWeights>(
                       graph,
                       [=] KEEL_KERNEL(int /*row*/, int column, float value) {
                         // An edge to another part counts for less, or the rows along it would never join up.
                         return RowWeights{column < graph.rows ? -value : -value / 4, larger(0.F, -value)};
                       },
                       [=] KEEL_KERNEL(int row, RowWeights weights) {
                         const bool apart = weights.pull < kDominated;
                         limit[row] =
                             apart ? INFINITY
                                   : larger(weights.strongest / 4, smaller(threshold, weights.strongest / 2));
                         state[row] = apart ? kOut : scrambled(row) + 1;
                       }));
}

/// A row becomes a root when it has the highest priority within two edges, and drops out when a root is that
/// near.
void choose_roots(const Part& part, const SlicedView<float>& graph, Strength strong, uint32_t* state) {
  const Buffer<uint32_t> nearby = filled(part, graph.rows, kOut);
  const Buffer<int> latest = filled(part, 1, 0);
  uint32_t* const near = nearby.data();
  int* const unfinished_round = latest.data();
  for (int round = 1;; ++round) {
    queue_fold(
        part,
        row_fold<0, uint32_t, Greatest>(
            graph,
            [=] KEEL_KERNEL(int row, int column, float value) { return state[strong(row, column, value)]; },
            [=] KEEL_KERNEL(int row, uint32_t best) { near[row] = larger(best, state[row]); },
            [=] KEEL_KERNEL(int row) { return near[row] != kRoot && (round == 1 || near[row] != kOut); }));
    queue_fold(part, row_fold<0, uint32_t, Greatest>(
                         graph,
                         [=] KEEL_KERNEL(int row, int column, float value) {
                           return near[strong(row, column, value)];
                         },
                         [=] KEEL_KERNEL(int row, uint32_t best) {
                           best = larger(best, near[row]);
                           if (best == kRoot || best == state[row]) {
                             state[row] = best == kRoot ? kOut : kRoot;
                           } else if (keel::atomic_load(unfinished_round) != round) {
                             keel::atomic_store(unfinished_round, round);
                           }
                         },
                         [=] KEEL_KERNEL(int row) { return state[row] != kOut && state[row] != kRoot; }));
    // Asking costs as much as a late round.
    if (round % 3 == 0 && round > 3 && latest.at(0) < round) return;
  }
}

/// Rows without an aggregate take that of their strongest neighbour that has one.
void join_neighbours(const Part& part, const SlicedView<float>& graph, Strength strong, const int* from,
                     int* to) {
  for_each(part, graph.rows, [=] KEEL_KERNEL(Index row) { to[row] = from[row]; });
  queue_fold(part, row_fold<0, uint64_t, Greatest>(
                       graph,
                       [=] KEEL_KERNEL(int row, int column, float value) -> uint64_t {
                         const int other = from[strong(row, column, value)];
                         return weighted(fabsf(value), other) & -static_cast<uint64_t>(other >= 0);
                       },
                       [=] KEEL_KERNEL(int row, uint64_t best) { to[row] = best != 0 ? item_of(best) : -1; },
                       [=] KEEL_KERNEL(int row) { return from[row] < 0; }));
}

}  // namespace

Aggregates aggregate(const Part& part, const Sliced& matrix, float threshold) {
  const Timed timed(part, {"aggregate", matrix.bytes<float>() + 4.0 * matrix.rows});
  const SlicedView<float> graph = matrix.view<float>();
  const int rows = graph.rows;
  const Buffer<float> limits(part, rows);
  const Buffer<uint32_t> states(part, rows);
  const Strength strong{limits.data(), rows};
  uint32_t* const state = states.data();
  set_limits(part, graph, threshold, limits.data(), state);
  choose_roots(part, graph, strong, state);

  Aggregates aggregates{Buffer<int>(part, Index{rows} + 1)};
  int* const number = aggregates.of_row.data();
  for_each(part, Index{rows} + 1,
           [=] KEEL_KERNEL(Index row) { number[row] = row < rows && state[row] == kRoot ? 1 : 0; });
  keel::exclusive_scan(part, number, Index{rows} + 1);
  for_each(part, rows, [=] KEEL_KERNEL(Index row) { number[row] = state[row] == kRoot ? number[row] : -1; });
  const Buffer<int> between(part, rows);
  join_neighbours(part, graph, strong, number, between.data());
  join_neighbours(part, graph, strong, between.data(), number);
  aggregates.count = aggregates.of_row.at(rows);
  return aggregates;
}

}  // namespace fem
