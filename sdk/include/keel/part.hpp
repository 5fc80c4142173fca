// The host's services, as C++: a solver's seat on one device, and the memory that it holds there.
#pragma once

#include <keel/plugin.h>
#include <keel/error.hpp>
#include <keel/partition.hpp>
#include <keel/view.hpp>

#include <optional>
#include <span>
#include <string>
#include <typeinfo>
#include <vector>

namespace keel {

struct Input {
  View view;
  double minimum;
  double maximum;
};

/// A cheap handle. Failures are thrown as `Error`.
class Part {
 public:
  Part(const keel_host* host, keel_part* part) : host_(host), part_(part) {}

  const keel_part_info& info() const { return *host_->info(part_); }
  int index() const { return info().index; }
  int count() const { return info().count; }
  keel_device device() const { return info().device; }
  Partition divide(Index length, Index unit = 1) const {
    return {length, {info().shares, static_cast<size_t>(count())}, unit};
  }

  /// Logs once for the whole solver: parts other than the first stay silent.
  void log(int level, const std::string& message) const {
    if (index() == 0) host_->log(part_, level, message.c_str());
  }

  bool is_set(const std::string& name) const { return option(name).type != KEEL_TYPE_NONE; }
  Index integer(const std::string& name) const { return required(name, KEEL_TYPE_INT).integer; }
  double real(const std::string& name) const { return required(name, KEEL_TYPE_REAL).real; }
  std::string choice(const std::string& name) const { return required(name, KEEL_TYPE_CHOICE).text; }

  void resolve(const std::string& name, Index value) const { resolve(name, {KEEL_TYPE_INT, value, 0, ""}); }
  void resolve(const std::string& name, double value) const { resolve(name, {KEEL_TYPE_REAL, 0, value, ""}); }
  void resolve(const std::string& name, const char* value) const {
    resolve(name, {KEEL_TYPE_CHOICE, 0, 0, value});
  }

  std::optional<Input> input(const std::string& name) const {
    keel_input given{};
    given.struct_size = sizeof given;
    check(host_->input(part_, name.c_str(), &given));
    if (given.present == 0) return std::nullopt;
    return Input{View::of(given.tensor), given.minimum, given.maximum};
  }

  bool requested(const std::string& output) const {
    int32_t answer = 0;
    check(host_->requested(part_, output.c_str(), &answer));
    return answer != 0;
  }

  void* allocate(size_t bytes) const {
    void* memory = nullptr;
    check(host_->allocate(part_, bytes, &memory));
    return memory;
  }
  void* allocate_queued(size_t bytes) const {
    void* memory = nullptr;
    check(host_->allocate_queued(part_, bytes, &memory));
    return memory;
  }
  void release(void* memory) const { host_->release(part_, memory); }

  /// Blocks. Axes of length 1 do not count when the shapes are compared.
  void copy(const View& to, const View& from) const {
    const keel_tensor target = to.tensor();
    const keel_tensor source = from.tensor();
    check(host_->copy(part_, &target, &source));
  }

  template <class T>
  void upload(T* to, const std::vector<T>& from) const {
    const auto bytes = [&](const T* data, keel_device where) {
      return View::of(reinterpret_cast<const uint8_t*>(data), where,
                      {static_cast<Index>(from.size() * sizeof(T))});
    };
    copy(bytes(to, device()), bytes(from.data(), kHost));
  }

  /// The elements of `from`, converted, in C order.
  template <class T>
  std::vector<T> download(const View& from) const {
    std::vector<T> values(from.size());
    View to = from.packed();
    to.data = reinterpret_cast<char*>(values.data());
    to.device = kHost;
    to.dtype = dtype_of<T>();
    copy(to, from);
    return values;
  }

  /// Queues `task(begin, end, worker)` over [0, count) on a CPU device. The task is copied bytewise.
  template <class Task>
  void launch(Index count, const Task& task, int stream = KEEL_STREAM_COMPUTE) const {
    static_assert(std::is_trivially_copyable_v<Task>);
    const auto run = [](const void* data, int64_t begin, int64_t end, int32_t worker) {
      (*static_cast<const Task*>(data))(begin, end, worker);
    };
    check(host_->launch(part_, stream, count, run, &task, sizeof task));
  }

  void join(int waiting) const { check(host_->join(part_, waiting)); }
  void synchronize() const { check(host_->synchronize(part_)); }

  void exchange(const ExchangePlan& plan, int stream = KEEL_STREAM_COMPUTE) const {
    check(host_->exchange(part_, stream, plan.sends.data(), plan.sends.size(), plan.receives.data(),
                          plan.receives.size()));
  }

