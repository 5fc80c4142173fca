// The GPU's pass of an automaton. A block takes a slice of a group's rows through shared memory.
#include "cuda/device.hpp"
#include "launch.hpp"

#include <cuda_pipeline_primitives.h>

namespace domains {
namespace {

constexpr int kMostThreads = 512;
/// A thread takes 16 bytes of a row, so a whole row is 2^3 threads wide.
constexpr int kRowShift = 3;
/// The rows that a thread can keep in its registers from step to step.
constexpr int kKeptRows = 6;

extern __shared__ uint4 memory[];

/// A row's four neighbours, its own number and how many neighbours it has, in ten bits each.
struct KeptRow {
  uint32_t words[2];

  __device__ static KeptRow of(uint32_t row, Links links) {
    KeptRow kept{{0, row << 10}};
    for (int link = 0; link < 4; ++link) {
      if (links.rows[link] == Links::kNone) continue;
      kept.words[link / 3] |= links.rows[link] << link % 3 * 10;
      kept.words[1] += 1 << 20;
    }
    return kept;
  }

  __device__ uint32_t row() const { return words[1] >> 10 & 1023; }
  __device__ bool has(int link) const { return words[1] >= (link + 1) << 20; }
  __device__ uint32_t neighbour(int link) const { return words[link / 3] >> link % 3 * 10 & 1023; }
};

/// One thread's view of its block's slice, which is 2^shift threads, or `pitch` bytes, wide.
template <class Rule>
class Sweeper {
  using Element = typename Rule::Element;
  using Pack = Slice<typename Rule::Word, 4>;

 public:
  __device__ Sweeper(const SweepJob<Rule>& job, int shift, int pitch)
      : job_(job),
        shift_(shift),
        pitch_(pitch),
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
    for (int left = job_.steps - 1; left > 0; --left, turn()) {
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

  /// For few rows with at most four neighbours each. A thread's values, and where their neighbours lie, stay
  /// in its registers.
  __device__ void run_kept() {
    start_loading();
    KeptRow rows[kKeptRows];
    KEEL_UNROLL
    for (int i = 0; i < kKeptRows; ++i) {
      const int row =
          job_.stencil.order[smaller(first_row_ + i * row_step_, job_.stencil.within[job_.steps - 1] - 1)];
      rows[i] = KeptRow::of(row, job_.stencil.links[row]);
    }
    finish_loading();
    Pack values[kKeptRows];
    KEEL_UNROLL
    for (int i = 0; i < kKeptRows; ++i) values[i] = at(from_ + rows[i].row() * pitch_);
    const int solid = job_.stencil.solid - first_row_;
    for (int left = job_.steps - 1; left >= 0; --left) {
      const int due = job_.stencil.within[left] - first_row_;
      KEEL_UNROLL
      for (int i = 0; i < kKeptRows; ++i) {
        if (due <= i * row_step_) break;
        // Keeps the compiler from unpacking all rows before the loop, for which it has too few registers.
        asm volatile("" : "+r"(rows[i].words[0]), "+r"(rows[i].words[1]));
        solid > i* row_step_ ? advance<true>(values[i], rows[i]) : advance<false>(values[i], rows[i]);
        if (left > 0) at(to_ + rows[i].row() * pitch_) = values[i];
      }
      if (left > 0) turn();
    }
    KEEL_UNROLL
    for (int i = 0; i < kKeptRows; ++i) {
      if (first_row_ + i * row_step_ < job_.own_rows()) *in(job_.to, rows[i].row()) = values[i];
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

  template <bool Solid>
  __device__ void advance(Pack& own, KeptRow row) const {
    Pack sum{{Rule::kNoSum, Rule::kNoSum, Rule::kNoSum, Rule::kNoSum}};
    KEEL_UNROLL
    for (int link = 0; link < 4; ++link) {
      if (!row.has(link)) break;
      const Pack other = at(from_ + row.neighbour(link) * pitch_);
      for (int i = 0; i < 4; ++i)
        sum.words[i] = Rule::template add<Solid>(sum.words[i], own.words[i], other.words[i]);
    }
    for (int i = 0; i < 4; ++i) own.words[i] = job_.rule.next(own.words[i], sum.words[i]);
  }

  __device__ void start_loading() const {
    for (int row = first_row_; row < job_.own_rows(); row += row_step_)
      __pipeline_memcpy_async(&at(from_ + row * pitch_), in(job_.from, row), sizeof(Pack));
    __pipeline_commit();
  }

  __device__ void finish_loading() const {
    load_halo();
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  __device__ void turn() {
    const uint32_t former = from_;
    from_ = to_;
    to_ = former;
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
  uint32_t group_;
  int first_pack_;
  int first_row_;
  int row_step_;
  /// The offsets of this thread's part of row 0, now and after the step.
  uint32_t from_;
  uint32_t to_;
};

template <class Rule>
__global__ void __launch_bounds__(kMostThreads, 3)
    sweep_kernel(const __grid_constant__ SweepJob<Rule> job, int shift, int pitch) {
  Sweeper<Rule>(job, shift, pitch).run();
}

template <class Rule>
__global__ void __launch_bounds__(kMostThreads, 2)
    kept_kernel(const __grid_constant__ SweepJob<Rule> job, int /*shift*/, int /*pitch*/) {
  Sweeper<Rule>(job, kRowShift, kRowBytes).run_kept();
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
  const bool kept = job.steps > 2 && job.stencil.quads == 1 && job.stencil.within[job.steps] <= 1024 &&
                    keeps(kMostThreads) && fits(kRowShift, 2);
  int shift = kRowShift;
  while (!kept && shift > 0 && !fits(shift, shift > 1 ? 4 : 1)) --shift;
  const int bytes = 16 * rows << shift;
  int threads = 128;
  while (threads < kMostThreads && (kept ? !keeps(threads) : bytes > 112 * threads)) threads *= 2;

  const auto kernel = kept ? kept_kernel<Rule> : sweep_kernel<Rule>;
  keel::check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, room),
                   "reserve shared memory");
  kernel<<<job.groups << (kRowShift - shift), threads, bytes, keel::cuda_stream(part)>>>(job, shift,
                                                                                         16 << shift);
  keel::check_cuda(cudaGetLastError(), "advance an automaton");
}

template void launch(const keel::Part&, const SweepJob<Diffuse>&);
template void launch(const keel::Part&, const SweepJob<Live>&);

}  // namespace domains
