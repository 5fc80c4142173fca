// The GPU's pass of an automaton. A block takes a slice of a group's rows through shared memory.
#include "cuda/device.hpp"
#include "launch.hpp"

#include <cuda_pipeline_primitives.h>

namespace domains {
namespace {

constexpr int kMostThreads = 512;
constexpr int kResidentBlocks = keel::resident_blocks(kMostThreads, 3);
/// A thread takes 16 bytes of a row, so a whole row is 2^3 threads wide.
constexpr int kRowShift = 3;
/// The rows that a thread can keep in its registers from step to step.
constexpr int kKeptRows = 6;

extern __shared__ uint4 memory[];

/// One thread's view of its block's slice, which is 2^shift threads, or `pitch` bytes, wide. The block
/// also fetches the group `lead` further on into the cache.
template <class Rule>
class Sweeper {
  using Element = typename Rule::Element;
  using Pack = Slice<typename Rule::Word, 4>;

 public:
  __device__ Sweeper(const SweepJob<Rule>& job, int shift, int pitch, int lead)
      : job_(job),
        shift_(shift),
        pitch_(pitch),
        lead_(lead),
        group_(blockIdx.x >> (kRowShift - shift)),
        first_pack_((blockIdx.x << shift) % (1 << kRowShift)),
        first_row_(threadIdx.x >> shift),
        row_step_(blockDim.x >> shift),
        from_(threadIdx.x % (1 << shift) * sizeof(Pack)),
        to_(from_ + job.stencil.within[job.steps] * pitch) {}

  /// For any stencil.
  __device__ void run() {
    start_loading();
    finish_loading();
    Pack next;
    for (int left = job_.steps - 1; left > 0; --left, swap_buffers(from_, to_)) {
      for (int row = first_row_; row < job_.stencil.within[left]; row += row_step_) {
        advance_row<false>(job_.rule, job_.stencil, reinterpret_cast<const char*>(memory) + from_, pitch_,
                           row, next);
        at(to_ + row * pitch_) = next;
      }
    }
    for (int row = first_row_; row < job_.own_rows(); row += row_step_) {
      advance_row<false>(job_.rule, job_.stencil, reinterpret_cast<const char*>(memory) + from_, pitch_, row,
                         next);
      *in(job_.to, row) = next;
    }
  }

  /// For diffusion on whole rows, below 512, with at most four neighbours each. A thread's values and turns
  /// stay in its registers.
  __device__ void run_kept() {
    start_loading();
    finish_loading();
    // In each half of a word, a row's number becomes the offset of this thread's part of it.
    const auto offsets = [&](uint32_t rows) { return rows * kRowBytes + from_ * 0x10001; };
    uint3 turns[kKeptRows];
    Pack values[kKeptRows];
    KEEL_UNROLL
    for (int i = 0; i < kKeptRows; ++i) {
      const int slot = smaller(first_row_ + i * row_step_, job_.stencil.within[job_.steps - 1] - 1);
      const uint4 turn = reinterpret_cast<const uint4*>(job_.stencil.turns)[slot];
      turns[i] = {offsets(turn.x), offsets(turn.y), offsets(turn.z)};
      values[i] = at(turns[i].z & 0xffff);
    }
    const int step_shift = __ffs(row_step_) - 1;
    uint32_t now = 0;
    uint32_t next = job_.stencil.within[job_.steps] * kRowBytes;
    for (int left = job_.steps - 1; left >= 0; --left) {
      const int last = (job_.stencil.within[left] - 1 - first_row_) >> step_shift;
      KEEL_UNROLL
      for (int i = 0; i < kKeptRows; ++i) {
        if (i > last) break;
        // Keeps the compiler from unpacking every turn before the loop, for which it has too few registers.
        asm volatile("" : "+r"(turns[i].x), "+r"(turns[i].y), "+r"(turns[i].z));
        take_turn(values[i], turns[i], now);
        at(next + (turns[i].z & 0xffff)) = values[i];
      }
      if (left > 0) swap_buffers(now, next);
    }
    KEEL_UNROLL
    for (int i = 0; i < kKeptRows; ++i) {
      if (first_row_ + i * row_step_ < job_.own_rows())
        *in(job_.to, (turns[i].z & 0xffff) / kRowBytes) = values[i];
    }
  }

 private:
  __device__ static Pack& at(uint32_t offset) {
    return *reinterpret_cast<Pack*>(reinterpret_cast<char*>(memory) + offset);
  }

  /// This thread's part of a row of the group, in global memory.
  __device__ Pack* in(const Element* groups, int row) const {
    const Index start =
        (Index{group_} * job_.own_rows() << kRowShift) + first_pack_ + threadIdx.x % (1 << shift_);
    return reinterpret_cast<Pack*>(const_cast<Element*>(groups)) + start + (row << kRowShift);
  }

  /// Code without branches for each kind of turn.
  template <int Kind = 1>
  __device__ __forceinline__ void take_turn(Pack& own, uint3 turn, uint32_t buffer) const {
    if constexpr (Kind < Turn::kHoled) {
      if (turn.z >= (Kind + 1) * kRowBytes << 16) return take_turn<Kind + 1>(own, turn, buffer);
    }
    Pack sum{{Rule::kNoSum, Rule::kNoSum, Rule::kNoSum, Rule::kNoSum}};
    KEEL_UNROLL
    for (int link = 0; link < smaller(Kind, 4); ++link) {
      const Pack other = at(buffer + ((link < 2 ? turn.x : turn.y) >> link % 2 * 16 & 0xffff));
      for (int i = 0; i < 4; ++i)
        sum.words[i] = Rule::template add<Kind != Turn::kHoled>(sum.words[i], own.words[i], other.words[i]);
    }
    for (int i = 0; i < 4; ++i) own.words[i] = job_.rule.next(own.words[i], sum.words[i]);
  }

