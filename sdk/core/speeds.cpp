#include "core/speeds.hpp"

#include "core/text.hpp"

#include <keel/disk_cache.hpp>

#include <cmath>

namespace keel {
namespace {

/// The best of a few trips. `work` queues some, and returns its amount.
double best_rate(Stream& stream, const std::function<double()>& work) {
  double best = 0;
  for (int trip = 0; trip < 4; ++trip) {
    const EventPtr start = stream.stamp();
    const double amount = work();
    best = larger(best, amount / stream.stamp()->seconds_since(*start));
  }
  return best;
}

double copy_speed(Seat& seat, size_t bytes) {
  const auto memory = seat.allocate_scoped(2 * bytes);
  Stream& stream = seat.stream();
  stream.fill(memory.get(), 1, 2 * bytes);
  return best_rate(stream, [&] {
    stream.copy_by_kernel(Block::flat(memory.get(), bytes), Block::flat(memory.get() + bytes, bytes));
    return 2 * static_cast<double>(bytes);
  });
}

}  // namespace

Roofline measured_roofline(Seat& seat) {
  const size_t wanted = size_t{seat.device().id().type == KEEL_DEVICE_CPU ? 256U : 512U} << 20;
  const size_t room = smaller(seat.budget_left(), seat.device_free() / 2) / 512 * 256;
  const PoolCounters before = seat.counters();
  Stream& stream = seat.stream();
  const Roofline roofline{copy_speed(seat, smaller(wanted, larger<size_t>(room, 256))),
                          best_rate(stream, [&] { return stream.burn(32); }),
                          best_rate(stream, [&] { return stream.burn(64); })};
  seat.set_counters(before);
  seat.trim();
  return roofline;
}

double measured_share(Seat& seat, const std::string& cache_dir) {
  const size_t bytes = smaller(size_t{128} << 20, seat.budget_left() / 512 * 256);
  if (bytes == 0) return 1;
  const auto measure = [&] { return std::to_string(std::lround(std::log2(1e-9 * copy_speed(seat, bytes)))); };
  const std::string key = "copy speed of " + seat.description() + " with " +
                          std::to_string(seat.device().threads()) + " threads over " + std::to_string(bytes) +
                          " bytes\n";
  return std::exp2(parse_number<int>(cached(cache_dir, key, measure)).value_or(0));
}

}  // namespace keel
