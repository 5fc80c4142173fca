// The CPU's ordered lists of neighbours.
#pragma once

#include "nearest.hpp"

#include <optional>

namespace particles {

/// Neighbours that await their order. They are dealt into twice as many buckets by distance, which leaves an
/// insertion sort little to do, and so takes linear time and few branches.
template <class Real>
class Candidates {
 public:
  void make_room(Index most) {
    if (most <= std::ssize(entries_)) return;
    entries_.resize(most);
    dealt_.resize(most);
    ends_.resize(buckets_for(most));
  }

  Index size() const { return count_; }
  void clear() { count_ = 0; }

  /// There must be room for it, even if it is not wanted.
  void add(Real distance, int id, bool wanted = true) {
    entries_[count_] = {distance, id, 0};
    count_ += wanted ? 1 : 0;
  }

  /// Keeps the first `most`, in order.
  void keep_first(Index most) {
    if (count_ < 2) return;
    const Index dealt = deal(most);
    Entry* const list = dealt_.data();
    for (Index i = 1; i < dealt; ++i) {
      const Entry entry = list[i];
      Index place = i;
      for (; place > 0 && entry < list[place - 1]; --place) list[place] = list[place - 1];
      list[place] = entry;
    }
    entries_.swap(dealt_);
    count_ = keel::smaller(count_, most);
  }

  void tighten(Threshold<Real>& threshold) const {
    threshold.tighten(entries_[count_ - 1].distance, entries_[count_ - 1].id);
  }

  void write(int* ids, Real* distances) const {
    for (Index i = 0; i < count_; ++i) {
      ids[i] = entries_[i].id;
      distances[i] = entries_[i].distance;
    }
  }

 private:
  struct Entry {
    Real distance;
    int id;
    int bucket;

    bool operator<(const Entry& other) const { return precedes(distance, id, other.distance, other.id); }
  };

  static int buckets_for(Index count) { return static_cast<int>(keel::smaller<Index>(2 * count, 1 << 20)); }

  /// Returns how many lie in the buckets that hold the first `most`. Long buckets among those are sorted.
  Index deal(Index most) {
    constexpr int long_bucket = 32;
    const std::span entries(entries_.data(), count_);
    Real low = kInfinity<Real>;
    Real high = 0;
    for (const Entry& entry : entries) {
      low = least(low, entry.distance);
      high = greatest(high, entry.distance);
    }
    const int buckets = buckets_for(count_);
    const Real scale = least(kLargest<Real>, 1 / (high - low));
    int* const ends = ends_.data();
    std::fill_n(ends, buckets, 0);
    // Far neighbours outnumber near ones, which the square makes up for.
    for (Entry& entry : entries) {
      entry.bucket =
          static_cast<int>(square((entry.distance - low) * scale) * static_cast<Real>(buckets - 1));
      ++ends[entry.bucket];
    }
    int longest = 0;
    for (int bucket = 0, start = 0; bucket < buckets; ++bucket) {
      longest = keel::larger(longest, ends[bucket]);
      start += std::exchange(ends[bucket], start);
    }
    Entry* const dealt = dealt_.data();
    for (const Entry& entry : entries) dealt[ends[entry.bucket]++] = entry;

    const int last = dealt[keel::smaller(count_, most) - 1].bucket;
    for (int bucket = 0, start = 0; longest > long_bucket && bucket <= last; start = ends[bucket++]) {
      if (ends[bucket] - start > long_bucket) std::sort(dealt + start, dealt + ends[bucket]);
    }
    return ends[last];
  }

  std::vector<Entry> entries_;
  std::vector<Entry> dealt_;
  std::vector<int> ends_;
  Index count_ = 0;
};

/// Lists all within the threshold, and draws that in to the k-th whenever they become too many.
template <class Real>
struct NearestVisitor : Threshold<Real> {
  explicit NearestVisitor(int wanted) : k(wanted) { best.make_room(plenty() + kWidth); }

  Index plenty() const { return 3 * k + Index{2} * kWidth; }

