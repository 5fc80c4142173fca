#include "core/profiler.hpp"

#include "core/stopwatch.hpp"

#include <keel/error.hpp>

#include <utility>

namespace keel {
namespace {

/// Each holds two of the device's events.
constexpr size_t kMostSpans = 2048;

}  // namespace

double ProfileTotals::kernel_seconds() const {
  double sum = 0;
  for (const auto& [name, kernel] : kernels) sum += kernel.seconds;
  return sum;
}

void Profiler::begin(int stream, const keel_kernel& kernel) {
  open_.push_back({kernel});
  if (open_.size() > 1) return;
  const std::string_view name = kernel.name != nullptr ? kernel.name : "unnamed";
  auto entry = totals_.kernels.find(name);
  if (entry == totals_.kernels.end()) entry = totals_.kernels.emplace(name, KernelTotals{}).first;
  running_ = &entry->second;
  stream_ = stream;
  seat_.device().begin_range(entry->first.c_str());
  started_ = seat_.stream(stream).stamp();
}

void Profiler::end() {
  if (open_.empty()) return;
  const auto [declared, inner] = open_.back();
  open_.pop_back();
  KernelTotals& sums = open_.empty() ? *running_ : open_.back().inner;
  sums.bytes += declared.bytes > 0 ? declared.bytes : inner.bytes;
  sums.operations += declared.operations > 0 ? declared.operations : inner.operations;
  sums.useful_threads += declared.useful_threads > 0 ? declared.useful_threads : inner.useful_threads;
  sums.launched_threads += declared.launched_threads > 0 ? declared.launched_threads : inner.launched_threads;
  sums.bits = larger(sums.bits, declared.operations > 0 ? declared.bits : inner.bits);
  if (!open_.empty()) return;
  ++sums.calls;
  seat_.device().end_range();
  pause_kernel();
}

void Profiler::pause_kernel() {
  if (!started_) return;
  spans_.push_back({&running_->seconds, std::exchange(started_, nullptr), seat_.stream(stream_).stamp()});
  if (spans_.size() > kMostSpans) settle(kMostSpans / 2);
}

void Profiler::copy(const View& to, const View& from, const std::function<void()>& move) {
  const bool from_host = from.device.type == KEEL_DEVICE_CPU;
  const bool to_host = to.device.type == KEEL_DEVICE_CPU;
  if (same(to.device, from.device)) {
    const auto bytes = static_cast<double>(to.size() * (to.element_bytes() + from.element_bytes()));
    begin(KEEL_STREAM_COMPUTE, {sizeof(keel_kernel), "copy", bytes, 0, 0, 0, 32});
    const std::unique_ptr<Profiler, void (*)(Profiler*)> guard(
        this, [](Profiler* self) { status_of([](const char*) {}, [&] { self->end(); }); });
    return move();
  }

  // A transfer within a kernel is no part of that kernel's time.
  pause_kernel();
  seat_.stream().synchronize();
  const Stopwatch clock;
  move();
  (from_host || to_host ? totals_.host_transfer_seconds : totals_.exchange_seconds) += clock.seconds();
  // Elements are converted on the GPU, so they cross in the host's type.
  (from_host ? totals_.bytes_from_host
   : to_host ? totals_.bytes_to_host
             : totals_.bytes_to_devices) += to.size() * (to_host ? to : from).element_bytes();
  if (!open_.empty()) started_ = seat_.stream(stream_).stamp();
}

void Profiler::exchange(int stream, size_t bytes_sent, const std::function<void()>& move) {
  const bool interrupts = !open_.empty() && stream == stream_;
  if (interrupts) pause_kernel();
  EventPtr start = seat_.stream(stream).stamp();
  move();
  spans_.push_back({&totals_.exchange_seconds, std::move(start), seat_.stream(stream).stamp()});
  totals_.bytes_to_devices += bytes_sent;
  if (interrupts) started_ = spans_.back().stop;
}

void Profiler::settle(size_t keep) {
  for (; spans_.size() > keep; spans_.pop_front()) {
    const Span& span = spans_.front();
    *span.seconds += span.stop->seconds_since(*span.start);
  }
}

void Profiler::count_call(double seconds, bool set_up) {
  // A plugin in C may have left a kernel open.
  while (!open_.empty()) end();
  settle(0);
  totals_.seconds += seconds;
  const double busy = totals_.kernel_seconds() + totals_.host_transfer_seconds + totals_.exchange_seconds;
  const double busy_now = busy - std::exchange(busy_seconds_, busy);
  if (set_up) totals_.set_up_seconds += larger(0.0, seconds - busy_now);
}

}  // namespace keel
