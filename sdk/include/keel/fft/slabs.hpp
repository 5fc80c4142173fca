// The transposes of a distributed 3D FFT. A part holds a slab of whole planes for the passes within a plane,
// and a range of whole columns for the pass across planes.
#pragma once

#include <keel/fft/butterfly.hpp>
#include <keel/part.hpp>

#include <cmath>

namespace keel::fft {

/// Plain geometry: the same on every part, but for `self` and the strides.
struct SlabGeometry {
  Partition planes;
  Partition columns;
  int self;
  /// Complex numbers from one plane to the next, in this part's slab and in its array of columns.
  Index slab_stride;
  Index column_stride;
  /// A transpose goes in this many pieces, so that each travels while the next is computed.
  int chunks;

  /// Whole cache lines and vectors.
  static constexpr Index kColumnUnit = 16;

  Interval plane_chunk(int part, int chunk) const { return piece_of(planes[part], chunk, chunks); }
  Interval column_chunk(int part, int chunk) const {
    return piece_of(columns[part], chunk, chunks, kColumnUnit);
  }

  /// Adds one chunk of a transpose to `plan`. Without `own_block`, the planes that a part has of its own
  /// columns stay in its slab, for a pass that reads them there.
  void add_to_columns(ExchangePlan& plan, Complex* slab, Complex* column_array, int chunk,
                      bool own_block) const {
    each_peer(own_block, [&](int peer) {
      in_slab(slab, plane_chunk(self, chunk), columns[peer],
              [&](auto... block) { plan.send(peer, block...); });
      in_columns(column_array, plane_chunk(peer, chunk), columns[self],
                 [&](auto... block) { plan.receive(peer, block...); });
    });
  }

  void add_to_slabs(ExchangePlan& plan, Complex* slab, Complex* column_array, int chunk,
                    bool own_block) const {
    each_peer(own_block, [&](int peer) {
      in_columns(column_array, planes[peer], column_chunk(self, chunk),
                 [&](auto... block) { plan.send(peer, block...); });
      in_slab(slab, planes[self], column_chunk(peer, chunk),
              [&](auto... block) { plan.receive(peer, block...); });
    });
  }

 private:
  /// Each part starts with a different peer, so that all links are busy at once.
  template <class Visit>
  void each_peer(bool own_block, Visit visit) const {
    for (int step = own_block ? 0 : 1; step < planes.parts(); ++step) visit((self + step) % planes.parts());
  }

  template <class Use>
  void in_slab(Complex* slab, Interval z, Interval c, Use use) const {
    if (z.size() == 0 || c.size() == 0) return;
    use(slab + (z.begin - planes[self].begin) * slab_stride + c.begin, c.size(), z.size(), slab_stride);
  }

  template <class Use>
  void in_columns(Complex* array, Interval z, Interval c, Use use) const {
    if (z.size() == 0 || c.size() == 0) return;
    use(array + z.begin * column_stride + (c.begin - columns[self].begin), c.size(), z.size(), column_stride);
  }
};

/// Divides `planes` planes of `columns` complex numbers among the parts.
inline SlabGeometry divide_slabs(const Part& part, Index planes, Index columns) {
  // On a CPU, a stride of an odd number of cache lines keeps a column out of a single cache set.
  const auto stride = [&](Index length) {
    return part.device().type == KEEL_DEVICE_CPU ? (divide_up<Index>(length, 8) | 1) * 8 : length;
  };
  SlabGeometry geometry{part.divide(planes),
                        part.divide(columns, SlabGeometry::kColumnUnit),
                        part.index(),
                        stride(columns),
                        0,
                        1};
  geometry.column_stride = stride(geometry.columns[part.index()].size());
  // Below about this many complex numbers, a block costs more in latency than overlap gains.
  constexpr Index least_block = Index{1} << 21;
  if (part.count() > 1)
    geometry.chunks = static_cast<int>(
        std::clamp<Index>(planes * columns / part.count() / part.count() / least_block, 2, 4));
  return geometry;
}

/// By the usual count, whatever the method: 5 N log2 N for a complex transform, and half that for a real one.
inline double transform_operations(Index points, bool real) {
  return (real ? 2.5 : 5) * static_cast<double>(points) * std::log2(points);
}

/// For the efficiency report: `count` transforms in place, of planes or else of columns of `points`.
inline Timed timed_transforms(const Part& part, bool planes, Index count, Index points, bool real) {
  if (part.info().profiling == 0) return {part, {}};
  return {part,
          {planes ? "FFT within planes" : "FFT across planes",
           (real ? 8.0 : 16.0) * static_cast<double>(count * points),
           static_cast<double>(count) * transform_operations(points, real)}};
}

/// Calls `compute(chunk)` for each chunk, and runs the exchange `plan(chunk)` on the transfer stream while
/// the next chunk is computed. Later work on the compute stream sees all of it.
template <class Compute, class Plan>
void compute_and_exchange(const Part& part, int chunks, Compute compute, Plan plan) {
  compute(0);
  if (part.count() == 1) return;
  for (int chunk = 0; chunk < chunks; ++chunk) {
    part.join(KEEL_STREAM_TRANSFER);
    if (chunk + 1 < chunks) compute(chunk + 1);
    part.exchange(plan(chunk), KEEL_STREAM_TRANSFER);
  }
  part.join(KEEL_STREAM_COMPUTE);
}

}  // namespace keel::fft
