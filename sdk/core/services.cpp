#include "core/services.hpp"

#include "core/text.hpp"

#include <cmath>

namespace keel {
namespace {

template <class Body>
keel_status serve(Body body) {
  return status_of(set_last_error, body);
}

void log(keel_part* part, int32_t level, const char* message) {
  serve([&] { part->context.log(level, message); });
}

const keel_part_info* info(keel_part* part) { return &part->info; }

keel_status option(keel_part* part, const char* name, keel_value* value) {
  return serve([&] {
    const keel_item& item = part->schema.find(name, {KEEL_ROLE_OPTION});
    const std::optional<Value> held = part->settings.option(item);
    *value = {held ? item.type : KEEL_TYPE_NONE, 0, 0, ""};
    if (value->type == KEEL_TYPE_INT) value->integer = std::get<int64_t>(*held);
    if (value->type == KEEL_TYPE_INT) value->real = static_cast<double>(value->integer);
    if (value->type == KEEL_TYPE_REAL) value->real = std::get<double>(*held);
    if (value->type == KEEL_TYPE_CHOICE) {
      const auto set = part->settings.options.find(name);
      value->text =
          set != part->settings.options.end() ? std::get<std::string>(set->second).c_str() : item.fallback;
    }
  });
}

keel_status resolve(keel_part* part, const char* name, const keel_value* value) {
  return serve([&] {
    const keel_item& item = part->schema.find(name, {KEEL_ROLE_OPTION});
    const Value checked = checked_value(item, value->type == KEEL_TYPE_INT    ? Value(value->integer)
                                              : value->type == KEEL_TYPE_REAL ? Value(value->real)
                                                                              : Value(value->text));
    if (part->info.index == part->info.first_local && !part->estimating)
      part->settings.resolved[name] = checked;
  });
}

keel_status input(keel_part* part, const char* name, keel_input* input) {
  return serve([&] {
    part->schema.find(name, {KEEL_ROLE_INPUT});
    const auto given = part->settings.inputs.find(name);
    input->present = given != part->settings.inputs.end() ? 1 : 0;
    if (input->present == 0) return;
    const bool shape_only = given->second.lacks_data();
    input->tensor = given->second.view.tensor();
    input->minimum = shape_only ? NAN : given->second.extremes.minimum;
    input->maximum = shape_only ? NAN : given->second.extremes.maximum;
  });
}

keel_status requested(keel_part* part, const char* output, int32_t* answer) {
  return serve([&] {
    *answer = part->settings.requested.contains(part->schema.find(output, {KEEL_ROLE_OUTPUT}).name) ? 1 : 0;
  });
}

keel_status allocate(keel_part* part, size_t bytes, void** memory) {
  return serve([&] { *memory = part->seat.allocate(bytes); });
}

keel_status allocate_queued(keel_part* part, size_t bytes, void** memory) {
  return serve([&] { *memory = part->seat.allocate(bytes, true); });
}

void release(keel_part* part, void* memory) {
  serve([&] { part->context.release(part->seat, memory); });
}

keel_status copy(keel_part* part, const keel_tensor* to, const keel_tensor* from) {
  return serve([&] {
    const View target = checked_view(*to, false, "the target of a copy");
    const View source = checked_view(*from, false, "the source of a copy");
    if (!target.fits(source))
      refuse("cannot copy shape " + source.shape_text() + " to " + target.shape_text());
    part->copy(target, source);
  });
}

keel_status launch(keel_part* part, int32_t stream, int64_t count, keel_task_fn task, const void* data,
                   size_t data_bytes) {
  return serve([&] {
    if (count > 0) part->seat.stream(stream).launch(count, task, data, data_bytes);
  });
}

keel_status join(keel_part* part, int32_t waiting) {
  return serve([&] { part->seat.stream(waiting).wait(part->seat.stream(1 - waiting).mark()); });
}

keel_status synchronize(keel_part* part) {
  return serve([&] { part->seat.synchronize(); });
}

template <class Move>
void between_devices(keel_part& part, int stream, size_t bytes_sent, Move move) {
  if (part.profiler && part.info.count > 1) return part.profiler->exchange(stream, bytes_sent, move);
  move();
}

keel_status exchange(keel_part* part, int32_t stream, const keel_transfer* sends, size_t send_count,
                     const keel_transfer* receives, size_t receive_count) {
  return serve([&] {
    size_t bytes = 0;
    for (const keel_transfer& send : std::span(sends, send_count))
      bytes += send.peer != part->info.index ? send.rows * send.row_bytes : 0;
    between_devices(*part, stream, bytes, [&] {
      part->context.exchange().run(part->info.index, stream, {sends, send_count}, {receives, receive_count});
    });
  });
}

keel_status all_reduce(keel_part* part, int32_t stream, void* data, size_t count, keel_dtype dtype,
                       int32_t operation) {
  return serve([&] {
    between_devices(*part, stream, count * dtype.bits / 8 * (part->info.count - 1), [&] {
      part->context.exchange().all_reduce(part->info.index, stream, data, count, dtype, operation);
    });
  });
}

void begin_kernel(keel_part* part, int32_t stream, const keel_kernel* kernel) {
  if (part->profiler) serve([&] { part->profiler->begin(stream, *kernel); });
}

void end_kernel(keel_part* part) {
  if (part->profiler) serve([&] { part->profiler->end(); });
}

}  // namespace

const keel_host kHostServices{
    sizeof(keel_host), last_error,      set_last_error, log,       info,   option, resolve,     input,
    requested,         allocate,        release,        copy,      launch, join,   synchronize, exchange,
    all_reduce,        allocate_queued, begin_kernel,   end_kernel};

}  // namespace keel

void keel_part::copy(const keel::View& to, const keel::View& from) const {
  const auto move = [&] { context.arrays().copy(to, from, seat); };
  profiler ? profiler->copy(to, from, move) : move();
}
