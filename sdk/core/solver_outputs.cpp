// Assembles a solver's outputs from the pieces that its parts hold.
#include "core/solver.hpp"

#include <cstring>

namespace keel {
namespace {

/// The most that a rank sends to rank 0 at once, unless one row is more.
constexpr Index kGatherBytes = Index{64} << 20;

Index bytes_of(const View& view) { return view.size() * view.element_bytes(); }

/// The same rows as `target.slice(0, rows)`, packed at `memory` on the host.
View packed_rows(const View& target, Interval rows, char* memory) {
  View view = target.slice(0, rows).packed();
  view.data = memory;
  view.device = kHost;
  return view;
}

}  // namespace

View Solver::output_shape(const std::string& name) {
  const keel_item& item = schema_.find(name, {KEEL_ROLE_OUTPUT});
  require_results();
  if ((item.flags & KEEL_ITEM_ON_REQUEST) != 0 && !settings_.requested.contains(name)) {
    throw Error(KEEL_ERROR_STATE,
                "output `" + name + "` was not requested; call keel_solver_request_output before preparing");
  }
  return shape_of(name);
}

View Solver::shape_of(const std::string& name) {
  View shape;
  check_plugin(
      parts_.front().type.output_shape(parts_.front().instance, name.c_str(), &shape.rank, shape.shape));
  if (shape.rank == 0) shape.shape[shape.rank++] = 1;
  return shape;
}

View Solver::rows_view(const std::string& name, const View& given, bool any_rows) {
  const View whole = output_shape(name);
  View shape = whole;
  if (any_rows) shape.shape[0] = given.size() / larger<Index>(1, whole.slice(0, {0, 1}).size());
  if (!given.fits(shape) && (given.size() > 0 || shape.size() > 0)) {
    refuse("the array for output `" + name + "` has shape " + given.shape_text() + "; expected " +
           (any_rows ? "rows of " : "") + whole.shape_text());
  }
  if (context_->rank() == 0 && given.size() > 0) {
    if (given.data == nullptr) refuse("the array for output `" + name + "` has no data");
    context_->arrays().require_reachable(given, name);
  }
  return given.size() > 0 ? given.shaped_like(shape) : shape;
}

void Solver::read_output(const std::string& name, const View& given, std::optional<Index> first_row) {
  const Index first = first_row.value_or(0);
  View target;
  context_->together([&] {
    target = rows_view(name, given, first_row.has_value());
    const View whole = shape_of(name);
    if (first < 0 || target.shape[0] > whole.shape[0] - first) {
      refuse(std::to_string(target.shape[0]) + " rows from row " + std::to_string(first) +
             " lie outside output `" + name + "`, which has shape " + whole.shape_text());
    }
  });
  read_rows(name, target, first);
}

void Solver::stream_output(const std::string& name, const std::optional<View>& buffer,
                           std::function<void(Interval)> arrived) {
  require_idle();
  const Index rows = output_shape(name).shape[0];
  if (!buffer) {
    streams_.erase(name);
    return;
  }
  if (buffer->size() == 0) refuse("the buffer for output `" + name + "` is empty");
  streams_.insert_or_assign(name, Streaming{rows_view(name, *buffer, true), std::move(arrived), rows});
}

void Solver::restart_streams() {
  for (auto& [name, streaming] : streams_) streaming.next_row = shape_of(name).shape[0];
}

void Solver::drain_streams() {
  for (auto& [name, streaming] : streams_) {
    const Index ring = streaming.buffer.shape[0];
    for (const Index end = shape_of(name).shape[0]; streaming.next_row < end;) {
      const Index first = streaming.next_row;
      const Index count = smaller(end - first, ring - first % ring);
      read_rows(name, streaming.buffer.slice(0, {first % ring, first % ring + count}), first);
      streaming.next_row += count;
      streaming.arrived({first, first + count});
    }
  }
}

void Solver::read_rows(const std::string& name, const View& target, Index first) {
  const bool receiving = context_->rank() == 0;
  if (target.size() == 0) return;

  const Index rows = target.shape[0];
  const bool spans_ranks = context_->shares().size() > parts_.size();
  const Index most = spans_ranks ? larger<Index>(1, kGatherBytes / (bytes_of(target) / rows)) : rows;
  for (Index row = 0; row < rows;) {
    std::vector<Index> next(parts_.size());
    std::vector<std::string> parcels(parts_.size());
    context_->on_each_seat([&](int seat) {
      keel_part& part = parts_[seat];
      keel_piece piece{};
      piece.struct_size = sizeof piece;
      check_plugin(
          part.type.read(part.instance, name.c_str(), first + row, smaller(most, rows - row), &piece));
      next[seat] = piece.next - first;
      const auto misfit = Error(KEEL_ERROR_SOLVER, "the plugin gave a wrong piece of output `" + name + "`");
      if (next[seat] <= row || next[seat] > rows) throw Error(misfit);
      if (piece.tensor.data == nullptr) return;
      const View source = checked_view(piece.tensor, false, name);
      const Interval span{piece.first - first, piece.first - first + (source.rank > 0 ? source.shape[0] : 1)};
      if (span.begin < row || span.end > next[seat] || !source.fits(target.slice(0, span)))
        throw Error(misfit);
      if (receiving) return context_->arrays().copy(target.slice(0, span), source, part.seat);
      std::string& parcel = parcels[seat];
      parcel.resize(sizeof span + round_up<Index>(bytes_of(target.slice(0, span)), 8));
      std::memcpy(parcel.data(), &span, sizeof span);
      context_->arrays().copy(packed_rows(target, span, parcel.data() + sizeof span), source, part.seat);
    });
    row = next.front();
    if (!spans_ranks) continue;

    std::string mine;
    for (const std::string& parcel : parcels) mine += parcel;
    std::vector<std::string> arrived = context_->gather(mine);
    context_->together([&] {
      for (std::string& bytes : arrived) {
        for (size_t at = 0; at < bytes.size();) {
          Interval span;
          std::memcpy(&span, bytes.data() + at, sizeof span);
          const View source = packed_rows(target, span, bytes.data() + at + sizeof span);
          context_->arrays().copy(target.slice(0, span), source, parts_.front().seat);
          at += sizeof span + round_up<Index>(bytes_of(source), 8);
        }
      }
    });
  }
}

}  // namespace keel
