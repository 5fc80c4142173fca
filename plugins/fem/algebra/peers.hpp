// The parts that share a piece of work: all of a solver's, or one on its own.
#pragma once

#include <keel/buffer.hpp>

namespace fem {

using keel::Buffer;
using keel::Index;
using keel::Interval;
using keel::larger;
using keel::Part;
using keel::smaller;
using keel::Timed;

class Peers {
 public:
  static Peers all(const Part& part) { return {part, part.index(), part.count()}; }
  static Peers alone(const Part& part) { return {part, 0, 1}; }

  const Part& part() const { return part_; }
  int index() const { return index_; }
  int count() const { return count_; }

  /// Collective, and blocks: combines the peers' lists, element by element.
  template <class T>
  std::vector<T> combine(const std::vector<T>& values, int operation = KEEL_REDUCE_SUM) const {
    return count_ == 1 ? values : keel::combined(part_, values, operation);
  }

  Index sum(Index value) const { return combine<Index>({value})[0]; }

 private:
  Peers(const Part& part, int index, int count) : part_(part), index_(index), count_(count) {}

  Part part_;
  int index_;
  int count_;
};

/// Consecutive rows for each peer.
class Division {
 public:
  Division() = default;
  /// Collective: each peer says how many it has.
  Division(const Peers& peers, Index own_rows) : self_(peers.index()) {
    std::vector<Index> counts(peers.count() + 1);
    counts[self_ + 1] = own_rows;
    bounds_ = peers.combine(counts);
    std::partial_sum(bounds_.begin(), bounds_.end(), bounds_.begin());
  }

  Interval operator[](int peer) const { return {bounds_[peer], bounds_[peer + 1]}; }
  int first() const { return static_cast<int>(bounds_[self_]); }
  int own() const { return static_cast<int>((*this)[self_].size()); }
  std::vector<Index> counts() const {
    std::vector<Index> sizes(bounds_.size() - 1);
    for (size_t peer = 0; peer < sizes.size(); ++peer) sizes[peer] = bounds_[peer + 1] - bounds_[peer];
    return sizes;
  }
  Index total() const { return bounds_.back(); }

 private:
  int self_ = 0;
  std::vector<Index> bounds_{0, 0};
};

}  // namespace fem
