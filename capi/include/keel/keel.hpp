// Keel's C API with RAII and exceptions. Header only; see keel.h for the contract of each call.
#pragma once

#if __cplusplus < 202002L
#error "keel.hpp needs C++20; keel.h does not"
#endif

#include <keel/keel.h>
#include <keel/error.hpp>
#include <keel/view.hpp>

#include <concepts>
#include <functional>
#include <istream>
#include <list>
#include <memory>
#include <ostream>
#include <vector>

namespace keel::api {

inline void check(keel_status status) {
  if (status != KEEL_OK) throw Error(status, keel_last_error());
}

using Shape = std::vector<int64_t>;

inline int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t length : shape) count *= length;
  return count;
}

/// Valid while `shape` is.
template <class T>
keel_tensor tensor_of(const T* data, const Shape& shape) {
  return keel_tensor_of(data, dtype_of<T>(), static_cast<int32_t>(shape.size()), shape.data());
}

/// A struct of the C API, zeroed but for its size.
template <class Struct>
Struct sized() {
  Struct blank{};
  blank.struct_size = sizeof blank;
  return blank;
}

template <class Query, class Handle>
Shape shape_from(Query query, Handle* handle, const std::string& name) {
  Shape lengths(KEEL_MAX_RANK);
  int32_t rank = 0;
  check(query(handle, name.c_str(), &rank, lengths.data()));
  lengths.resize(rank);
  return lengths;
}

/// One device's efficiency report. Its strings last until the solver gives the next.
struct Profile : keel_profile {
  std::vector<keel_kernel_profile> kernels;
};

class Context {
 public:
  explicit Context(const keel_context_config& config = keel_context_defaults()) {
    keel_context* context = nullptr;
    check(keel_context_create(&config, &context));
    handle_.reset(context);
  }

  explicit Context(const char* devices) : Context(on(devices)) {}

  /// The defaults, with a device list.
  static keel_context_config on(const char* devices) {
    keel_context_config config = keel_context_defaults();
    config.devices = devices;
    return config;
  }

  keel_context* get() const { return handle_.get(); }
  std::vector<keel_device_info> devices() const {
    return list(keel_context_device_count, keel_context_device_info, sized<keel_device_info>());
  }
  std::vector<keel_solver_info> solvers() const {
    return list(keel_context_solver_count, keel_context_solver_info, sized<keel_solver_info>());
  }
  void wait_stream(int32_t device_id, void* stream) const {
    check(keel_context_wait_stream(get(), device_id, stream));
  }

 private:
  template <class Count, class Describe, class Info>
  std::vector<Info> list(Count count_of, Describe describe, Info blank) const {
    int32_t count = 0;
    check(count_of(get(), &count));
    std::vector<Info> infos(count, blank);
    for (int32_t i = 0; i < count; ++i) check(describe(get(), i, &infos[i]));
    return infos;
  }

  std::unique_ptr<keel_context, decltype(&keel_context_destroy)> handle_{nullptr, keel_context_destroy};
};

class Solver {
 public:
  /// Returns whether to go on. If it throws, the run stops and the exception comes out of `advance`.
  using Progress = std::function<bool(int64_t done, int64_t total)>;

  Solver(const Context& context, const std::string& name) {
    keel_solver* solver = nullptr;
    check(keel_solver_create(context.get(), name.c_str(), &solver));
    handle_.reset(solver);
  }

  keel_solver* get() const { return handle_.get(); }

  std::vector<const keel_item*> items() const {
    int32_t count = 0;
    check(keel_solver_item_count(get(), &count));
    std::vector<const keel_item*> found(count);
    for (int32_t i = 0; i < count; ++i) check(keel_solver_item(get(), i, &found[i]));
    return found;
  }

  Solver& set_order(int32_t order) {
    check(keel_solver_set_order(get(), order));
    order_ = order;
    return *this;
  }

  Solver& set(const std::string& name, std::integral auto value) {
    return then(keel_solver_set_int(get(), name.c_str(), value));
  }
  Solver& set(const std::string& name, double value) {
    return then(keel_solver_set_real(get(), name.c_str(), value));
  }
  Solver& set(const std::string& name, const std::string& value) {
    return then(keel_solver_set_text(get(), name.c_str(), value.c_str()));
  }
  Solver& lend(const std::string& name, const keel_tensor& tensor) {
    return then(keel_solver_set_input(get(), name.c_str(), &tensor));
  }
  Solver& request(const std::string& name) { return then(keel_solver_request_output(get(), name.c_str())); }

  Solver& unset(const std::string& name) { return then(keel_solver_unset(get(), name.c_str())); }

  /// With no shape, a list.
  template <class T>
  Solver& lend(const std::string& name, const std::vector<T>& values, const Shape& shape = {}) {
    if (!shape.empty() && element_count(shape) != std::ssize(values))
      refuse("the shape given for `" + name + "` is not that of its values");
    return lend(name, tensor_of(values.data(), shape.empty() ? Shape{std::ssize(values)} : shape));
  }
  template <class T>
  Solver& lend(const std::string& name, std::vector<T>&& values, const Shape& shape = {}) = delete;

  int64_t integer(const std::string& name) const { return fetch<int64_t>(keel_solver_get_int, name); }
  double real(const std::string& name) const { return fetch<double>(keel_solver_get_real, name); }
  std::string text(const std::string& name) const { return fetch<const char*>(keel_solver_get_text, name); }

