#include "algebra/halo.hpp"

#include <keel/algorithms.hpp>

namespace fem {
namespace {

/// Gives the ghosts' columns.
Buffer<int> place_columns(const Part& part, const Division& division, const RowsView<double>& rows,
                          Buffer<int>& places) {
  const Interval own{division.first(), division.first() + division.own()};
  const Buffer<int> marks = filled(part, division.total() + 1, 0);
  int* const before = marks.data();
  for_each(part, rows.rows, [=] KEEL_KERNEL(Index row) {
    for (Index entry = rows.begin[row]; entry < rows.end[row]; ++entry) {
      if (!own.contains(rows.column(entry))) keel::atomic_store(before + rows.column(entry), 1);
    }
  });
  keel::exclusive_scan(part, before, marks.size());
  Buffer<int> ghosts(part, marks.at(division.total()));
  places = Buffer<int>(part, division.total());
  int* const ghost = ghosts.data();
  int* const place = places.data();
  for_each(part, division.total(), [=] KEEL_KERNEL(Index column) {
    place[column] = static_cast<int>(own.contains(column) ? column - own.begin : own.size() + before[column]);
    if (before[column + 1] > before[column]) ghost[before[column]] = static_cast<int>(column);
  });
  return ghosts;
}

void subtract(const Part& part, const Buffer<int>& numbers, int amount) {
  int* const number = numbers.data();
  for_each(part, numbers.size(), [=] KEEL_KERNEL(Index i) { number[i] -= amount; });
}

/// From counts of rows to counts of their entries.
std::vector<Index> entry_counts(const Part& part, const Index* starts, std::vector<Index> counts) {
  for (Index& count : counts) {
    const Index* const first = std::exchange(starts, starts + count);
    count = count > 0 ? keel::fetch(part, starts) - keel::fetch(part, first) : 0;
  }
  return counts;
}

}  // namespace

Halo::Halo(const Peers& peers, const Division& division, const RowsView<double>& rows, Buffer<int>& places)
    : part_(peers.part()), own_(division.own()) {
  if (peers.count() == 1) return;
  const Timed timed = timed_each(part_, "find the halo", rows.entries, sizeof(int));
  ghost_columns_ = place_columns(part_, division, rows, places);
  const std::vector<int> columns = ghost_columns_.download();
  const Index count = peers.count();
  std::vector<Index> wanted(count * count);
  for (int peer = 0; peer < count; ++peer) {
    receive_counts_.push_back(std::ranges::lower_bound(columns, division[peer].end) -
                              std::ranges::lower_bound(columns, division[peer].begin));
    wanted[peer * count + peers.index()] = receive_counts_.back();
  }
  wanted = peers.combine(wanted);
  send_counts_.assign(wanted.begin() + peers.index() * count, wanted.begin() + (peers.index() + 1) * count);
  sent_rows_ = Buffer<int>(part_, std::accumulate(send_counts_.begin(), send_counts_.end(), Index{0}));
  parcel_ = Buffer<double>(part_, sent_rows_.size());
  part_.exchange(
      keel::plan_all_to_all(ghost_columns_.data(), receive_counts_, sent_rows_.data(), send_counts_));
  subtract(part_, sent_rows_, division.first());
}

template <class T>
void Halo::refresh(T* vector) const {
  if (send_counts_.empty()) return;
  const int* const sent = sent_rows_.data();
  T* const parcel = reinterpret_cast<T*>(parcel_.data());
  const Timed timed = timed_each(part_, "pack the halo", sent_rows_.size(), sizeof(int) + 2 * sizeof(T));
  for_each(part_, sent_rows_.size(), [=] KEEL_KERNEL(Index i) { parcel[i] = vector[sent[i]]; });
  part_.exchange(keel::plan_all_to_all(parcel, send_counts_, vector + own_, receive_counts_));
}

template void Halo::refresh(float*) const;
template void Halo::refresh(double*) const;
template void Halo::refresh(Index*) const;

void Halo::refresh_rows(const Rows<float>& rows) const {
  if (send_counts_.empty()) return;
  const RowsView<float> all = rows.view();
  const int* const sent = sent_rows_.data();
  const Buffer<Index> starts(part_, sent_rows_.size() + 1);
  Index* const start = starts.data();
  for_each(part_, sent_rows_.size(), [=] KEEL_KERNEL(Index i) { start[i] = all.length(sent[i]); });
  const Buffer<int> columns(part_, starts_from_lengths(part_, starts));
  const Buffer<float> values(part_, columns.size());
  int* const column = columns.data();
  float* const value = values.data();
  for_each(part_, sent_rows_.size(), [=] KEEL_KERNEL(Index i) {
    for (Index to = start[i], from = all.begin[sent[i]]; to < start[i + 1]; ++to, ++from) {
      column[to] = all.columns[from];
      value[to] = all.values[from];
    }
  });
  const std::vector<Index> sends = entry_counts(part_, start, send_counts_);
  const std::vector<Index> receives = entry_counts(part_, all.begin + own_, receive_counts_);
  const Index first = rows.starts.at(own_);
  part_.exchange(keel::plan_all_to_all(column, sends, rows.columns.data() + first, receives));
  part_.exchange(keel::plan_all_to_all(value, sends, rows.values.data() + first, receives));
}

}  // namespace fem
