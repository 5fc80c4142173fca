#include "fft/cpu_passes.hpp"

namespace keel::fft {
namespace {

constexpr int kW = simd::kWidth;

void transform_lines(const CpuJob& job, int axis, Lines lines, int count, Work work) {
  (job.inverse ? transform<kW, true> : transform<kW, false>)(job.plans[axis], lines, lines, count, work);
}

void real_rows(const CpuJob& job, Lines rows, int count, Work scratch) {
  const LinePlan& plan = job.plans[0];
  const Index pitch = real_pitch(plan.length);
  auto* const reals = reinterpret_cast<float*>(scratch.memory);
  const Work work = scratch.after(kW * pitch);
  if (job.inverse) inverse_rows<kW>(plan, rows, count, reals, work);
  for (Index row = 0; row < count; ++row) {
    float* const stored = &rows[row]->re;
    __builtin_memcpy(job.inverse ? stored : reals + row * pitch, job.inverse ? reals + row * pitch : stored,
                     pitch * sizeof(float));
  }
  if (!job.inverse) forward_rows<kW>(plan, reals, count, rows, work);
}

void complex_rows(const CpuJob& job, Lines rows, int count, Work scratch) {
  const int length = job.plans[0].length;
  const Lines lines{scratch.memory, kW};
  for (int x = 0; x < length; ++x) {
    for (int row = 0; row < kW; ++row) lines[x][row] = rows[smaller(row, count - 1)][x];
  }
  transform_lines(job, 0, lines, kW, scratch.after(Index{kW} * length));
  for (int x = 0; x < length; ++x) {
    for (int row = 0; row < count; ++row) rows[row][x] = lines[x][row];
  }
}

void transform_plane(const CpuJob& job, Lines rows, Work work) {
  const int ny = job.plans[1].length;
  const auto across_rows = [&]() KEEL_LAMBDA {
    for (int x = 0; x < job.pitch; x += kW)
      transform_lines(job, 1, {rows.data + x, rows.stride}, smaller(kW, job.pitch - x), work);
  };
  if (job.inverse) across_rows();
  const int at_once = job.real ? 2 * kW : kW;
  for (int y = 0; y < ny; y += at_once)
    (job.real ? real_rows : complex_rows)(job, {rows[y], rows.stride}, smaller(at_once, ny - y), work);
  if (!job.inverse) across_rows();
}

}  // namespace

template <simd::Isa Set>
void run_items(const CpuJob& job, Interval items, int worker) {
  simd::PrefetchQueue ahead;
  const Work work{job.scratch + worker * job.scratch_size, ahead};
  constexpr Index bytes = sizeof(Complex);
  for (Index item = items.begin; item < items.end; ++item) {
    ahead.clear();
    if (job.across_planes) {
      const Index first = item * kColumnsPerItem;
      ahead.add(job.data.data + first + kColumnsPerItem, kColumnsPerItem * bytes, job.plans[2].length,
                job.data.stride * bytes);
      transform_lines(job, 2, {job.data.data + first, job.data.stride},
                      static_cast<int>(smaller<Index>(kColumnsPerItem, job.columns - first)), work);
    } else {
      ahead.add(job.data[item + 1], job.data.stride * bytes);
      transform_plane(job, {job.data[item], job.pitch}, work);
    }
  }
}

template void run_items<simd::kIsa>(const CpuJob& job, Interval items, int worker);

}  // namespace keel::fft
