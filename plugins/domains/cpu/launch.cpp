// Shares the hot loops among a CPU's threads.
#include "launch.hpp"

#include "cpu/loops.hpp"

namespace domains {

using keel::simd::Isa;
using keel::simd::with_best_isa;

template <class Real>
void launch(const keel::Part& part, const DistanceJob<Real>& job) {
  constexpr Index batch = 1 << 14;
  const auto loop = with_best_isa([]<Isa Set> { return &Loops<Set>::template distances<Real>; });
  part.launch(divide_up(job.pairs.size(), batch), [job, loop](Index begin, Index end, int) {
    const Interval pairs =
        job.pairs.overlap({job.pairs.begin + begin * batch, job.pairs.begin + end * batch});
    const Index points = job.points.count;
    auto [i, j] = pair_at(job, pairs.begin).x;
    for (Index at = pairs.begin; at < pairs.end; j = ++i + 1) {
      const Index count = smaller(points - j, pairs.end - at);
      loop(job.points, i, {j, j + count}, job.distances + (at - job.pairs.begin));
      at += count;
    }
  });
}

template <class Real>
void launch(const keel::Part& part, const CountJob<Real>& job) {
  const auto loop = with_best_isa([]<Isa Set> { return &Loops<Set>::template count<Real>; });
  part.launch(job.tile_pairs.size(), [job, loop](Index begin, Index end, int worker) {
    Cell<2, Index> tiles = cell_cast<Index>(simplex_cell<2>(job.tile_pairs.begin + begin));
    for (Index at = begin; at < end; ++at, next_simplex_cell(tiles)) {
      if (squared_gap(job.boxes[tiles[0]], job.boxes[tiles[1]]) < job.bins.limit)
        loop(job, tiles[0], tiles[1], job.counts + worker * job.count_stride);
    }
  });
}

template <class Real>
void launch(const keel::Part& part, const TripletJob<Real>& job) {
  const auto loop = with_best_isa([]<Isa Set> { return &Loops<Set>::template energy<Real>; });
  part.launch(job.slots.size(), [job, loop](Index begin, Index end, int) {
    for (Index slot = job.slots.begin + begin; slot < job.slots.begin + end; ++slot) {
      const Index stop = smaller(job.rounds.end * job.kSlots, job.tiles);
      for (Index rank = job.rounds.begin * job.kSlots + slot; rank < stop; rank += job.kSlots)
        job.sums[slot * job.kSums] += loop(job, cell_cast<int>(simplex_cell<3>(rank)));
    }
  });
}

template <class Rule>
void launch(const keel::Part& part, const SweepJob<Rule>& job) {
  const auto loop = with_best_isa([]<Isa Set> { return &Loops<Set>::template sweep<Rule>; });
  part.launch(job.groups, [job, loop](Index begin, Index end, int worker) {
    loop(job, {begin, end}, worker);
  });
}

template void launch(const keel::Part&, const DistanceJob<float>&);
template void launch(const keel::Part&, const DistanceJob<double>&);
template void launch(const keel::Part&, const CountJob<float>&);
template void launch(const keel::Part&, const CountJob<double>&);
template void launch(const keel::Part&, const TripletJob<float>&);
template void launch(const keel::Part&, const TripletJob<double>&);
template void launch(const keel::Part&, const SweepJob<Diffuse>&);
template void launch(const keel::Part&, const SweepJob<Live>&);

}  // namespace domains
