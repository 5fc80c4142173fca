// Sends rows from their home, the part whose slab of the input they lie in, to other parts, and answers back.
#pragma once

#include "search.hpp"

#include <keel/particles/bulk.hpp>

namespace particles {

/// Each part's `mine`.
inline std::vector<Index> from_each_part(const Part& part, Index mine) {
  std::vector<Index> all(part.count());
  all[part.index()] = mine;
  return keel::combined(part, all);
}

/// Where each part's run of a list starts, and where the last ends.
using Starts = std::vector<Index>;

template <class T>
Buffer<T> all_to_all(const Part& part, const T* from, const Starts& sent, const Starts& received,
                     Index width) {
  Buffer<T> to(part, received.back() * width);
  keel::ExchangePlan plan;
  for (int peer = 0; peer < part.count(); ++peer) {
    plan.send(peer, from + sent[peer] * width, (sent[peer + 1] - sent[peer]) * width);
    plan.receive(peer, to.data() + received[peer] * width, (received[peer + 1] - received[peer]) * width);
  }
  part.exchange(plan);
  return to;
}

/// The starts of what this part receives, if each sends these runs. Blocks.
inline Starts starts_received(const Part& part, const Starts& sent) {
  Starts lengths(sent.size());
  Starts singles(sent.size());
  std::adjacent_difference(sent.begin(), sent.end(), lengths.begin());
  std::iota(singles.begin(), singles.end(), 0);
  Starts starts = all_to_all(part, Buffer<Index>(part, lengths).data() + 1, singles, singles, 1).download();
  starts.insert(starts.begin(), 0);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

struct Route {
  /// At home: the rows that go to each part in turn, ascending.
  Buffer<uint32_t> rows;
  Starts sent;
  /// Those that arrive from each part in turn.
  Starts received;

  /// Numbered from 0.
  Rows arrivals() const { return {received.back()}; }
};

/// `value(row, column)` for each of a route's rows.
template <class T, class Value>
Buffer<T> pack(const Part& part, const Route& route, int width, Value value) {
  Buffer<T> packed(part, route.rows.size() * width);
  const Timed timed(part,
                    {"pack rows", (4.0 + 2.0 * sizeof(T) * width) * static_cast<double>(route.rows.size())});
  T* const to = packed.data();
  const uint32_t* const rows = route.rows.data();
  keel::for_each(part, route.rows.size(), [=] KEEL_KERNEL(Index i) {
    for (int j = 0; j < width; ++j) to[i * width + j] = value(Index{rows[i]}, j);
  });
  return packed;
}

template <class T>
Buffer<T> pack_rows(const Part& part, const Route& route, int width, const T* home) {
  return pack<T>(part, route, width,
                 [=] KEEL_KERNEL(Index row, int j) -> T { return home[row * width + j]; });
}

/// Returns the rows that arrive, and frees those sent.
template <class T>
Buffer<T> carry(const Part& part, const Route& route, Buffer<T> packed, int width = 1) {
  return all_to_all(part, packed.data(), route.sent, route.received, width);
}

/// Routes each of `count` rows to every part for which `goes(row, part)`. Blocks.
template <class Goes>
Route plan_route(const Part& part, Index count, Goes goes) {
  const int parts = part.count();
  const Timed timed(part, {"plan routes"});
  Buffer<Index> scanned(part, count + 1);
  Index* const first = scanned.data();
  keel::for_each(part, count + 1, [=] KEEL_KERNEL(Index row) {
    int copies = 0;
    for (int peer = 0; peer < parts && row < count; ++peer) copies += goes(row, peer) ? 1 : 0;
    first[row] = copies;
  });
  keel::exclusive_scan(part, first, count + 1);
  const Index total = scanned.at(count);

  Route route{{part, total}, {}, {}};
  Buffer<uint32_t> peers(part, total);
  uint32_t* const row_of = route.rows.data();
  uint32_t* peer_of = peers.data();
  keel::for_each(part, count, [=] KEEL_KERNEL(Index row) {
    for (Index peer = 0, next = first[row]; next < first[row + 1]; ++peer) {
      if (!goes(row, static_cast<int>(peer))) continue;
      row_of[next] = static_cast<uint32_t>(row);
      peer_of[next++] = static_cast<uint32_t>(peer);
    }
  });
  scanned = {};
  keel::sort_pairs(part, peers, route.rows, static_cast<int>(std::bit_width(static_cast<unsigned>(parts))));
  peer_of = peers.data();

  const Buffer<Index> starts(part, parts + 1);
  Index* const start = starts.data();
  keel::for_each(part, parts + 1, [=] KEEL_KERNEL(Index i) {
    start[i] = first_at_least(peer_of, total, static_cast<uint32_t>(i));
  });
  route.sent = starts.download();
  route.received = starts_received(part, route.sent);
  return route;
}

/// Takes the answers for a route's arrivals back, where they have the order of its `rows`, and frees them
/// here.
template <class Real>
Answers<Real> send_back(const Part& part, const Task& task, const Route& route, Answers<Real> away) {
  Answers<Real> home;
  Starts sent = route.received;
  Starts received = route.sent;
  if (task.width() == 0) home.counts = all_to_all(part, away.counts.data(), sent, received, 1);
  if (task.kind == Kind::within) {
    home.offsets = {part, home.counts.size() + 1};
    home.sum_counts(part);
    for (Index& start : sent) start = away.offsets.at(start);
    for (Index& start : received) start = home.offsets.at(start);
  }
  const Index width = task.kind == Kind::within ? 1 : task.width();
  if (task.kind == Kind::within || task.kind == Kind::nearest)
    home.ids = all_to_all(part, away.ids.data(), sent, received, width);
  home.values = all_to_all(part, away.values.data(), sent, received, width);
  return home;
}

}  // namespace particles
