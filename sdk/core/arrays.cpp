#include "core/arrays.hpp"

#include "cpu/cpu_device.hpp"

#include <keel/error.hpp>

#include <algorithm>
#include <optional>

namespace keel {
namespace {

constexpr Index kMaxElements = Index{1} << 48;

bool on_host(const View& view) { return view.device.type == KEEL_DEVICE_CPU; }

/// The view as evenly spaced runs of adjacent elements, if it is that. Runs follow the fastest axis.
std::optional<Block> as_block(const View& view) {
  const View v = view.squeezed();
  const size_t element = v.element_bytes();
  if (v.rank == 0) return Block::flat(v.data, element);
  const Index length = v.shape[v.rank - 1];
  const Index pitch = v.rank > 1 ? v.strides[v.rank - 2] : length;
  for (int axis = 0; axis + 2 < v.rank; ++axis) {
    if (v.strides[axis] != v.strides[axis + 1] * v.shape[axis + 1]) return std::nullopt;
  }
  if (v.strides[v.rank - 1] != 1 || pitch < length) return std::nullopt;
  return Block{v.data, length * element, static_cast<size_t>(v.size() / length), pitch * element};
}

void check_dtype(keel_dtype type, const std::string& name) {
  const bool whole = type.code == KEEL_DTYPE_INT || type.code == KEEL_DTYPE_UINT;
  const bool wide = type.bits == 32 || type.bits == 64;
  const bool known =
      whole ? wide || type.bits == 8 || type.bits == 16 : type.code == KEEL_DTYPE_FLOAT && wide;
  if (!known || type.lanes != 1) {
    refuse("`" + name +
           "` has an unknown element type; expected integers of 8 to 64 bits, float32 or float64");
  }
}

}  // namespace

View checked_view(const keel_tensor& tensor, bool fortran_order, const std::string& name) {
  const bool complex = tensor.dtype.code == KEEL_DTYPE_COMPLEX;
  const int most = KEEL_MAX_RANK - (complex ? 1 : 0);
  if (tensor.ndim < 0 || tensor.ndim > most || (tensor.ndim > 0 && tensor.shape == nullptr)) {
    refuse("`" + name + "` has " + std::to_string(tensor.ndim) + " axes; expected 0 to " +
           std::to_string(most) + ", and a shape");
  }
  Index elements = 1;
  for (int axis = 0; axis < tensor.ndim; ++axis) {
    const Index length = tensor.shape[axis];
    if (length < 0 || length > kMaxElements / elements) {
      refuse("`" + name + "` has an axis of length " + std::to_string(length) +
             "; expected lengths from 0, and at most 2^48 elements");
    }
    elements *= std::max<Index>(length, 1);
  }
  View view = View::of(tensor);
  if (fortran_order) {
    std::reverse(view.shape, view.shape + view.rank);
    std::reverse(view.strides, view.strides + view.rank);
    if (tensor.strides == nullptr) view = view.packed();
  }
  if (complex) {
    view.dtype = {KEEL_DTYPE_FLOAT, static_cast<uint8_t>(view.dtype.bits / 2), view.dtype.lanes};
    for (int axis = 0; axis < view.rank; ++axis) view.strides[axis] *= 2;
    view.shape[view.rank] = 2;
    view.strides[view.rank++] = 1;
  }
  check_dtype(view.dtype, name);
  if (reinterpret_cast<uintptr_t>(view.data) % view.element_bytes() != 0) {
    refuse("`" + name + "` is not aligned to the size of its elements");
  }
  switch (view.device.type) {
    case KEEL_DEVICE_CPU:
    case KEEL_DEVICE_CUDA_HOST: view.device = kHost; break;
    case KEEL_DEVICE_CUDA:
    case KEEL_DEVICE_CUDA_MANAGED: view.device.type = KEEL_DEVICE_CUDA; break;
    default:
      refuse("`" + name + "` has device type " + std::to_string(view.device.type) +
             "; expected KEEL_DEVICE_CPU or KEEL_DEVICE_CUDA");
  }
  return view;
}

Arrays::Arrays(const Seats& seats, int threads)
    : seats_(seats), host_(open_cpu(threads)), host_stream_(host_->make_stream()) {}

void Arrays::require_reachable(const View& view, const std::string& name) const {
  if (on_host(view) || same(seat_of(view.device, *seats_[0]).device().id(), view.device)) return;
  refuse("`" + name + "` is on " + device_name(view.device) +
         "; expected host memory or a device of this context");
}

Seat& Arrays::seat_of(keel_device device, Seat& near) const {
  if (same(near.device().id(), device)) return near;
  for (const auto& seat : seats_) {
    if (same(seat->device().id(), device)) return *seat;
  }
  return near;
}

void Arrays::convert(const View& to, const View& from, Seat& near) {
  Stream& stream = on_host(to) ? *host_stream_ : seat_of(to.device, near).stream();
  stream.convert(to, from);
  stream.synchronize();
}

void Arrays::copy(const View& to, const View& from, Seat& near) {
  if (to.size() == 0) return;
  near.stream().synchronize();
  const std::lock_guard lock(mutex_);
  if (same(to.device, from.device)) return convert(to, from, near);

  const auto target = as_block(to);
  const auto source = as_block(from);
  if (target && source && same(to.dtype, from.dtype)) {
    // The source's stream comes first, since it may have been told to wait for the host's own work.
    Stream& stream = seat_of(on_host(from) ? to.device : from.device, near).stream();
    stream.copy(*target, *source);
    return stream.synchronize();
  }

  // One side goes through a packed array of the other's type: the irregular side, or else the host.
  const bool at_source = !source || (target && on_host(from));
  View packed = (at_source ? from : to).packed();
  packed.dtype = at_source ? to.dtype : from.dtype;
  const size_t bytes = packed.size() * packed.element_bytes();
  Device& device = on_host(packed) ? *host_ : seat_of(packed.device, near).device();
  const auto free = [&](void* memory) { device.release(memory); };
  const std::unique_ptr<void, decltype(free)> memory(device.allocate(bytes), free);
  if (!memory)
    throw Error(KEEL_ERROR_MEMORY, "no room on " + device_name(packed.device) + " to repack an array");
  packed.data = static_cast<char*>(memory.get());
  copy(packed, from, near);
  copy(to, packed, near);
}

Extremes Arrays::survey(const View& values) {
  if (values.size() == 0) return {};
  return (on_host(values) ? *host_stream_ : seat_of(values.device, *seats_[0]).stream()).survey(values);
}

}  // namespace keel
