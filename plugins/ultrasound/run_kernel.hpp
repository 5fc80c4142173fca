// Launches the pointwise kernels that run between the passes of a step.
#pragma once

#include <keel/for_each.hpp>

namespace ultrasound {

/// What one item of a kernel costs, for the efficiency report.
struct Work {
  double bytes;
  double operations = 0;
  int bits = 32;
};

/// For costs that vary from item to item.
inline double ratio(keel::Index total, keel::Index items) {
  return static_cast<double>(total) / static_cast<double>(keel::larger<keel::Index>(items, 1));
}

#ifdef __CUDACC__

template <class Functor>
__global__ void early_kernel(keel::Index count, const __grid_constant__ Functor functor) {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  const keel::Index i = blockIdx.x * keel::Index{blockDim.x} + threadIdx.x;
  if (i < count) functor(i);
}

/// Whether the code that this GPU runs for the kernel has those two calls.
template <class Functor>
bool starts_early(int device) {
  thread_local int asked = -1;
  thread_local cudaFuncAttributes code;
  if (asked != device)
    keel::check_cuda(cudaFuncGetAttributes(&code, early_kernel<Functor>), "describe a kernel");
  asked = device;
  return code.ptxVersion >= 90;
}

#endif

/// As `keel::for_each`. On a GPU the kernel starts while the one before it drains, as the fused passes do: an
/// ordinary launch among them would cost a small grid as much as a pass.
template <class Functor>
void run_kernel(const keel::Part& part, const char* name, keel::Index count, Work each,
                const Functor& functor) {
  if (count == 0) return;
  const auto items = static_cast<double>(count);
  const keel::Timed timed(part, {name, items * each.bytes, items * each.operations, each.bits});
#ifdef __CUDACC__
  if (starts_early<Functor>(part.device().id)) {
    constexpr keel::Index threads = 256;
    const keel::Timed launch =
        keel::Timed::launch<Functor>(part, count, keel::round_up(count, threads), KEEL_STREAM_COMPUTE);
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{
        dim3(keel::divide_up(count, threads)), dim3(threads), 0, keel::cuda_stream(part), &early, 1};
    return keel::check_cuda(cudaLaunchKernelEx(&config, early_kernel<Functor>, count, functor),
                            "launch a kernel");
  }
#endif
  keel::for_each(part, count, functor);
}

}  // namespace ultrasound
