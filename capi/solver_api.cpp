#include "shim.hpp"

using namespace keel;

namespace {

View view_of(const keel_solver* solver, const keel_tensor* tensor, const char* name) {
  return checked_view(required(tensor, "tensor"), required(solver, "solver").fortran_order,
                      required_text(name, "name"));
}

template <class T>
T option_as(const keel_solver* solver, const char* name, const char* wanted) {
  const Value value = solver_of(solver)->get(required_text(name, "name"));
  if constexpr (std::is_same_v<T, double>) {
    if (const auto* whole = std::get_if<int64_t>(&value)) return static_cast<double>(*whole);
  }
  if (const auto* held = std::get_if<T>(&value)) return *held;
  refuse(std::string("option `") + name + "` is not " + wanted);
}

void advance(keel_solver* solver, int64_t steps) {
  if (!solver_of(solver)->advance(steps)) throw Error(KEEL_CANCELLED, "the run was cancelled");
}

}  // namespace

keel_status keel_solver_create(keel_context* context, const char* name, keel_solver** solver) {
  return guarded([&] {
    keel_solver*& result = required(solver, "solver");
    result = new keel_solver{{required(context, "context").context, required_text(name, "name")}};
  });
}

void keel_solver_destroy(keel_solver* solver) {
  if (solver == nullptr) return;
  const std::shared_ptr<std::recursive_mutex> turn = solver->solver.context().turn();
  const std::lock_guard lock(*turn);
  delete solver;
}

keel_status keel_solver_item_count(const keel_solver* solver, int32_t* count) {
  return guarded(
      [&] { required(count, "count") = static_cast<int32_t>(solver_of(solver)->schema().items().size()); });
}

keel_status keel_solver_item(const keel_solver* solver, int32_t index, const keel_item** item) {
  return guarded([&] {
    const auto& items = solver_of(solver)->schema().items();
    require_index(index, items);
    required(item, "item") = items[index];
  });
}

keel_status keel_solver_set_order(keel_solver* solver, int32_t order) {
  return guarded([&] {
    if (order != KEEL_ORDER_C && order != KEEL_ORDER_FORTRAN) {
      refuse("order is " + std::to_string(order) + "; expected KEEL_ORDER_C or KEEL_ORDER_FORTRAN");
    }
    required(solver, "solver").fortran_order = order == KEEL_ORDER_FORTRAN;
  });
}

keel_status keel_solver_set_int(keel_solver* solver, const char* name, int64_t value) {
  return guarded([&] { solver_of(solver)->set(required_text(name, "name"), value); });
}

keel_status keel_solver_set_real(keel_solver* solver, const char* name, double value) {
  return guarded([&] { solver_of(solver)->set(required_text(name, "name"), value); });
}

keel_status keel_solver_set_text(keel_solver* solver, const char* name, const char* value) {
  return guarded([&] { solver_of(solver)->set(required_text(name, "name"), required_text(value, "value")); });
}

keel_status keel_solver_unset(keel_solver* solver, const char* name) {
  return guarded([&] { solver_of(solver)->unset(required_text(name, "name")); });
}

keel_status keel_solver_get_int(const keel_solver* solver, const char* name, int64_t* value) {
  return guarded([&] { required(value, "value") = option_as<int64_t>(solver, name, "a whole number"); });
}

keel_status keel_solver_get_real(const keel_solver* solver, const char* name, double* value) {
  return guarded([&] { required(value, "value") = option_as<double>(solver, name, "a number"); });
}

keel_status keel_solver_get_text(const keel_solver* solver, const char* name, const char** value) {
  return guarded([&] {
    auto text = option_as<std::string>(solver, name, "a choice");
    required(value, "value") = solver->texts.insert(std::move(text)).first->c_str();
  });
}

keel_status keel_solver_set_input(keel_solver* solver, const char* name, const keel_tensor* tensor) {
  return guarded([&] {
    const auto view = tensor != nullptr ? std::optional(view_of(solver, tensor, name)) : std::nullopt;
    solver_of(solver)->set_input(required_text(name, "name"), view);
  });
}

keel_status keel_solver_request_output(keel_solver* solver, const char* name) {
  return guarded([&] { solver_of(solver)->request_output(required_text(name, "name")); });
}

keel_status keel_solver_local_planes(keel_solver* solver, int64_t* first, int64_t* count) {
  return guarded([&] {
    const Interval planes = solver_of(solver)->local_planes();
    int64_t& length = required(count, "count");
    required(first, "first") = planes.begin;
    length = planes.size();
  });
}

keel_status keel_solver_estimate(keel_solver* solver, int32_t device_index, uint64_t* bytes) {
  return guarded([&] {
    const std::vector<uint64_t> estimates = solver_of(solver)->estimate();
    require_index(device_index, estimates);
    required(bytes, "bytes") = estimates[device_index];
  });
}

keel_status keel_solver_check(keel_solver* solver) {
  return guarded([&] { solver_of(solver)->check(); });
}