  template <class T>
  void all_reduce(T* data, Index count, int operation, int stream = KEEL_STREAM_COMPUTE) const {
    check(host_->all_reduce(part_, stream, data, count, dtype_of<T>(), operation));
  }

 private:
  friend class Timed;

  void check(keel_status status) const {
    if (status != KEEL_OK) throw Error(status, host_->last_error());
  }

  keel_value option(const std::string& name) const {
    keel_value value{};
    check(host_->option(part_, name.c_str(), &value));
    return value;
  }

  keel_value required(const std::string& name, int type) const {
    const keel_value value = option(name);
    if (value.type == KEEL_TYPE_NONE) refuse("option `" + name + "` is not set, and this problem needs it");
    if (value.type != type && (value.type != KEEL_TYPE_INT || type != KEEL_TYPE_REAL))
      throw Error(KEEL_ERROR_SOLVER,
                  "the plugin reads option `" + name + "` as another type than its schema gives");
    return value;
  }

  void resolve(const std::string& name, const keel_value& value) const {
    check(host_->resolve(part_, name.c_str(), &value));
  }

  const keel_host* host_;
  keel_part* part_;
};

/// While it lives, the work queued on `stream` is one kernel of the efficiency report; see `begin_kernel`.
///
///     const Timed axpy(part, {.name = "axpy", .bytes = 12.0 * n, .operations = 2.0 * n});
///     for_each(part, n, Axpy{a, x, y});
class Timed {
 public:
  /// See `keel_kernel`.
  struct Cost {
    const char* name;
    double bytes = 0;
    double operations = 0;
    int bits = 32;
    double useful_threads = 0;
    double launched_threads = 0;
  };

  Timed(const Part& part, const Cost& cost, int stream = KEEL_STREAM_COMPUTE)
      : part_(part), timed_(part.info().profiling != 0) {
    if (!timed_) return;
    const keel_kernel kernel{sizeof kernel,   cost.name,           cost.bytes,
                             cost.operations, cost.useful_threads, cost.launched_threads,
                             cost.bits};
    part.host_->begin_kernel(part.part_, stream, &kernel);
  }
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed() {
    if (timed_) part_.host_->end_kernel(part_.part_);
  }

  /// One launch, which is named after its functor unless a `Timed` around it has a better name.
  template <class Functor>
  static Timed launch(const Part& part, Index useful_threads, Index launched_threads, int stream) {
    return {part,
            {typeid(Functor).name(), 0, 0, 32, static_cast<double>(useful_threads),
             static_cast<double>(launched_threads)},
            stream};
  }

 private:
  Part part_;
  bool timed_;
};

/// All the pool memory of one solver part. In a dry run it only counts, so the code that lays a solver out
/// also gives its exact estimate.
class Workspace {
 public:
  Workspace(Part part, bool dry_run) : part_(part), dry_run_(dry_run) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() {
    for (void* block : blocks_) part_.release(block);
  }

  /// Uninitialised. Null in a dry run, and for no elements.
  template <class T>
  T* take(Index count) {
    const auto size = round_up<uint64_t>(count * sizeof(T), KEEL_ALIGNMENT);
    if (__builtin_add_overflow(bytes_, size, &bytes_)) bytes_ = UINT64_MAX;
    if (dry_run_ || size == 0) return nullptr;
    blocks_.push_back(nullptr);
    blocks_.back() = part_.allocate(size);
    return static_cast<T*>(blocks_.back());
  }

  /// Adds to the estimate what the solver expects to hold in `Buffer`s.
  void expect(double bytes) {
    bytes_ = static_cast<uint64_t>(smaller(0x1p63, static_cast<double>(bytes_) + bytes));
  }

  /// A copy of a table on the device.
  template <class T>
  T* keep(const std::vector<T>& values) {
    T* memory = take<T>(static_cast<Index>(values.size()));
    if (memory != nullptr) part_.upload(memory, values);
    return memory;
  }

  bool dry_run() const { return dry_run_; }
  /// Whether a dry run has already counted more than any device holds. Libraries cannot plan for such sizes,
  /// so the estimate may leave them out.
  bool beyond_any_device() const { return dry_run_ && bytes_ > uint64_t{1} << 40; }
  uint64_t bytes() const { return bytes_; }

 private:
  Part part_;
  bool dry_run_;
  uint64_t bytes_ = 0;
  std::vector<void*> blocks_;
};

}  // namespace keel