  __device__ static void prefetch(const void* start, int rows) {
    for (int row = threadIdx.x; row < rows; row += blockDim.x)
      asm volatile("prefetch.global.L2 [%0];" : : "l"(static_cast<const char*>(start) + row * kRowBytes));
  }

  __device__ void start_loading() const {
    for (int row = first_row_; row < job_.own_rows(); row += row_step_)
      __pipeline_memcpy_async(&at(from_ + row * pitch_), in(job_.from, row), sizeof(Pack));
    __pipeline_commit();
    // A block that starts a little later then waits only for the cache.
    const Index later = Index{group_} + lead_;
    if (first_pack_ != 0 || later >= job_.groups) return;
    prefetch(job_.from + later * job_.group_elements(), job_.own_rows());
    prefetch(job_.neighbours + later * job_.stencil.directions * job_.kLanes,
             job_.stencil.directions * job_.kLanes / 32);
  }

  __device__ void finish_loading() const {
    load_halo();
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  __device__ static void swap_buffers(uint32_t& now, uint32_t& next) {
    const uint32_t former = now;
    now = next;
    next = former;
    __syncthreads();
  }

  /// A thread takes one lane of consecutive rows, most of which come from one tile.
  __device__ void load_halo() const {
    constexpr int pack_shift = sizeof(Element) == 1 ? 4 : 2;
    constexpr int batch = 8;  // Loads under way at once.
    const int lane_shift = shift_ + pack_shift;
    const int lane = threadIdx.x % (1 << lane_shift);
    const int rows = job_.stencil.within[job_.steps] - job_.own_rows();
    const int teams = blockDim.x >> lane_shift;
    const int share = (rows + teams - 1) >> (__ffs(teams) - 1);
    const int begin = (threadIdx.x >> lane_shift) * share;
    const int end = smaller(begin + share, rows);
    Element* const halo = reinterpret_cast<Element*>(&at(job_.own_rows() * pitch_)) + lane;
    const Element* tile = nullptr;
    int direction = -1;
    for (int first = begin; first < end; first += batch) {
      Element values[batch];
      KEEL_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i >= end) break;
        const HaloRow source = job_.stencil.halo[first + i];
        if (source.direction != direction)
          tile = job_.beside(group_, (first_pack_ << pack_shift) + lane, direction = source.direction);
        values[i] = tile != nullptr ? __ldg(tile + source.row * job_.kLanes) : Rule::kHole;
      }
      KEEL_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (first + i < end) halo[(first + i) << lane_shift] = values[i];
      }
    }
  }

  const SweepJob<Rule>& job_;
  int shift_;
  uint32_t pitch_;
  int lead_;
  uint32_t group_;
  int first_pack_;
  int first_row_;
  int row_step_;
  /// The offsets of this thread's part of row 0, now and after the step.
  uint32_t from_;
  uint32_t to_;
};

template <class Rule>
__global__ void __launch_bounds__(kMostThreads, kResidentBlocks)
    sweep_kernel(const __grid_constant__ SweepJob<Rule> job, int shift, int pitch, int lead) {
  Sweeper<Rule>(job, shift, pitch, lead).run();
}

__global__ void __launch_bounds__(kMostThreads, 2)
    kept_kernel(const __grid_constant__ SweepJob<Diffuse> job, int /*shift*/, int /*pitch*/, int lead) {
  Sweeper<Diffuse>(job, kRowShift, kRowBytes, lead).run_kept();
}

}  // namespace

template <class Rule>
void launch(const keel::Part& part, const SweepJob<Rule>& job) {
  const int room = attribute_of(part, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const int updated = job.stencil.within[job.steps - 1];
  const int rows = job.stencil.within[job.steps] + (job.steps > 1 ? updated : 0);
  // A slice leaves room for other blocks, whose loads then overlap its arithmetic.
  const auto fits = [&](int shift, int blocks) { return (16 * rows << shift) <= room / blocks - 1024; };
  const auto keeps = [&](int threads) { return (updated << kRowShift) <= kKeptRows * threads; };
  const bool kept = std::is_same_v<Rule, Diffuse> && job.steps > 2 && job.stencil.quads == 1 &&
                    job.stencil.within[job.steps] < 512 && keeps(kMostThreads) && fits(kRowShift, 2);
  int shift = kRowShift;
  while (!kept && shift > 0 && !fits(shift, shift > 1 ? 4 : 1)) --shift;
  const int bytes = 16 * rows << shift;
  int threads = 128;
  while (threads < kMostThreads && (kept ? !keeps(threads) : bytes > 112 * threads)) threads *= 2;

  auto kernel = sweep_kernel<Rule>;
  if constexpr (std::is_same_v<Rule, Diffuse>) kernel = kept ? kept_kernel : kernel;
  const int lead = attribute_of(part, cudaDevAttrMultiProcessorCount) / 2;
  keel::check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, room),
                   "reserve shared memory");
  kernel<<<job.groups << (kRowShift - shift), threads, bytes, keel::cuda_stream(part)>>>(job, shift,
                                                                                         16 << shift, lead);
  keel::check_cuda(cudaGetLastError(), "advance an automaton");
}

template void launch(const keel::Part&, const SweepJob<Diffuse>&);
template void launch(const keel::Part&, const SweepJob<Live>&);

}  // namespace domains
