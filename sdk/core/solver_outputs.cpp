// Assembles a solver's outputs from the pieces that its parts hold.
#include "core/solver.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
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

keel_piece piece_of(keel_part& part, const std::string& name, Interval rows) {
  keel_piece piece{};
  piece.struct_size = sizeof piece;
  check_plugin(part.type.read(part.instance, name.c_str(), rows.begin, rows.size(), &piece));
  return piece;
}

std::string rows_text(Interval rows) {
  return "rows [" + std::to_string(rows.begin) + ", " + std::to_string(rows.end) + ")";
}

[[noreturn]] void reject_piece(const std::string& name, const std::string& fault) {
  throw Error(KEEL_ERROR_SOLVER, "the plugin gave a wrong piece of output `" + name + "`: " + fault);
}

View view_of(const keel_piece& piece, const std::string& name) try {
  return checked_view(piece.tensor, false, "its tensor");
} catch (const Error& error) {
  reject_piece(name, error.what());
}

/// How many of a window's rows lie before row `row` of the output.
Index rows_before(const Window& window, Index row) {
  return row > window.first[0] ? (row - window.first[0] - 1) / window.stride[0] + 1 : 0;
}

/// The elements that `target` takes of a piece, which starts at row `first` of the output.
View through(const Window& window, View piece, Index first, const View& target) {
  for (int axis = 0; axis < piece.rank; ++axis) {
    const Index start = axis > 0 ? window.first[axis]
                                 : window.first[0] + rows_before(window, first) * window.stride[0] - first;
    piece = piece.slice(axis, {start, start + target.shape[axis]});
    if (target.shape[axis] > 1) piece.strides[axis] *= window.stride[axis];
  }
  return piece;
}

/// Refuses values that an integer type cannot hold. -1, which marks "none", may have every bit set instead.
void require_fit(keel_part& part, View values, keel_dtype type, const std::string& name) {
  const bool whole = values.dtype.code != KEEL_DTYPE_FLOAT;
  const bool is_signed = type.code == KEEL_DTYPE_INT;
  const bool wider = type.bits > values.dtype.bits && (is_signed || values.dtype.code == KEEL_DTYPE_UINT);
  if (type.code == KEEL_DTYPE_FLOAT || same(type, values.dtype) || (whole && (wider || type.bits == 64)))
    return;
  if (whole && values.dtype.bits == 64) values.dtype.code = KEEL_DTYPE_INT;
  part.seat.synchronize();
  const Extremes found = same(values.device, part.info.device) ? part.seat.stream().survey(values)
                                                               : part.context.arrays().survey(values);
  const double end = std::ldexp(1.0, type.bits - (is_signed ? 1 : 0));
  if (found.minimum >= (is_signed ? -end : whole ? -1 : 0) && found.maximum < end) return;
  const double value = found.maximum < end ? found.minimum : found.maximum;
  refuse("output `" + name + "` holds " +
         (std::isinf(value) ? "a value that is not finite" : number_text(value, 16)) +
         ", which does not fit " + (is_signed ? "int" : "uint") + std::to_string(type.bits) +
         "; read it in the type that keel_solver_output_type gives");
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
  if (shape.rank < 0 || shape.rank > KEEL_MAX_RANK ||
      std::any_of(shape.shape, shape.shape + shape.rank, [](Index length) { return length < 0; })) {
    throw Error(KEEL_ERROR_SOLVER, "the plugin gives output `" + name + "` " + std::to_string(shape.rank) +
                                       " axes; expected at most 6, none of negative length");
  }
  if (shape.rank == 0) shape.shape[shape.rank++] = 1;
  return shape;
}

void Solver::require_writable(const std::string& name, const View& given) const {
  if (context_->rank() != 0 || given.size() == 0) return;
  if (given.data == nullptr) refuse("the array for output `" + name + "` has no data");
  context_->arrays().require_reachable(given, name);
}

View Solver::rows_view(const std::string& name, const View& given, bool any_rows) {
  const View whole = output_shape(name);
  View shape = whole;
  if (any_rows) shape.shape[0] = given.size() / larger<Index>(1, whole.slice(0, {0, 1}).size());
  if (!given.fits(shape) && (given.size() > 0 || shape.size() > 0)) {
    refuse("the array for output `" + name + "` has shape " + given.shape_text() + "; expected " +
           (any_rows ? "rows of " : "") + whole.shape_text());
  }
  require_writable(name, given);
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
  read_rows(name, target, {{first}});
}

