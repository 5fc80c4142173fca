#include "shim.hpp"

#include <algorithm>

using namespace keel;

struct keel_steering {
  std::shared_ptr<Steering> steering;
  bool fortran_order;
};

namespace {

Steering& steering_of(const keel_steering* steering) { return *required(steering, "steering").steering; }

void queue_value(keel_steering* steering, const char* name, const Value& value, int64_t step) {
  Steering& self = steering_of(steering);
  const keel_item& item = self.live_item(required_text(name, "name"), {KEEL_ROLE_OPTION, KEEL_ROLE_INPUT});
  self.queue(Change::to_value(item, value, step));
}

}  // namespace

keel_status keel_steering_create(keel_solver* solver, keel_steering** steering) {
  return guarded([&] {
    keel_steering*& result = required(steering, "steering");
    result = new keel_steering{solver_of(solver)->steer(), solver->fortran_order};
  });
}

void keel_steering_destroy(keel_steering* steering) {
  if (steering != nullptr) steering->steering->close();
  delete steering;
}

keel_status keel_steering_pause(keel_steering* steering) {
  return guarded([&] { steering_of(steering).allow(0); });
}

keel_status keel_steering_step(keel_steering* steering, int64_t steps) {
  return guarded([&] { steering_of(steering).allow(steps); });
}

keel_status keel_steering_resume(keel_steering* steering) {
  return guarded([&] { steering_of(steering).allow(Steering::kUnlimited); });
}

keel_status keel_steering_cancel(keel_steering* steering) {
  return guarded([&] { steering_of(steering).cancel(); });
}

keel_status keel_steering_get_state(const keel_steering* steering, keel_steering_state* state) {
  return guarded([&] {
    const Steering::State now = steering_of(steering).state();
    give_struct(state, {0, now.done, now.total, now.queued, now.logged, now.advancing, now.paused}, "state");
  });
}

keel_status keel_steering_set_real(keel_steering* steering, const char* name, double value, int64_t step) {
  return guarded([&] { queue_value(steering, name, value, step); });
}

keel_status keel_steering_set_text(keel_steering* steering, const char* name, const char* value,
                                   int64_t step) {
  return guarded([&] { queue_value(steering, name, required_text(value, "value"), step); });
}

keel_status keel_steering_set_input(keel_steering* steering, const char* name, const keel_tensor* tensor,
                                    int64_t step) {
  return guarded([&] {
    Steering& self = steering_of(steering);
    const keel_item& item = self.live_item(required_text(name, "name"), {KEEL_ROLE_INPUT});
    const View view = checked_view(required(tensor, "tensor"), steering->fortran_order, name);
    self.queue(Change::to_array(item, view, steering->fortran_order, step));
  });
}

keel_status keel_steering_get_change(const keel_steering* steering, int64_t index, keel_change* change) {
  return guarded([&] {
    const Change& entry = steering_of(steering).logged(index);
    keel_tensor tensor = entry.listed.tensor();
    tensor.strides = nullptr;
    give_struct(change,
                {0, entry.step, entry.item->name, entry.value ? entry.text.c_str() : nullptr, tensor,
                 entry.refusal.empty() ? nullptr : entry.refusal.c_str()},
                "change");
  });
}

keel_status keel_steering_output_shape(keel_steering* steering, const char* name, int32_t* ndim,
                                       int64_t* shape) {
  return guarded([&] {
    const std::string output = required_text(name, "name");
    steering_of(steering).visit([&](Solver& solver) {
      give_shape(solver.output_shape(output), steering->fortran_order, ndim, shape);
    });
  });
}

keel_status keel_steering_snapshot(keel_steering* steering, const char* name, const int64_t* first,
                                   const int64_t* stride, const keel_tensor* tensor, int64_t* step) {
  return guarded([&] {
    Steering& self = steering_of(steering);
    const std::string output = required_text(name, "name");
    const View target = checked_view(required(tensor, "tensor"), steering->fortran_order, output);
    Window window;
    for (int listed = 0; listed < tensor->ndim; ++listed) {
      const int axis = steering->fortran_order ? tensor->ndim - 1 - listed : listed;
      if (first != nullptr) window.first[axis] = first[listed];
      if (stride != nullptr) window.stride[axis] = stride[listed];
    }
    self.visit([&](Solver& solver) {
      solver.read_window(output, target, window);
      if (step != nullptr) *step = solver.steps_done();
    });
  });
}
