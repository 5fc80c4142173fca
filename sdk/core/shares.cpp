#include "core/shares.hpp"

#include "core/text.hpp"

#include <keel/disk_cache.hpp>

#include <chrono>
#include <cmath>

namespace keel {

double measured_share(Seat& seat, const std::string& cache_dir) {
  const size_t bytes = smaller(size_t{128} << 20, seat.budget_left() / 512 * 256);
  const auto measure = [&] {
    const auto memory = seat.allocate_scoped(2 * bytes);
    Stream& stream = seat.stream();
    stream.fill(memory.get(), 1, 2 * bytes);
    double best = HUGE_VAL;
    for (int trip = 0; trip < 4; ++trip) {
      stream.synchronize();
      const auto start = std::chrono::steady_clock::now();
      stream.copy_by_kernel(Block::flat(memory.get(), bytes), Block::flat(memory.get() + bytes, bytes));
      stream.synchronize();
      best = smaller(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return std::to_string(std::lround(std::log2(2e-9 * static_cast<double>(bytes) / best)));
  };
  if (bytes == 0) return 1;
  const std::string key = "copy speed of " + seat.description() + " with " +
                          std::to_string(seat.device().threads()) + " threads over " + std::to_string(bytes) +
                          " bytes\n";
  return std::exp2(parse_number<int>(cached(cache_dir, key, measure)).value_or(0));
}

}  // namespace keel
