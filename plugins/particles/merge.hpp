// Joins the answers that several parts have given to the same queries.
#pragma once

#include "route.hpp"

namespace particles {

template <class Real>
struct List {
  int* ids;
  Real* distances;
  Index length;
};

/// Leaves the first `room` of both sorted lists in `to`. It works from the back, and so in place.
template <class Real>
KEEL_INLINE void merge_lists(const List<Real>& to, const List<Real>& from, Index room) {
  for (Index kept = to.length - 1, added = from.length - 1; added >= 0;) {
    const Index place = kept + added + 1;
    const bool keep =
        kept >= 0 && precedes(from.distances[added], from.ids[added], to.distances[kept], to.ids[kept]);
    if (place < room) {
      to.ids[place] = keep ? to.ids[kept] : from.ids[added];
      to.distances[place] = keep ? to.distances[kept] : from.distances[added];
    }
    --(keep ? kept : added);
  }
}

/// Queues `join(entry, row)` for each of a route's rows. A row may occur once for each part, so parts take
/// turns, which also gives sums a fixed order.
template <class Join>
void for_each_reply(const Part& part, const Route& route, Join join) {
  const uint32_t* const rows = route.rows.data();
  for (int peer = 0; peer < part.count(); ++peer) {
    const Index first = route.sent[peer];
    keel::for_each(part, route.sent[peer + 1] - first,
                   [=] KEEL_KERNEL(Index i) { join(first + i, Index{rows[first + i]}); });
  }
}

template <class T>
void add_replies(const Part& part, const Route& route, const T* from, T* to, Index width) {
  for_each_reply(part, route, [=] KEEL_KERNEL(Index entry, Index row) {
    for (Index j = 0; j < width; ++j) to[row * width + j] += from[entry * width + j];
  });
}

/// Copies each list to the start of the one that `rows` names, or if that is null, of the same one.
template <class Real>
void copy_lists(const Part& part, const Answers<Real>& from, const uint32_t* rows, const Answers<Real>& to) {
  const Timed timed(part, {"copy lists", 2 * kEntryBytes<Real> * static_cast<double>(from.ids.size())});
  const List<Real> source{from.ids.data(), from.values.data(), 0};
  const List<Real> target{to.ids.data(), to.values.data(), 0};
  const Index* const from_offsets = from.offsets.data();
  const Index* const to_offsets = to.offsets.data();
  for_each_team(part, from.counts.size(), [=] KEEL_KERNEL(Index list, Team team) {
    const Index shift = to_offsets[rows != nullptr ? rows[list] : list] - from_offsets[list];
    for (Index i = from_offsets[list] + team.lane; i < from_offsets[list + 1]; i += Team::kSize) {
      target.ids[i + shift] = source.ids[i];
      target.distances[i + shift] = source.distances[i];
    }
  });
}

template <class T>
void place_rows(const Part& part, const Route& route, const Buffer<T>& replies, T* to) {
  if (replies.size() == 0) return;
  const Timed timed(part, {"place replies", 2.0 * sizeof(T) * static_cast<double>(replies.size())});
  const uint32_t* const rows = route.rows.data();
  const T* const from = replies.data();
  const Index width = replies.size() / route.rows.size();
  keel::for_each(part, replies.size(),
                 [=] KEEL_KERNEL(Index i) { to[rows[i / width] * width + i % width] = from[i]; });
}

/// Copies the replies of a route that takes each row to one part at most.
template <class Real>
void place_replies(const Part& part, const Task& task, const Route& route, const Answers<Real>& replies,
                   Answers<Real>& whole) {
  place_rows(part, route, replies.counts, whole.counts.data());
  if (task.kind == Kind::within) {
    whole.open_lists(part, task);
    return copy_lists(part, replies, route.rows.data(), whole);
  }
  place_rows(part, route, replies.ids, whole.ids.data());
  place_rows(part, route, replies.values, whole.values.data());
}

/// Lengthens the lists to take in the replies. Their counts still say how much of each is filled.
template <class Real>
void make_room(const Part& part, const Task& task, const Route& route, const Answers<Real>& replies,
               Answers<Real>& whole) {
  Answers<Real> longer;
  longer.counts = first_of(part, whole.counts.data(), whole.counts.size());
  longer.offsets = {part, whole.offsets.size()};
  add_replies(part, route, replies.counts.data(), longer.counts.data(), 1);
  longer.open_lists(part, task);
  copy_lists(part, whole, nullptr, longer);
  longer.counts = std::move(whole.counts);
  whole = std::move(longer);
}

template <class Real>
void merge_replies(const Part& part, const Task& task, const Route& route, const Answers<Real>& replies,
                   Answers<Real>& whole) {
  const Timed timed(part, {"merge replies"});
  if (task.kind == Kind::within) make_room(part, task, route, replies, whole);
  if (task.kind == Kind::count)
    return add_replies(part, route, replies.counts.data(), whole.counts.data(), 1);
  if (task.kind == Kind::density || task.kind == Kind::forces)
    return add_replies(part, route, replies.values.data(), whole.values.data(), task.width());
  const Index k = task.k;
  const List<Real> from{replies.ids.data(), replies.values.data(), k};
  const List<Real> to{whole.ids.data(), whole.values.data(), k};
  const Index* const from_offsets = replies.offsets.data();
  const Index* const to_offsets = whole.offsets.data();
  int* const counts = whole.counts.data();
  for_each_reply(part, route, [=] KEEL_KERNEL(Index entry, Index row) {
    const Index source = k > 0 ? entry * k : from_offsets[entry];
    const Index target = k > 0 ? row * k : to_offsets[row];
    if (k > 0 && from.ids[source] == kNobody) return;
    const Index added = k > 0 ? k : from_offsets[entry + 1] - source;
    const Index kept = k > 0 ? k : counts[row];
    merge_lists<Real>({to.ids + target, to.distances + target, kept},
                      {from.ids + source, from.distances + source, added}, k > 0 ? k : kept + added);
    if (k == 0) counts[row] += static_cast<int>(added);
  });
}

}  // namespace particles
