// The steering calls of keel.h, with RAII and exceptions. Any thread may use a `Steering`.
#pragma once

#include <keel/keel.hpp>

namespace keel::api {

/// Some elements of an output: `shape[a]` of them along axis a, `stride[a]` apart, from `first[a]`.
struct Window {
  Shape first;
  Shape stride;
  Shape shape;
};

template <class T>
struct Snapshot {
  int64_t step;
  std::vector<T> values;
};

class Steering {
 public:
  explicit Steering(const Solver& solver) {
    keel_steering* steering = nullptr;
    check(keel_steering_create(solver.get(), &steering));
    handle_.reset(steering);
  }

  keel_steering* get() const { return handle_.get(); }

  void pause() { check(keel_steering_pause(get())); }
  void step(int64_t steps) { check(keel_steering_step(get(), steps)); }
  void resume() { check(keel_steering_resume(get())); }
  void cancel() { check(keel_steering_cancel(get())); }

  keel_steering_state state() const {
    auto state = sized<keel_steering_state>();
    check(keel_steering_get_state(get(), &state));
    return state;
  }

  void set(const std::string& name, double value, int64_t step = KEEL_NEXT_STEP) {
    check(keel_steering_set_real(get(), name.c_str(), value, step));
  }
  void set(const std::string& name, const std::string& value, int64_t step = KEEL_NEXT_STEP) {
    check(keel_steering_set_text(get(), name.c_str(), value.c_str(), step));
  }
  void set(const std::string& name, const keel_tensor& tensor, int64_t step = KEEL_NEXT_STEP) {
    check(keel_steering_set_input(get(), name.c_str(), &tensor, step));
  }

  /// The entries point into this object.
  std::vector<keel_change> log() const {
    std::vector<keel_change> changes(state().logged, sized<keel_change>());
    for (int64_t i = 0; i < std::ssize(changes); ++i) check(keel_steering_get_change(get(), i, &changes[i]));
    return changes;
  }

  /// Queues each change of another run's log for its step.
  void replay(const std::vector<keel_change>& changes) {
    for (const keel_change& change : changes) {
      if (change.text != nullptr) {
        set(change.name, change.text, change.step);
      } else {
        set(change.name, change.tensor, change.step);
      }
    }
  }

  Shape shape(const std::string& name) { return shape_from(keel_steering_output_shape, get(), name); }

  template <class T = float>
  Snapshot<T> snapshot(const std::string& name, const Window& window) {
    if (window.first.size() != window.shape.size() || window.stride.size() != window.shape.size())
      refuse("a window of `" + name + "` needs a first element, a stride and a length for each axis");
    Snapshot<T> taken{0, std::vector<T>(element_count(window.shape))};
    const keel_tensor tensor = tensor_of(taken.values.data(), window.shape);
    check(keel_steering_snapshot(get(), name.c_str(), window.first.data(), window.stride.data(), &tensor,
                                 &taken.step));
    return taken;
  }

 private:
  std::unique_ptr<keel_steering, decltype(&keel_steering_destroy)> handle_{nullptr, keel_steering_destroy};
};

}  // namespace keel::api
