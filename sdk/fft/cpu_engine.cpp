#include "fft/cpu_passes.hpp"
#include "fft/engine.hpp"

#include <keel/fft/plan.hpp>

namespace keel::fft {
namespace {

class CpuEngine final : public Engine {
 public:
  CpuEngine(const Part& part, Workspace& memory, DistributedFft::Size size, const SlabGeometry& slabs)
      : part_(part), slab_stride_(slabs.slab_stride), column_stride_(slabs.column_stride) {
    const int lengths[] = {size.nx, size.ny, size.nz};
    for (int axis = 0; axis < 3; ++axis)
      job_.plans[axis] = plan_line(memory, lengths[axis], cpu_radices(lengths[axis]));
    job_.real = size.real;
    job_.pitch = size.pitch();
    const Index rows = Index{8} * real_pitch(size.nx) + row_work_size(job_.plans[0]);
    job_.scratch_size = round_up<Index>(
        std::max({rows, work_size(job_.plans[1], 8), work_size(job_.plans[2], kColumnsPerItem)}), 32);
    job_.scratch = memory.take<Complex>(job_.scratch_size * part.info().workers);
  }

  void planes(Complex* first, Index count, bool inverse) override {
    launch(count, {first, slab_stride_}, 0, inverse);
  }
  void columns(Complex* first, Index count, bool inverse) override {
    launch(divide_up<Index>(count, kColumnsPerItem), {first, column_stride_}, count, inverse);
  }

 private:
  void launch(Index items, Lines data, Index columns, bool inverse) {
    CpuJob job = job_;
    job.data = data;
    job.columns = columns;
    job.across_planes = columns > 0;
    job.inverse = inverse;
    part_.launch(items, [job](Index begin, Index end, int worker) {
      simd::with_best_isa([&]<simd::Isa Set>() { run_items<Set>(job, {begin, end}, worker); });
    });
  }

  Part part_;
  Index slab_stride_;
  Index column_stride_;
  CpuJob job_{};
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Part& part, Workspace& memory, DistributedFft::Size size,
                                    const SlabGeometry& slabs) {
  return std::make_unique<CpuEngine>(part, memory, size, slabs);
}

}  // namespace keel::fft