void Solver::read_window(const std::string& name, const View& target, const Window& window) {
  const View whole = output_shape(name);
  if (target.rank != whole.rank) {
    refuse("the array for output `" + name + "` has shape " + target.shape_text() +
           "; expected as many axes as the output, which has shape " + whole.shape_text());
  }
  for (int axis = 0; axis < whole.rank; ++axis) {
    const Index first = window.first[axis];
    const Index stride = window.stride[axis];
    const Index length = whole.shape[axis];
    if (first >= 0 && stride >= 1 && first <= length &&
        target.shape[axis] <= (first < length ? (length - 1 - first) / stride + 1 : 0))
      continue;
    refuse(std::to_string(target.shape[axis]) + " elements from " + std::to_string(first) + " with stride " +
           std::to_string(stride) + " do not lie within an axis of length " + std::to_string(length) +
           " of output `" + name + "`; expected a first from 0 and a stride from 1");
  }
  require_writable(name, target);
  read_rows(name, target, window);
}

keel_dtype Solver::output_type(const std::string& name) {
  View shape;
  context_->together([&] { shape = output_shape(name); });
  std::vector<keel_dtype> types(parts_.size());
  // A recording may have dropped its earlier rows.
  if (shape.size() > 0) {
    on_parts([&](keel_part& part) {
      const keel_piece piece = piece_of(part, name, {shape.shape[0] - 1, shape.shape[0]});
      if (piece.tensor.data != nullptr) types[part.seat_index()] = piece.tensor.dtype;
    });
  }
  for (const keel_dtype type : context_->all_gather(types)) {
    if (type.bits != 0) return type;
  }
  return schema_.find(name, {KEEL_ROLE_OUTPUT}).type == KEEL_TYPE_INT ? dtype_of<int64_t>()
                                                                      : dtype_of<double>();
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
      read_rows(name, streaming.buffer.slice(0, {first % ring, first % ring + count}), {{first}});
      streaming.next_row += count;
      streaming.arrived({first, first + count});
    }
  }
}

void Solver::read_rows(const std::string& name, const View& target, const Window& window) {
  const bool receiving = context_->rank() == 0;
  if (target.size() == 0) return;

  const View whole = shape_of(name);
  const Index rows = target.shape[0];
  const bool spans_ranks = context_->spans_ranks();
  const Index most = spans_ranks ? larger<Index>(1, kGatherBytes / (bytes_of(target) / rows)) : rows;
  for (Index row = 0; row < rows;) {
    const auto in_output = [&](Index own) { return window.first[0] + own * window.stride[0]; };
    const Interval asked{in_output(row), in_output(smaller(row + most, rows) - 1) + 1};
    std::vector<std::string> parcels(spans_ranks ? parts_.size() : 0);
    std::atomic<Index> given_rows = 0;
    Index next = 0;
    on_parts([&](keel_part& part) {
      const keel_piece piece = piece_of(part, name, asked);
      if (piece.next <= asked.begin || piece.next > asked.end)
        reject_piece(name, "`next` is " + std::to_string(piece.next) + " when asked for " + rows_text(asked));
      if (part.seat_index() == 0) next = piece.next;
      if (piece.tensor.data == nullptr) return;
      const View given = view_of(piece, name);
      const Interval held{piece.first, piece.first + (given.rank > 0 ? given.shape[0] : 1)};
      const View model = whole.slice(0, held);
      if (held.begin < asked.begin || held.end > piece.next || !given.fits(model)) {
        reject_piece(name, "it has shape " + given.shape_text() + " from row " + std::to_string(held.begin) +
                               "; expected some of " + rows_text({asked.begin, piece.next}) + " of " +
                               whole.shape_text());
      }
      given_rows += held.size();
      const Interval span{rows_before(window, held.begin), rows_before(window, held.end)};
      if (span.size() == 0) return;
      const View source = through(window, given.shaped_like(model), held.begin, target.slice(0, span));
      require_fit(part, source, target.dtype, name);
      if (receiving) return part.copy(target.slice(0, span), source);
      std::string& parcel = parcels[part.seat_index()];
      parcel.resize(sizeof span + round_up<Index>(bytes_of(target.slice(0, span)), 8));
      std::memcpy(parcel.data(), &span, sizeof span);
      part.copy(packed_rows(target, span, parcel.data() + sizeof span), source);
    });
    if (spans_ranks) {
      for (const Index own : context_->all_gather<Index>({given_rows.exchange(0)})) given_rows += own;
    }
    if (given_rows < next - asked.begin)
      reject_piece(name,
                   "the parts gave " + std::to_string(given_rows) + " of " + rows_text({asked.begin, next}));
    row = rows_before(window, next);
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
