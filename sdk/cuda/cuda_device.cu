// The CUDA back end's devices, and the module's entry point.
#include "cuda/cuda_stream.hpp"
#include "cuda/current_device.hpp"

#include <nvtx3/nvToolsExt.h>

namespace keel {
namespace {

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) : index_(index) {
    const CurrentDevice scope(index_);
    check_cuda(scope.status(), "open the GPU");
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, index_), "describe the GPU");
    name_ = properties.name;
    stream_ = make_cuda_stream(index_);

    cudaMemPoolProps pool{};
    pool.allocType = cudaMemAllocationTypePinned;
    pool.location = {cudaMemLocationTypeDevice, index_};
    check_cuda(cudaMemPoolCreate(&pool_, &pool), "create a memory pool");
    // Mapping memory is slow, so it stays until `trim`.
    uint64_t kept = UINT64_MAX;
    cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept);
  }

  ~CudaDevice() override {
    const CurrentDevice scope(index_);
    stream_.reset();
    cudaMemPoolDestroy(pool_);
  }

  keel_device id() const override { return {KEEL_DEVICE_CUDA, index_}; }
  std::string description() const override { return name_; }
  DeviceScope enter() override { return std::make_shared<CurrentDevice>(index_); }
  std::unique_ptr<Stream> make_stream() override { return make_cuda_stream(index_); }
  EventPtr mark_foreign(void* stream) override { return mark_cuda_stream(index_, stream); }

  void begin_range(const char* name) override { nvtxRangePushA(name); }
  void end_range() override { nvtxRangePop(); }

  size_t free_bytes() override {
    const CurrentDevice scope(index_);
    size_t free = 0;
    size_t total = 0;
    check_cuda(cudaMemGetInfo(&free, &total), "measure free memory");
    return free + pool_bytes(cudaMemPoolAttrReservedMemCurrent) - pool_bytes(cudaMemPoolAttrUsedMemCurrent);
  }

  void* allocate(size_t bytes) override {
    void* memory = allocate_on(*stream_, bytes);
    stream_->synchronize();
    return memory;
  }

  void* allocate_on(Stream& queue, size_t bytes) override {
    const CurrentDevice scope(index_);
    void* memory = nullptr;
    const cudaError_t result = cudaMallocFromPoolAsync(&memory, bytes, pool_, native(queue));
    if (result == cudaErrorMemoryAllocation) {
      static_cast<void>(cudaGetLastError());
      return nullptr;
    }
    check_cuda(result, "allocate memory");
    return memory;
  }

  void release(void* memory) override {
    const CurrentDevice scope(index_);
    release_on(*stream_, memory);
    cudaStreamSynchronize(native(*stream_));
  }

  void release_on(Stream& queue, void* memory) override {
    const CurrentDevice scope(index_);
    cudaFreeAsync(memory, native(queue));
  }

  void trim(size_t bytes) override {
    const CurrentDevice scope(index_);
    if (pool_bytes(cudaMemPoolAttrReservedMemCurrent) > bytes) cudaMemPoolTrimTo(pool_, bytes);
  }

  std::shared_ptr<char> allocate_staging(size_t bytes) override {
    const CurrentDevice scope(index_);
    void* memory = nullptr;
    check_cuda(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable), "allocate pinned memory");
    return {static_cast<char*>(memory), [index = index_](char* pinned) {
              const CurrentDevice scope(index);
              cudaFreeHost(pinned);
            }};
  }

  bool open_to(Device& peer) override {
    const int other = peer.id().id;
    if (other == index_) return true;
    const CurrentDevice scope(other);
    int possible = 0;
    check_cuda(cudaDeviceCanAccessPeer(&possible, other, index_), "ask about peer access");
    if (possible == 0) return false;
    // Pool memory has its own access list; the device-wide switch covers a host's allocator.
    const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, other}, cudaMemAccessFlagsProtReadWrite};
    const cudaError_t pooled = cudaMemPoolSetAccess(pool_, &access, 1);
    const cudaError_t plain = cudaDeviceEnablePeerAccess(index_, 0);
    static_cast<void>(cudaGetLastError());
    return pooled == cudaSuccess && (plain == cudaSuccess || plain == cudaErrorPeerAccessAlreadyEnabled);
  }

 private:
  static cudaStream_t native(Stream& queue) { return static_cast<cudaStream_t>(queue.native()); }

  size_t pool_bytes(cudaMemPoolAttr attribute) const {
    uint64_t bytes = 0;
    cudaMemPoolGetAttribute(pool_, attribute, &bytes);
    return bytes;
  }

  int index_;
  std::string name_;
  std::unique_ptr<Stream> stream_;
  cudaMemPool_t pool_ = nullptr;
};

int count_devices() {
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  if (result != cudaSuccess) throw Error(KEEL_ERROR_UNAVAILABLE, cudaGetErrorString(result));
  return count;
}

std::unique_ptr<Device> open_device(int index) { return std::make_unique<CudaDevice>(index); }

}  // namespace
}  // namespace keel

extern "C" KEEL_EXPORT const keel::CudaBackend keel_cuda_backend{keel::count_devices, keel::open_device};