  Interval local_planes() const {
    int64_t first = 0;
    int64_t count = 0;
    check(keel_solver_local_planes(get(), &first, &count));
    return {first, first + count};
  }

  uint64_t estimate(int32_t device_index = 0) const {
    uint64_t bytes = 0;
    check(keel_solver_estimate(get(), device_index, &bytes));
    return bytes;
  }

  Solver& on_progress(Progress progress) {
    listener_->progress = std::move(progress);
    return then(keel_solver_set_progress(get(), Listener::call, listener_.get()));
  }

  Solver& check_problem() { return then(keel_solver_check(get())); }
  Solver& prepare() { return then(keel_solver_prepare(get())); }
  Solver& advance(int64_t steps) { return then(keel_solver_advance(get(), steps)); }
  Solver& run() { return then(keel_solver_run(get())); }
  Solver& reset() { return then(keel_solver_reset(get())); }

  /// From the steps done to the total.
  Interval steps_left() const {
    Interval steps;
    check(keel_solver_steps(get(), &steps.begin, &steps.end));
    return steps;
  }

  Shape shape(const std::string& name) const { return shape_from(keel_solver_output_shape, get(), name); }
  keel_dtype type(const std::string& name) const { return fetch<keel_dtype>(keel_solver_output_type, name); }

  /// Into the caller's own array, which may be on a GPU.
  void read(const std::string& name, const keel_tensor& tensor) const {
    check(keel_solver_read_output(get(), name.c_str(), &tensor));
  }

  template <class T = float>
  std::vector<T> read(const std::string& name) const {
    const Shape lengths = shape(name);
    std::vector<T> values(element_count(lengths));
    read(name, tensor_of(values.data(), lengths));
    return values;
  }

  template <class T>
  void read_rows(const std::string& name, Interval rows, T* values) const {
    Shape lengths = shape(name);
    (order_ == KEEL_ORDER_C ? lengths.front() : lengths.back()) = rows.size();
    const keel_tensor tensor = tensor_of(values, lengths);
    check(keel_solver_read_rows(get(), name.c_str(), rows.begin, &tensor));
  }

  /// Told which rows have arrived. If it throws, the exception comes out of `advance`.
  using Arrived = std::function<void(Interval rows)>;
  Solver& stream(const std::string& name, const keel_tensor& ring, Arrived arrived) {
    auto& inbox = listener_->inboxes.emplace_back(Listener::Inbox{listener_.get(), std::move(arrived)});
    check(keel_solver_set_progress(get(), Listener::call, listener_.get()));
    return then(keel_solver_stream_output(get(), name.c_str(), &ring, Listener::deliver, &inbox));
  }

  Solver& end_stream(const std::string& name) {
    return then(keel_solver_stream_output(get(), name.c_str(), nullptr, nullptr, nullptr));
  }

  Solver& set_profiling(bool on) { return then(keel_solver_set_profiling(get(), on ? 1 : 0)); }
  Profile profile(int32_t device_index = 0) const {
    Profile report{sized<keel_profile>(), {}};
    check(keel_solver_get_profile(get(), device_index, &report));
    report.kernels.resize(report.kernel_count, sized<keel_kernel_profile>());
    for (int32_t i = 0; i < report.kernel_count; ++i)
      check(keel_solver_get_kernel_profile(get(), i, &report.kernels[i]));
    return report;
  }

  uint64_t fingerprint() const {
    uint64_t value = 0;
    check(keel_solver_fingerprint(get(), &value));
    return value;
  }

  void save(std::ostream& out) const {
    const auto write = [](void* stream, const void* data, size_t bytes) -> int32_t {
      return static_cast<std::ostream*>(stream)
          ->write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes))
          .fail();
    };
    check(keel_solver_save(get(), write, &out));
  }

  Solver& restore(std::istream& in) {
    const auto read = [](void* stream, void* data, size_t bytes) -> int32_t {
      return static_cast<std::istream*>(stream)
          ->read(static_cast<char*>(data), static_cast<std::streamsize>(bytes))
          .fail();
    };
    return then(keel_solver_restore(get(), read, &in));
  }

 private:
  struct Listener {
    Progress progress;
    std::exception_ptr thrown;
    struct Inbox {
      Listener* listener;
      Arrived arrived;
    };
    std::list<Inbox> inboxes;

    static void deliver(void* user_data, int64_t first, int64_t count) {
      const auto& inbox = *static_cast<Inbox*>(user_data);
      try {
        inbox.arrived({first, first + count});
      } catch (...) {
        inbox.listener->thrown = std::current_exception();
      }
    }

    static int32_t call(void* user_data, int64_t done, int64_t total) {
      auto& self = *static_cast<Listener*>(user_data);
      try {
        return !self.thrown && (!self.progress || self.progress(done, total)) ? 0 : 1;
      } catch (...) {
        self.thrown = std::current_exception();
        return 1;
      }
    }
  };

  Solver& then(keel_status status) {
    if (const std::exception_ptr thrown = listener_->thrown) {
      listener_->thrown = nullptr;
      std::rethrow_exception(thrown);
    }
    check(status);
    return *this;
  }

  template <class T, class Get>
  T fetch(Get getter, const std::string& name) const {
    T value{};
    check(getter(get(), name.c_str(), &value));
    return value;
  }

  int32_t order_ = KEEL_ORDER_C;
  std::unique_ptr<Listener> listener_ = std::make_unique<Listener>();
  std::unique_ptr<keel_solver, decltype(&keel_solver_destroy)> handle_{nullptr, keel_solver_destroy};
};

}  // namespace keel::api
