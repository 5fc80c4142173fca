#include "fft/engine.hpp"

namespace keel::fft {

DistributedFft::DistributedFft(const Part& part, Workspace& memory, Size size)
    : part_(part),
      size_(size),
      slabs_(divide_slabs(part, size.nz, Index{size.ny} * size.pitch())),
      slab_(memory.take<Complex>(planes().size() * slabs_.slab_stride)),
      columns_(part.count() > 1 ? memory.take<Complex>(size.nz * slabs_.column_stride) : slab_),
      engine_(memory.beyond_any_device() ? nullptr : make_engine(part, memory, size, slabs_)) {}

DistributedFft::~DistributedFft() = default;

View DistributedFft::spectrum() const {
  View view = View::of(storage().data(), part_.device(), {planes().size(), size_.ny, size_.pitch(), 2});
  view.strides[0] = 2 * slabs_.slab_stride;
  return view.slice(2, {0, size_.spectrum_width()});
}

View DistributedFft::space() const {
  View view = spectrum();
  if (!size_.real) return view;
  view.rank = 3;
  view.shape[2] = size_.nx;
  view.strides[2] = 1;
  return view;
}

std::span<float> DistributedFft::storage() const {
  return {reinterpret_cast<float*>(slab_), static_cast<size_t>(2 * planes().size() * slabs_.slab_stride)};
}

void DistributedFft::forward() { transform(false); }
void DistributedFft::inverse() { transform(true); }

void DistributedFft::transform(bool inverse) {
  const int self = slabs_.self;
  const auto within_planes = [&](int chunk) {
    const Interval z = slabs_.plane_chunk(self, chunk);
    if (z.size() == 0) return;
    const Timed timed = timed_transforms(part_, true, z.size(), Index{size_.nx} * size_.ny, size_.real);
    engine_->planes(slab_ + (z.begin - planes().begin) * slabs_.slab_stride, z.size(), inverse);
  };
  const auto across_planes = [&](int chunk) {
    const Interval c = slabs_.column_chunk(self, chunk);
    if (c.size() == 0) return;
    const Timed timed = timed_transforms(part_, false, c.size(), size_.nz, false);
    engine_->columns(columns_ + (c.begin - slabs_.columns[self].begin), c.size(), inverse);
  };
  const auto transpose = [&](auto add) {
    return [this, add](int chunk) {
      ExchangePlan plan;
      (slabs_.*add)(plan, slab_, columns_, chunk, true);
      return plan;
    };
  };
  // Real rows are the first thing to be transformed forwards, and the last backwards.
  compute_and_exchange(
      part_, slabs_.chunks,
      [&](int chunk) {
        if (!inverse) within_planes(chunk);
      },
      transpose(&SlabGeometry::add_to_columns));
  compute_and_exchange(part_, slabs_.chunks, across_planes, transpose(&SlabGeometry::add_to_slabs));
  for (int chunk = 0; chunk < slabs_.chunks && inverse; ++chunk) within_planes(chunk);
}

}  // namespace keel::fft
