// How an axis is divided among parts, and which blocks then cross between them.
// This is plain geometry: it needs no device, and every part computes the same answer.
#pragma once

#include <keel/plugin.h>
#include <keel/error.hpp>
#include <keel/kernel.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace keel {

/// Consecutive intervals, one for each part, that cover [0, length).
class Partition {
 public:
  /// Boundaries fall on multiples of `unit`. No part is left empty unless there are fewer units than parts.
  Partition(Index length, std::span<const double> shares, Index unit = 1) : bounds_{0} {
    const auto parts = static_cast<Index>(shares.size());
    const Index units = divide_up(length, unit);
    const Index least = units >= parts ? 1 : 0;
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    double sum = 0;
    Index bound = 0;
    for (Index part = 0; part < parts; ++part) {
      sum += shares[part];
      const Index fair = std::lround(static_cast<double>(units) * sum / total);
      bound = std::clamp(fair, bound + least, units - least * (parts - 1 - part));
      bounds_.push_back(std::min(length, bound * unit));
    }
  }

  int parts() const { return static_cast<int>(bounds_.size()) - 1; }
  Index length() const { return bounds_.back(); }
  Interval operator[](int part) const { return {bounds_[part], bounds_[part + 1]}; }

  int owner(Index i) const {
    return static_cast<int>(std::upper_bound(bounds_.begin(), bounds_.end(), i) - bounds_.begin()) - 1;
  }

 private:
  std::vector<Index> bounds_;
};

/// Piece `index` of `range` cut into `count` nearly equal pieces of whole `unit`s.
inline Interval piece_of(Interval range, int index, int count, Index unit = 1) {
  const Index units = divide_up(range.size(), unit);
  const auto bound = [&](int i) { return std::min(range.end, range.begin + units * i / count * unit); };
  return {bound(index), bound(index + 1)};
}

/// One part's side of an exchange. Build it once, and give it to `Part::exchange` as often as needed.
struct ExchangePlan {
  std::vector<keel_transfer> sends;
  std::vector<keel_transfer> receives;

  /// `rows` runs of `count` elements, `pitch` elements apart.
  template <class T>
  ExchangePlan& send(int peer, const T* data, Index count, Index rows = 1, Index pitch = 0) {
    return add(sends, peer, const_cast<T*>(data), count, rows, pitch);
  }

  template <class T>
  ExchangePlan& receive(int peer, T* data, Index count, Index rows = 1, Index pitch = 0) {
    return add(receives, peer, data, count, rows, pitch);
  }

  /// The plan that takes everything back where it came from.
  ExchangePlan reversed() const { return {receives, sends}; }

 private:
  template <class T>
  ExchangePlan& add(std::vector<keel_transfer>& list, int peer, T* data, Index count, Index rows,
                    Index pitch) {
    if (count > 0 && rows > 0) {
      list.push_back(
          {peer, data, count * sizeof(T), static_cast<size_t>(rows), (rows > 1 ? pitch : count) * sizeof(T)});
    }
    return *this;
  }
};

/// Part p gets the next `send_counts[p]` elements of `from`, and fills the next `receive_counts[p]` of `to`.
template <class T>
ExchangePlan plan_all_to_all(const T* from, std::span<const Index> send_counts, T* to,
                             std::span<const Index> receive_counts) {
  ExchangePlan plan;
  for (size_t peer = 0; peer < send_counts.size(); ++peer) {
    plan.send(static_cast<int>(peer), from, send_counts[peer]);
    plan.receive(static_cast<int>(peer), to, receive_counts[peer]);
    from += send_counts[peer];
    to += receive_counts[peer];
  }
  return plan;
}

template <class T>
ExchangePlan plan_broadcast(int self, int parts, int root, T* data, Index count) {
  ExchangePlan plan;
  if (self != root) return plan.receive(root, data, count);
  for (int peer = 0; peer < parts; ++peer) {
    if (peer != root) plan.send(peer, data, count);
  }
  return plan;
}

/// On `root`, `to` receives each part's `counts[p]` elements, in the order of the parts.
template <class T>
ExchangePlan plan_gather(int self, int root, const T* from, T* to, std::span<const Index> counts) {
  ExchangePlan plan;
  plan.send(root, from, counts[self]);
  for (size_t peer = 0; self == root && peer < counts.size(); ++peer) {
    plan.receive(static_cast<int>(peer), to, counts[peer]);
    to += counts[peer];
  }
  return plan;
}

/// Fills the `width` layers before and after a part's own, from whichever parts own them.
/// `own` points at the part's first own layer, and a layer is `layer` elements.
/// Unless `periodic`, halo layers beyond the ends are left as they are.
template <class T>
ExchangePlan plan_halo(const Partition& layers, int self, T* own, Index layer, Index width, bool periodic) {
  const Index length = layers.length();
  if (width > length) refuse("a halo of " + std::to_string(width) + " layers is wider than its whole axis");
  ExchangePlan plan;
  const auto local = [&](Index i) { return own + (i - layers[self].begin) * layer; };
  for (int to = 0; to < layers.parts(); ++to) {
    const Interval inner = layers[to];
    if (inner.size() == 0) continue;
    for (const Interval halo : {Interval{inner.begin - width, inner.begin}, {inner.end, inner.end + width}}) {
      for (const Index wrap : {-length, Index{0}, length}) {
        for (int from = 0; from < layers.parts() && (periodic || wrap == 0); ++from) {
          const Interval run = halo.overlap({layers[from].begin + wrap, layers[from].end + wrap});
          if (run.size() == 0) continue;
          if (from == self) plan.send(to, local(run.begin - wrap), run.size() * layer);
          if (to == self) plan.receive(from, local(run.begin), run.size() * layer);
        }
      }
    }
  }
  return plan;
}

}  // namespace keel