keel_status keel_solver_prepare(keel_solver* solver) {
  return guarded([&] { solver_of(solver)->prepare(); });
}

keel_status keel_solver_set_progress(keel_solver* solver, keel_progress_fn progress, void* user_data) {
  return guarded([&] {
    solver_of(solver)->set_progress([=](Index done, Index total) {
      return progress == nullptr || progress(user_data, done, total) == 0;
    });
  });
}

keel_status keel_solver_advance(keel_solver* solver, int64_t steps) {
  return guarded([&] { advance(solver, steps); });
}

keel_status keel_solver_run(keel_solver* solver) {
  return guarded([&] {
    solver_of(solver)->prepare_if_due();
    advance(solver, INT64_MAX);
  });
}

keel_status keel_solver_steps(const keel_solver* solver, int64_t* done, int64_t* total) {
  return guarded([&] {
    if (done != nullptr) *done = solver_of(solver)->steps_done();
    if (total != nullptr) *total = solver_of(solver)->steps_total();
  });
}

keel_status keel_solver_reset(keel_solver* solver) {
  return guarded([&] { solver_of(solver)->reset(); });
}

keel_status keel_solver_output_shape(keel_solver* solver, const char* name, int32_t* ndim, int64_t* shape) {
  return guarded([&] {
    const View output = solver_of(solver)->output_shape(required_text(name, "name"));
    give_shape(output, solver->fortran_order, ndim, shape);
  });
}

keel_status keel_solver_output_type(keel_solver* solver, const char* name, keel_dtype* dtype) {
  return guarded(
      [&] { required(dtype, "dtype") = solver_of(solver)->output_type(required_text(name, "name")); });
}

keel_status keel_solver_read_output(keel_solver* solver, const char* name, const keel_tensor* tensor) {
  return guarded([&] {
    const View target = view_of(solver, tensor, name);
    solver_of(solver)->read_output(name, target, std::nullopt);
  });
}

keel_status keel_solver_stream_output(keel_solver* solver, const char* name, const keel_tensor* buffer,
                                      keel_rows_fn arrived, void* user_data) {
  return guarded([&] {
    const auto view = buffer != nullptr ? std::optional(view_of(solver, buffer, name)) : std::nullopt;
    solver_of(solver)->stream_output(required_text(name, "name"), view, [=](Interval rows) {
      if (arrived != nullptr) arrived(user_data, rows.begin, rows.size());
    });
  });
}

keel_status keel_solver_fingerprint(keel_solver* solver, uint64_t* fingerprint) {
  return guarded([&] { required(fingerprint, "fingerprint") = solver_of(solver)->fingerprint(); });
}

keel_status keel_solver_save(keel_solver* solver, keel_write_fn write, void* user_data) {
  return guarded([&] {
    required(write, "write");
    solver_of(solver)->save([&](void* data, size_t bytes) { return write(user_data, data, bytes) == 0; });
  });
}

keel_status keel_solver_restore(keel_solver* solver, keel_read_fn read, void* user_data) {
  return guarded([&] {
    required(read, "read");
    solver_of(solver)->restore([&](void* data, size_t bytes) { return read(user_data, data, bytes) == 0; });
  });
}

keel_status keel_solver_read_rows(keel_solver* solver, const char* name, int64_t first,
                                  const keel_tensor* tensor) {
  return guarded([&] {
    const View target = view_of(solver, tensor, name);
    solver_of(solver)->read_output(name, target, first);
  });
}

keel_status keel_solver_set_profiling(keel_solver* solver, int32_t on) {
  return guarded([&] { solver_of(solver)->set_profiling(on != 0); });
}

keel_status keel_solver_get_profile(keel_solver* solver, int32_t device_index, keel_profile* profile) {
  return guarded([&] {
    common_size(profile, "profile");
    Report fresh = solver_of(solver)->profile(device_index);
    const Report& report = solver->report.emplace(std::move(fresh));
    const ProfileTotals& run = report.totals;
    give_struct(profile, {0, run.seconds, run.kernel_seconds(), report.roofline.bandwidth,
                          report.roofline.operations_32, report.roofline.operations_64, run.bytes_from_host,
                          run.bytes_to_host, run.bytes_to_devices,
                          static_cast<int32_t>(report.kernels.size()), report.limit.c_str()});
  });
}

keel_status keel_solver_get_kernel_profile(const keel_solver* solver, int32_t index,
                                           keel_kernel_profile* kernel) {
  return guarded([&] {
    if (!required(solver, "solver").report)
      throw Error(KEEL_ERROR_STATE, "there is no report; call keel_solver_get_profile first");
    require_index(index, solver->report->kernels);
    const KernelReport& row = solver->report->kernels[index];
    give_struct(kernel,
                {0, row.name.c_str(), row.totals.calls, row.totals.seconds, row.totals.bytes,
                 row.totals.operations, row.intensity, row.roofline_share, row.useful_share, row.totals.bits},
                "kernel");
  });
}
