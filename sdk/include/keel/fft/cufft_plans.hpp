// cuFFT plans that run on a part's compute stream and share one work area from its pool.
#pragma once

#include <keel/cuda.hpp>
#include <keel/part.hpp>

#include <cufft.h>

namespace keel::fft {

inline void check_cufft(cufftResult result, const char* action) {
  if (result == CUFFT_SUCCESS) return;
  check_cuda(cudaGetLastError(), action);
  throw Error(result == CUFFT_ALLOC_FAILED ? KEEL_ERROR_MEMORY : KEEL_ERROR_SOLVER,
              std::string("cuFFT failed to ") + action + ", with error " + std::to_string(result));
}

class CufftPlans {
 public:
  /// One side of a transform, in its own elements.
  struct Layout {
    long long row_pitch;
    long long stride;
    long long distance;
  };

  explicit CufftPlans(const Part& part)
      : stream_(static_cast<cudaStream_t>(part.info().streams[KEEL_STREAM_COMPUTE])) {}
  CufftPlans(const CufftPlans&) = delete;
  CufftPlans& operator=(const CufftPlans&) = delete;
  ~CufftPlans() {
    for (const cufftHandle plan : plans_) cufftDestroy(plan);
  }

  /// `batch` transforms of `rows` rows of `length`.
  cufftHandle add(cufftType type, long long rows, long long length, Layout in, Layout out, long long batch) {
    cufftHandle plan{};
    check_cufft(cufftCreate(&plan), "create a plan");
    plans_.push_back(plan);
    check_cufft(cufftSetAutoAllocation(plan, 0), "create a plan");
    const int skip = rows > 1 ? 0 : 1;
    long long lengths[] = {rows, length};
    long long in_lengths[] = {rows, in.row_pitch};
    long long out_lengths[] = {rows, out.row_pitch};
    size_t bytes = 0;
    check_cufft(cufftMakePlanMany64(plan, 2 - skip, lengths + skip, in_lengths + skip, in.stride, in.distance,
                                    out_lengths + skip, out.stride, out.distance, type, batch, &bytes),
                "make a plan");
    check_cufft(cufftSetStream(plan, stream_), "make a plan");
    work_bytes_ = larger(work_bytes_, bytes);
    return plan;
  }

  /// Call it once, after the last `add`.
  void take_work_area(Workspace& memory) {
    char* area = memory.take<char>(static_cast<Index>(work_bytes_));
    if (area == nullptr) return;
    for (const cufftHandle plan : plans_) check_cufft(cufftSetWorkArea(plan, area), "set a work area");
  }

 private:
  cudaStream_t stream_;
  std::vector<cufftHandle> plans_;
  size_t work_bytes_ = 0;
};

}  // namespace keel::fft
