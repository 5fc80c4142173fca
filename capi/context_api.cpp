#include "shim.hpp"

using namespace keel;

namespace {

ContextOptions options_of(const keel_context_config* given) {
  keel_context_config config = keel_context_defaults();
  if (given != nullptr) std::memcpy(&config, given, common_size(given, "config"));
  if ((config.allocate == nullptr) != (config.release == nullptr)) {
    refuse("`allocate` and `release` must be given together");
  }

  ContextOptions options;
  if (config.devices != nullptr) options.devices = config.devices;
  if (config.plugin_path != nullptr) options.plugin_path = config.plugin_path;
  if (config.cache_dir != nullptr) options.cache_dir = config.cache_dir;
  if (config.transport != nullptr && *config.transport != '\0') options.transport = config.transport;
  if (config.memory_budget != 0) options.pool.budget = config.memory_budget;
  options.threads = config.threads;
  options.check_seed = config.check_seed;
  options.pool.poison = config.check_seed != 0;
  options.mpi_comm = config.mpi_comm;
  options.mpi_comm_fortran = config.mpi_comm_fortran;

  const auto one_at_a_time = [mutex = std::make_shared<std::mutex>()](auto callback, void* user_data) {
    return [=](auto... arguments) {
      const std::lock_guard lock(*mutex);
      return callback(user_data, arguments...);
    };
  };
  if (config.log != nullptr) options.log = one_at_a_time(config.log, config.log_data);
  if (config.allocate != nullptr) {
    options.pool.allocate = one_at_a_time(config.allocate, config.allocator_data);
    options.pool.release = one_at_a_time(config.release, config.allocator_data);
  }
  return options;
}

}  // namespace

const char* keel_version() { return KEEL_VERSION; }

const char* keel_last_error() { return last_error(); }

void keel_set_last_error(const char* message) { set_last_error(message != nullptr ? message : ""); }

keel_status keel_context_create(const keel_context_config* config, keel_context** context) {
  return guarded([&] {
    keel_context*& result = required(context, "context");
    result = new keel_context{std::make_shared<Context>(options_of(config))};
  });
}

void keel_context_destroy(keel_context* context) { delete context; }

keel_status keel_context_device_count(const keel_context* context, int32_t* count) {
  return guarded(
      [&] { required(count, "count") = static_cast<int32_t>(context_of(context)->seats().size()); });
}

keel_status keel_context_device_info(const keel_context* context, int32_t index, keel_device_info* info) {
  return guarded([&] {
    const auto self = context_of(context);
    require_index(index, self->seats());
    const Seat& seat = *self->seats()[index];
    const PoolCounters& counters = seat.counters();
    give_struct(info, {0, seat.device().id(), seat.device().threads(), seat.name().c_str(),
                       seat.description().c_str(), self->reason().c_str(),
                       smaller(seat.budget_left(), seat.device().free_bytes()), counters.used, counters.peak,
                       counters.allocations});
  });
}

keel_status keel_context_wait_stream(keel_context* context, int32_t device_id, void* stream) {
  return guarded([&] {
    const keel_device device{KEEL_DEVICE_CUDA, device_id};
    EventPtr event;
    const auto self = context_of(context);
    for (const auto& seat : self->seats()) {
      if (!same(seat->device().id(), device)) continue;
      if (!event) event = seat->device().mark_foreign(stream);
      seat->stream().wait(event);
    }
    if (!event) refuse(device_name(device) + " is not a device of this context");
  });
}

keel_status keel_context_solver_count(keel_context* context, int32_t* count) {
  return guarded([&] {
    required(count, "count") = static_cast<int32_t>(context_of(context)->registry().solvers().size());
  });
}

keel_status keel_context_solver_info(keel_context* context, int32_t index, keel_solver_info* info) {
  return guarded([&] {
    const auto& solvers = context_of(context)->registry().solvers();
    require_index(index, solvers);
    const SolverEntry& entry = solvers[index];
    give_struct(info, {0, entry.cpu->name, entry.cpu->help, entry.path.c_str(), entry.has_cuda() ? 1 : 0});
  });
}
