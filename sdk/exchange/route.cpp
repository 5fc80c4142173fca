#include "exchange/route.hpp"

#include "core/text.hpp"

#include <keel/error.hpp>

#include <chrono>
#include <cmath>
#include <numeric>
#include <optional>

namespace keel {
namespace {

constexpr Index kStageBytes = Index{2} << 20;
constexpr size_t kProbeBytes = size_t{8} << 20;

/// Two buffers of pool memory, the first holding a pattern.
class Probe {
 public:
  Probe(Seat& from, Seat& to)
      : from_(from),
        to_(to),
        pattern_(smaller(kProbeBytes, smaller(from.budget_left(), to.budget_left()) / 2) / sizeof(uint32_t)),
        source_(from.allocate_scoped(bytes())),
        target_(to.allocate_scoped(bytes())) {
    std::iota(pattern_.begin(), pattern_.end(), 1);
    from.stream().copy(Block::flat(source_.get(), bytes()), Block::flat(pattern_.data(), bytes()));
    from.synchronize();
  }

  /// The best of a few trips, in seconds; nothing if the pattern did not arrive.
  std::optional<double> time(RouteChoice choice) {
    Route route(from_, to_, choice);
    Stream& stream = to_.stream();
    const Block target = Block::flat(target_.get(), bytes());
    stream.fill(target.data, 0, bytes());
    double best = HUGE_VAL;
    for (int trip = 0; trip < 3; ++trip) {
      const auto start = std::chrono::steady_clock::now();
      route.move(target, Block::flat(source_.get(), bytes()), from_.stream().mark(), stream);
      stream.synchronize();
      best = smaller(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::vector<uint32_t> arrived(pattern_.size());
    stream.copy(Block::flat(arrived.data(), bytes()), target);
    stream.synchronize();
    return arrived == pattern_ ? std::optional(best) : std::nullopt;
  }

 private:
  size_t bytes() const { return pattern_.size() * sizeof(uint32_t); }

  Seat& from_;
  Seat& to_;
  std::vector<uint32_t> pattern_;
  std::shared_ptr<char> source_;
  std::shared_ptr<char> target_;
};

}  // namespace

void Route::move(Block to, Block from, const EventPtr& ready, Stream& stream) {
  if (choice_.transport == Transport::host) return stream.wait(stage(to, from, ready, stream.mark()));

  EventPtr staged;
  if (choice_.transport == Transport::hybrid) {
    const Interval rows{0, static_cast<Index>(to.rows)};
    const auto length = static_cast<Index>(to.row_bytes);
    const Index cut = static_cast<Index>(static_cast<double>(length) * choice_.staged_share) / 256 * 256;
    if (cut > 0) staged = stage(to.part(rows, {0, cut}), from.part(rows, {0, cut}), ready, stream.mark());
    to = to.part(rows, {cut, length});
    from = from.part(rows, {cut, length});
  }
  stream.wait(ready);
  if (choice_.transport == Transport::kernel) {
    stream.copy_by_kernel(to, from);
  } else {
    stream.copy(to, from);
  }
  if (staged) stream.wait(staged);
}

EventPtr Route::stage(Block to, Block from, const EventPtr& ready, const EventPtr& room) {
  if (!inward_) {
    Device& pinning = from_.device().id().type == KEEL_DEVICE_CPU ? to_.device() : from_.device();
    for (Stage& stage : stages_) stage.memory = pinning.allocate_staging(kStageBytes);
    outward_ = from_.device().make_stream();
    inward_ = to_.device().make_stream();
  }
  outward_->wait(ready);
  inward_->wait(room);
  const auto rows = static_cast<Index>(to.rows);
  const auto length = static_cast<Index>(to.row_bytes);
  const Index rows_at_once = larger<Index>(1, kStageBytes / length);
  for (Index row = 0; row < rows; row += rows_at_once) {
    for (Index byte = 0; byte < length; byte += kStageBytes) {
      const Interval row_range{row, smaller(rows, row + rows_at_once)};
      const Interval byte_range{byte, smaller(length, byte + kStageBytes)};
      const Block chunk = from.part(row_range, byte_range);
      Stage& stage = stages_[turn_++ % stages_.size()];
      if (stage.emptied) outward_->wait(stage.emptied);
      outward_->copy(chunk.packed_at(stage.memory.get()), chunk);
      inward_->wait(outward_->mark());
      inward_->copy(to.part(row_range, byte_range), chunk.packed_at(stage.memory.get()));
      stage.emptied = inward_->mark();
    }
  }
  return inward_->mark();
}

RouteChoice choose_route(Seat& from, Seat& to, const std::string& wanted) {
  const bool alike = from.device().id().type == to.device().id().type;
  const bool direct = alike && from.device().open_to(to.device());
  Probe probe(from, to);
  std::array<std::optional<double>, kTransportNames.size()> seconds;
  std::optional<RouteChoice> best;
  for (size_t i = 0; i < seconds.size(); ++i) {
    RouteChoice choice{static_cast<Transport>(i)};
    if (alike && wanted != "auto" && wanted != kTransportNames[i]) continue;
    if (!direct && choice.transport != Transport::host) continue;
    const auto staged = seconds[static_cast<size_t>(Transport::host)];
    const auto swapped = seconds[static_cast<size_t>(Transport::swap)];
    // Where peer copies lose bytes, a kernel that reads the peer could take the device down.
    if (wanted == "auto" && choice.transport > Transport::swap && !swapped) continue;
    if (staged && swapped) choice.staged_share = *swapped / (*staged + *swapped);
    seconds[i] = probe.time(choice);
    // Within one GPU a kernel ties with the copy engine on the flat pattern, but beats it on a transpose's
    // rows.
    const bool favoured = choice.transport == Transport::kernel &&
                          from.device().id().type == KEEL_DEVICE_CUDA &&
                          same(from.device().id(), to.device().id());
    if (seconds[i] && (favoured || !best || seconds[i] < seconds[static_cast<size_t>(best->transport)]))
      best = choice;
  }
  if (best) return *best;
  throw Error(KEEL_ERROR_UNAVAILABLE, "transport `" + wanted + "` does not carry data from " + from.name() +
                                          " to " + to.name() + (wanted == "auto" ? "" : "; use `auto`"));
}

}  // namespace keel
