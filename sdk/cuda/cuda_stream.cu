#include "cuda/cuda_stream.hpp"

#include "core/elements.hpp"
#include "cuda/current_device.hpp"

#include <cub/block/block_reduce.cuh>

#include <algorithm>
#include <utility>

namespace keel {
namespace {

constexpr Index kThreads = 256;
constexpr Index kSurveyBlocks = 1024;

__device__ Index thread_number() { return blockIdx.x * Index{blockDim.x} + threadIdx.x; }

__global__ void convert_kernel(const __grid_constant__ View to, const __grid_constant__ View from) {
  if (thread_number() < to.size()) convert_run(to, from, thread_number(), 1);
}

__global__ void reduce_kernel(Reduction job) {
  if (thread_number() < job.count) reduce_element(job, thread_number());
}

__global__ void survey_kernel(const __grid_constant__ View values, Extremes* per_block) {
  using Reduce = CUB_NS_QUALIFIER::BlockReduce<Extremes, kThreads>;
  __shared__ Reduce::TempStorage storage;
  Extremes found;
  for (Index i = thread_number(); i < values.size(); i += gridDim.x * kThreads) {
    found = found.with(survey_run(values, i, 1));
  }
  found = Reduce(storage).Reduce(found, [](Extremes a, Extremes b) { return a.with(b); });
  if (threadIdx.x == 0) per_block[blockIdx.x] = found;
}

constexpr int kWordsInFlight = 4;

template <class Word>
__global__ void copy_kernel(Block to, Block from) {
  const Index words = to.row_bytes / sizeof(Word);
  const Index first = blockIdx.x * kThreads * kWordsInFlight + threadIdx.x;
  for (Index row = blockIdx.y; row < to.rows; row += gridDim.y) {
    const auto* in = reinterpret_cast<const Word*>(from.data + row * from.pitch) + first;
    auto* out = reinterpret_cast<Word*>(to.data + row * to.pitch) + first;
    Word held[kWordsInFlight];
    for (int i = 0; i < kWordsInFlight; ++i) {
      if (first + i * kThreads < words) held[i] = in[i * kThreads];
    }
    for (int i = 0; i < kWordsInFlight; ++i) {
      if (first + i * kThreads < words) out[i * kThreads] = held[i];
    }
  }
}

constexpr int kChains = 8;
constexpr int kBurnRounds = 2048;
constexpr Index kBurnBlocks = 8192;

/// `never` is null, which the compiler cannot know.
template <class Real>
__global__ void burn_kernel(Real factor, Real* never) {
  Real chains[kChains];
  for (int i = 0; i < kChains; ++i) chains[i] = threadIdx.x + i;
#pragma unroll 32
  for (int round = 0; round < kBurnRounds; ++round) {
    for (Real& value : chains) value = fma(value, factor, factor);
  }
  Real sum = 0;
  for (const Real value : chains) sum += value;
  if (never != nullptr || sum < 0) *never = sum;
}

class CudaEvent final : public Event {
 public:
  CudaEvent(int device, unsigned flags) : device_(device) {
    check_cuda(cudaEventCreateWithFlags(&event_, flags), "create an event");
  }

  static EventPtr record(int device, void* stream, unsigned flags) {
    const CurrentDevice scope(device);
    auto event = std::make_shared<CudaEvent>(device, flags);
    check_cuda(cudaEventRecord(event->event_, static_cast<cudaStream_t>(stream)), "record an event");
    return event;
  }

  ~CudaEvent() override {
    const CurrentDevice scope(device_);
    cudaEventDestroy(event_);
  }

  void wait_on_host() override {
    const CurrentDevice scope(device_);
    check_cuda(cudaEventSynchronize(event_), "finish its work");
  }

  double seconds_since(Event& earlier) override {
    const CurrentDevice scope(device_);
    wait_on_host();
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, static_cast<cudaEvent_t>(earlier.native()), event_),
               "time its work");
    return 1e-3 * milliseconds;
  }

  void* native() override { return event_; }

 private:
  int device_;
  cudaEvent_t event_ = nullptr;
};

