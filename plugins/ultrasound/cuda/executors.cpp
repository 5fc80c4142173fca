#include "cuda/executors.hpp"

namespace ultrasound {

std::unique_ptr<Executor> make_executor(const keel::Part& part, keel::Workspace& memory, const Workload& work,
                                        const std::string& choice) {
  if ((choice == "simd" || choice == "portable") && part.count() == 1) {
    keel::refuse("option `executor` is " + choice +
                 ", which needs a CPU; expected auto, fused or cufft on a GPU");
  }
  if (choice != "cufft") {
    if (auto executor = make_fused_executor(part, memory, work)) return executor;
  }
  if (choice == "fused") {
    keel::refuse(
        "option `executor` is fused, but this grid does not fit those kernels on this GPU; they take "
        "lengths up to 4096, or 2048 with a prime factor above 13");
  }
  return make_cufft_executor(part, memory, work);
}

}  // namespace ultrasound