  void start(int query, Real limit) {
    self = query;
    best.clear();
    this->tighten(limit, kNobody);
    too_many = limit == kInfinity<Real> ? k : plenty();
  }

  void take(const Leaf<Real>& leaf, const int* /*slots*/, const Real* squared, uint32_t hits) {
    for (; hits != 0; hits &= hits - 1) {
      const int lane = std::countr_zero(hits);
      const Real distance = std::sqrt(squared[lane]);
      const int id = leaf.id[lane];
      best.add(distance, id, id != self && precedes(distance, id, this->last_distance, this->last_id));
    }
    if (best.size() < too_many) return;
    best.keep_first(k);
    best.tighten(*this);
    too_many = 2 * k;
  }

  Index k;
  int self = kNobody;
  Index too_many = 0;
  Candidates<Real> best;
};

template <class Real>
struct NearestSearch : NearestJob<Real> {
  const Real* guesses;

  void operator()(const ForestView<Real>& asking, Index leaf) const {
    NearestVisitor<Real> visitor(this->k);
    Real guess = guesses[leaf];
    std::optional<detail::Vicinity<Real>> vicinity;
    const auto gather = [&] { vicinity.emplace(this->forest, asking.box(0, leaf), squared_ceiling(guess)); };
    // The distance of the k-th varies by about this share among the queries of a leaf, and rarely by more.
    const Real spread = 1 / std::sqrt(static_cast<Real>(this->k));
    bool first = true;
    gather();
    detail::for_each_in_leaf(asking, leaf, [&](const Particle<Real>& query) {
      const Real last = answer(query, *vicinity, guess, visitor);
      // Lattices and steep densities defeat a guess, which the first query then shows.
      if (!std::exchange(first, false) || (last <= guess && last * (1 + 3 * spread) >= guess)) return;
      guess = last * (1 + spread);
      gather();
    });
  }

  /// Returns the distance of the k-th.
  Real answer(const Particle<Real>& query, const detail::Vicinity<Real>& vicinity, Real guess,
              NearestVisitor<Real>& visitor) const {
    const Index row = this->rows.row_of(query.id);
    const Real limit = this->limit(row);
    for (int attempt = 0;; ++attempt) {
      const Real reach = attempt < 2 ? least<Real>(limit, attempt == 0 ? guess : 1.5F * guess) : limit;
      visitor.start(this->own() ? query.id : kNobody, reach);
      attempt == 0 && vicinity.complete() ? vicinity.show(query.position, visitor)
                                          : detail::walk(this->forest, query.position, visitor);
      if (visitor.best.size() >= this->k || reach == limit) break;
    }
    int* const row_ids = this->ids + row * this->k;
    Real* const row_distances = this->distances + row * this->k;
    visitor.best.keep_first(this->k);
    visitor.best.write(row_ids, row_distances);
    std::fill(row_ids + visitor.best.size(), row_ids + this->k, kNobody);
    std::fill(row_distances + visitor.best.size(), row_distances + this->k, kInfinity<Real>);
    return row_distances[this->k - 1];
  }
};

template <class Real>
void find_nearest(const Part& part, const NearestJob<Real>& job) {
  const Buffer<Real> guesses = guess_distances(part, job, job.k);
  const Timed timed(part, job.cost(job.k));
  detail::for_each_query(part, job.queries, NearestSearch<Real>{job, guesses.data()});
}

template <class Real>
void sort_lists(const Part& part, Index rows, const Index* offsets, int* ids, Real* distances) {
  constexpr Index batch = 64;
  for_each_task(part, keel::divide_up(rows, batch), 1, [=](Index task) {
    Candidates<Real> list;
    for (Index row = task * batch; row < keel::smaller(rows, (task + 1) * batch); ++row) {
      list.clear();
      list.make_room(offsets[row + 1] - offsets[row]);
      for (Index i = offsets[row]; i < offsets[row + 1]; ++i) list.add(distances[i], ids[i]);
      list.keep_first(list.size());
      list.write(ids + offsets[row], distances + offsets[row]);
    }
  });
}

}  // namespace particles