class CudaStream final : public Stream {
 public:
  explicit CudaStream(int device) : device_(device) {
    run("create a stream", [&] { return cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking); });
  }

  ~CudaStream() override {
    const CurrentDevice scope(device_);
    if (partials_ != nullptr) cudaFreeAsync(partials_, stream_);
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
  }

  void* native() override { return stream_; }
  EventPtr mark() override { return mark_cuda_stream(device_, stream_); }

  EventPtr stamp() override { return CudaEvent::record(device_, stream_, cudaEventDefault); }

  void wait(const EventPtr& event) override {
    if (event->native() == nullptr) return event->wait_on_host();
    if (std::exchange(awaited_, event) == event) return;
    run("order two streams",
        [&] { return cudaStreamWaitEvent(stream_, static_cast<cudaEvent_t>(event->native())); });
  }

  void synchronize() override {
    run("finish its work", [&] { return cudaStreamSynchronize(stream_); });
  }

  bool idle() override {
    const CurrentDevice scope(device_);
    const cudaError_t state = cudaStreamQuery(stream_);
    if (state != cudaErrorNotReady) check_cuda(state, "finish its work");
    return state == cudaSuccess;
  }

  void copy(Block to, Block from) override {
    run("copy memory", [&] {
      if (to.rows == 1 || (to.pitch == to.row_bytes && from.pitch == from.row_bytes)) {
        return cudaMemcpyAsync(to.data, from.data, to.bytes(), cudaMemcpyDefault, stream_);
      }
      return cudaMemcpy2DAsync(to.data, to.pitch, from.data, from.pitch, to.row_bytes, to.rows,
                               cudaMemcpyDefault, stream_);
    });
  }

  void copy_by_kernel(Block to, Block from) override {
    const size_t offsets = reinterpret_cast<size_t>(to.data) | reinterpret_cast<size_t>(from.data) |
                           to.pitch | from.pitch | to.row_bytes;
    if (offsets % 16 == 0) return copy_words<int4>(to, from);
    if (offsets % 4 == 0) return copy_words<int>(to, from);
    copy_words<char>(to, from);
  }

  void fill(void* data, int byte, size_t bytes) override {
    run("fill memory", [&] { return cudaMemsetAsync(data, byte, bytes, stream_); });
  }

  void convert(const View& to, const View& from) override {
    const auto packed = [](const View& view) {
      return std::equal(view.strides, view.strides + view.rank, view.packed().strides);
    };
    const size_t bytes = to.size() * to.element_bytes();
    if (same(to.dtype, from.dtype) && packed(to) && packed(from))
      return copy(Block::flat(to.data, bytes), Block::flat(from.data, bytes));
    launch_kernel(convert_kernel, divide_up(to.size(), kThreads), as_runs(to), as_runs(from));
  }

  void reduce(const Reduction& reduction) override {
    launch_kernel(reduce_kernel, divide_up(reduction.count, kThreads), reduction);
  }

  Extremes survey(const View& values) override {
    if (partials_ == nullptr) {
      run("allocate memory",
          [&] { return cudaMallocAsync(&partials_, kSurveyBlocks * sizeof(Extremes), stream_); });
    }
    std::vector<Extremes> found(smaller(kSurveyBlocks, divide_up(values.size(), kThreads)));
    const size_t bytes = found.size() * sizeof(Extremes);
    launch_kernel(survey_kernel, found.size(), as_runs(values), partials_);
    copy(Block::flat(found.data(), bytes), Block::flat(partials_, bytes));
    synchronize();
    Extremes all;
    for (const Extremes& some : found) all = all.with(some);
    return all;
  }

  void launch(Index, keel_task_fn, const void*, size_t) override {
    throw Error(KEEL_ERROR_SOLVER, "`launch` is for CPU devices; on a GPU, use the part's streams");
  }

  double burn(int bits) override {
    if (bits == 64) {
      launch_kernel(burn_kernel<double>, kBurnBlocks, 0.5, static_cast<double*>(nullptr));
    } else {
      launch_kernel(burn_kernel<float>, kBurnBlocks, 0.5F, static_cast<float*>(nullptr));
    }
    return 2.0 * kChains * kBurnRounds * kBurnBlocks * kThreads;
  }

 private:
  template <class Call>
  void run(const char* action, Call call) {
    const CurrentDevice scope(device_);
    check_cuda(call(), action);
  }

  template <class... Arguments>
  void launch_kernel(void (*kernel)(Arguments...), dim3 blocks, Arguments... arguments) {
    run("launch a kernel", [&] {
      kernel<<<blocks, kThreads, 0, stream_>>>(arguments...);
      return cudaGetLastError();
    });
  }

  template <class Word>
  void copy_words(Block to, Block from) {
    const auto across = divide_up<size_t>(to.row_bytes, sizeof(Word) * kThreads * kWordsInFlight);
    launch_kernel(copy_kernel<Word>, dim3(across, smaller<size_t>(to.rows, 65535)), to, from);
  }

  int device_;
  cudaStream_t stream_ = nullptr;
  Extremes* partials_ = nullptr;
  /// The blocks of one exchange share their events.
  EventPtr awaited_;
};

}  // namespace

std::unique_ptr<Stream> make_cuda_stream(int device) { return std::make_unique<CudaStream>(device); }

EventPtr mark_cuda_stream(int device, void* stream) {
  return CudaEvent::record(device, stream, cudaEventDisableTiming);
}

}  // namespace keel
