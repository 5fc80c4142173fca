// The GPU's pass of an automaton. A block takes a slice of a group's rows through shared memory.
#include "cuda/device.hpp"
#include "launch.hpp"

#include <cuda_pipeline_primitives.h>
#include <cstdlib>

namespace domains {
namespace {

constexpr int kMostThreads = 1024;
/// A thread takes 16 bytes of a row.
constexpr int kRowShift = 3;

/// A slice is 2^shift threads wide.
template <class Rule>
__global__ void __launch_bounds__(kMostThreads) sweep_kernel(const __grid_constant__ SweepJob<Rule> job, int shift) {
  using Element = typename Rule::Element;
  using Pack = Words<Rule, 4>;
  constexpr int pack_shift = sizeof(Element) == 1 ? 4 : 2;
  extern __shared__ uint4 memory[];
  Pack* now = reinterpret_cast<Pack*>(memory);
  const Index group = blockIdx.x >> (kRowShift - shift);
  const int first_pack = (blockIdx.x << shift) % (1 << kRowShift);
  const int pack = threadIdx.x & ((1 << shift) - 1);
  const int first_row = threadIdx.x >> shift;
  const int row_step = blockDim.x >> shift;
  const int own = job.own_rows();
  const int rows = job.stencil.within[job.steps];
  const Index start = (group * own << kRowShift) + first_pack + pack;

  for (int row = first_row; row < own; row += row_step)
    __pipeline_memcpy_async(now + (row << shift) + pack, reinterpret_cast<const Pack*>(job.from) + start + (row << kRowShift), sizeof(Pack));
  const int lane_shift = shift + pack_shift;
  const int lane = threadIdx.x & ((1 << lane_shift) - 1);
  Element* const halo = reinterpret_cast<Element*>(now + (own << shift)) + lane;
  // In batches, so that each thread has several loads under way.
  constexpr int batch = 4;
  const int halo_step = blockDim.x >> lane_shift;
  for (int first = threadIdx.x >> lane_shift; first < rows - own; first += batch * halo_step) {
    const Element* sources[batch];
    Element values[batch];
    for (int i = 0; i < batch; ++i) {
      const int row = smaller(first + i * halo_step, rows - own - 1);
      sources[i] = job.halo_source(group, (first_pack << pack_shift) + lane, job.stencil.halo[row]);
    }
    for (int i = 0; i < batch; ++i) values[i] = sources[i] != nullptr ? __ldg(sources[i]) : Rule::kHole;
    for (int i = 0; i < batch; ++i) {
      if (first + i * halo_step < rows - own) halo[(first + i * halo_step) << lane_shift] = values[i];
    }
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

  int from = pack;
  int to = (rows << shift) + pack;
  for (int left = job.steps - 1; left > 0; --left) {
    for (int row = first_row; row < job.stencil.within[left]; row += row_step)
      now[to + (row << shift)] = advanced(job.rule, job.stencil, now + from, 1 << shift, row);
    const int former = from;
    from = to;
    to = former;
    __syncthreads();
  }
  for (int row = first_row; row < own; row += row_step)
    reinterpret_cast<Pack*>(job.to)[start + (row << kRowShift)] = advanced(job.rule, job.stencil, now + from, 1 << shift, row);
}

}  // namespace

template <class Rule>
void launch(const keel::Part& part, const SweepJob<Rule>& job) {
  const int room = attribute_of(part, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const int rows = job.stencil.within[job.steps] + (job.steps > 1 ? job.stencil.within[job.steps - 1] : 0);
  // The widest slice that leaves room for other blocks, whose loads then overlap its arithmetic.
  int shift = kRowShift;
  while (shift > 0 && (16 * rows << shift) > (shift > 1 ? room / 2 - 1024 : room)) --shift;
  int threads = 16 * rows << shift > 56 << 10 ? 512 : 256;
  if (const char* s = getenv("TUNE_SHIFT")) shift = smaller(atoi(s), shift);
  if (const char* s = getenv("TUNE_THREADS")) threads = atoi(s);
  keel::check_cuda(cudaFuncSetAttribute(sweep_kernel<Rule>, cudaFuncAttributeMaxDynamicSharedMemorySize, room), "reserve shared memory");
  sweep_kernel<<<job.groups << (kRowShift - shift), threads, 16 * rows << shift, keel::cuda_stream(part)>>>(job, shift);
  keel::check_cuda(cudaGetLastError(), "advance an automaton");
}

template void launch(const keel::Part&, const SweepJob<Diffuse>&);
template void launch(const keel::Part&, const SweepJob<Live>&);

}  // namespace domains
