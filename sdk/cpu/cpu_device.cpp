#include "cpu/cpu_device.hpp"

#include "core/elements.hpp"
#include "core/os.hpp"
#include "cpu/burn.hpp"
#include "cpu/late_queues.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <chrono>
#include <cstring>

namespace keel {
namespace {

/// The threads of one CPU device.
class Workers {
 public:
  explicit Workers(int count) : count_(count), arena_(count) {}
  int count() const { return count_; }

  /// Calls `body(begin, end, worker)` over [0, count).
  template <class Body>
  void run(Index count, const Body& body) {
    if (count_ == 1 || count == 1) return body(0, count, 0);
    arena_.execute([&] {
      tbb::parallel_for(tbb::blocked_range<Index>(0, count), [&](const tbb::blocked_range<Index>& range) {
        body(range.begin(), range.end(), tbb::this_task_arena::current_thread_index());
      });
    });
  }

  /// Calls `body(row, first, count, worker)` on runs that cover `rows` rows of `length` elements.
  template <class Body>
  void run_rows(Index rows, Index length, const Body& body) {
    constexpr Index batch = Index{1} << 16;
    const Index total = rows * length;
    run(divide_up(total, batch), [&](Index begin, Index end, int worker) {
      const Index stop = smaller(total, end * batch);
      for (Index at = begin * batch, count = 0; at < stop; at += count) {
        count = smaller(length - at % length, stop - at);
        body(at / length, at % length, count, worker);
      }
    });
  }

 private:
  int count_;
  tbb::task_arena arena_;
};

struct CpuEvent final : Event {
  void wait_on_host() override {
    if (late) late->run_until(mark);
  }
  double seconds_since(Event& earlier) override {
    wait_on_host();
    return std::chrono::duration<double>(*time - *static_cast<CpuEvent&>(earlier).time).count();
  }
  std::shared_ptr<LateQueues> late;
  LateQueues::Mark mark;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
};

class CpuStream final : public Stream {
 public:
  CpuStream(Workers& workers, std::shared_ptr<LateQueues> late)
      : workers_(workers), late_(std::move(late)), queue_(late_ ? late_->add_queue() : nullptr) {}
  ~CpuStream() override { CpuStream::synchronize(); }

  EventPtr mark() override {
    auto event = std::make_shared<CpuEvent>();
    event->late = late_;
    if (late_) event->mark = late_->mark(queue_);
    return event;
  }

  EventPtr stamp() override {
    const auto time = std::make_shared<std::chrono::steady_clock::time_point>();
    submit([time] { *time = std::chrono::steady_clock::now(); });
    EventPtr event = mark();
    static_cast<CpuEvent&>(*event).time = time;
    return event;
  }

  void wait(const EventPtr& event) override {
    const auto* own = dynamic_cast<CpuEvent*>(event.get());
    if (late_ && own != nullptr) return late_->push(*queue_, nullptr, own->mark);
    event->wait_on_host();
  }

  void synchronize() override {
    if (late_) late_->run_until(late_->mark(queue_));
  }

  bool idle() override {
    synchronize();
    return true;
  }

  void copy(Block to, Block from) override {
    submit([=] {
      for (size_t row = 0; row < to.rows; ++row) {
        std::memcpy(to.data + row * to.pitch, from.data + row * from.pitch, to.row_bytes);
      }
    });
  }

  void copy_by_kernel(Block to, Block from) override {
    submit([=, this] {
      workers_.run_rows(static_cast<Index>(to.rows), static_cast<Index>(to.row_bytes),
                        [&](Index row, Index first, Index count, int) {
                          std::memcpy(to.data + row * to.pitch + first, from.data + row * from.pitch + first,
                                      count);
                        });
    });
  }

  void fill(void* data, int byte, size_t bytes) override {
    submit([=] { std::memset(data, byte, bytes); });
  }

  void convert(const View& to, const View& from) override {
    submit([this, to = as_runs(to), from = as_runs(from)] {
      const Index length = to.shape[to.rank - 1];
      workers_.run_rows(to.size() / length, length, [&](Index row, Index first, Index count, int) {
        convert_run(to, from, row * length + first, count);
      });
    });
  }

  void reduce(const Reduction& reduction) override {
    submit([=] {
      for (Index i = 0; i < reduction.count; ++i) reduce_element(reduction, i);
    });
  }

  Extremes survey(const View& values) override {
    synchronize();
    const View runs = as_runs(values);
    const Index length = runs.shape[runs.rank - 1];
    // A cache line each.
    struct alignas(64) Found : Extremes {};
    std::vector<Found> found(workers_.count());
    workers_.run_rows(runs.size() / length, length, [&](Index row, Index first, Index count, int worker) {
      found[worker] = {found[worker].with(survey_run(runs, row * length + first, count))};
    });
    Extremes all;
    for (const Extremes& some : found) all = all.with(some);
    return all;
  }

  void launch(Index count, keel_task_fn task, const void* data, size_t data_bytes) override {
    const auto run = [this, count, task](const void* arguments) {
      workers_.run(count, [&](Index begin, Index end, int worker) { task(arguments, begin, end, worker); });
    };
    if (!late_) return run(data);
    const auto* bytes = static_cast<const char*>(data);
    submit([run, kept = std::vector<char>(bytes, bytes + data_bytes)] { run(kept.data()); });
  }

  double burn(int bits) override {
    const Index pieces = Index{64} * workers_.count();
    const Burner burner = best_burner();
    submit([=, this] {
      workers_.run(pieces, [=](Index begin, Index end, int) {
        for (Index piece = begin; piece < end; ++piece) burner.run(bits);
      });
    });
    return static_cast<double>(pieces) * burner.operations(bits);
  }

 private:
  template <class Work>
  void submit(Work work) {
    if (late_) return late_->push(*queue_, std::move(work), {});
    work();
  }

  Workers& workers_;
  std::shared_ptr<LateQueues> late_;
  std::shared_ptr<LateQueues::Queue> queue_;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(int threads, std::shared_ptr<LateQueues> late) : workers_(threads), late_(std::move(late)) {}

  keel_device id() const override { return kHost; }
  std::string description() const override { return os::processor_name(); }
  int threads() const override { return workers_.count(); }
  std::unique_ptr<Stream> make_stream() override { return std::make_unique<CpuStream>(workers_, late_); }

  size_t free_bytes() override { return os::free_memory(); }
  void* allocate(size_t bytes) override {
    // Linux grants more than it has, and kills the process that uses it. Asking costs too much for small
    // blocks.
    constexpr size_t large = size_t{16} << 20;
    return bytes >= large && bytes > free_bytes() ? nullptr : os::allocate(bytes);
  }
  void release(void* memory) override { std::free(memory); }
  std::shared_ptr<char> allocate_staging(size_t bytes) override {
    return {new char[bytes], std::default_delete<char[]>()};
  }
  bool open_to(Device& /*peer*/) override { return true; }

 private:
  Workers workers_;
  std::shared_ptr<LateQueues> late_;
};

}  // namespace

int usable_processors() {
  // Asking oneTBB for more threads than either of these makes it print a warning.
  const auto allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return smaller(tbb::info::default_concurrency(), static_cast<int>(allowed));
}

std::unique_ptr<Device> open_cpu(int threads, std::shared_ptr<LateQueues> late) {
  return std::make_unique<CpuDevice>(threads, std::move(late));
}

}  // namespace keel
