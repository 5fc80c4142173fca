// The CPU's executor: threaded, with the best instruction set that the processor has.
#include "cpu/passes.hpp"
#include "executor.hpp"
#include "step/stages.hpp"

#include <keel/fft/plan.hpp>

namespace ultrasound {
namespace {

template <keel::simd::Isa Set>
class SimdExecutor final : public Executor {
 public:
  SimdExecutor(const keel::Part& part, keel::Workspace& memory, const Workload& work)
      : part_(part), machine_{work.model, work.spectra, {}, nullptr, 0} {
    namespace fft = keel::fft;
    for (int axis = 0; axis < 3; ++axis) {
      const int length = work.model.length[axis];
      machine_.plans[axis] = fft::plan_line(memory, length, fft::cpu_radices(length));
    }
    const Index rows = Index{kMaxStageInputs} * 8 * work.model.pitch() + row_work_size(machine_.plans[0]);
    const Index planes = work_size(machine_.plans[1], cpu::kPlaneTile);
    const Index columns =
        Index{2} * cpu::kColumnTile * work.model.length[2] + work_size(machine_.plans[2], cpu::kColumnTile);
    machine_.scratch_size = keel::round_up<Index>(std::max({rows, planes, columns}), 32);
    machine_.scratch = memory.take<Complex>(machine_.scratch_size * part.info().workers);
  }

  const char* name() const override { return Set == keel::simd::kPortable ? "portable" : "simd"; }

  void run_planes(const PlanePass& pass, const Fields& fields, Interval planes) override {
    const Index items =
        keel::divide_up<Index>(planes.size(), machine_.model.dimensions == 3 ? 1 : cpu::kRowsPerItem);
    part_.launch(items,
                 [job = cpu::PlaneJob{machine_, pass, fields, planes}](Index begin, Index end, int worker) {
                   cpu::run_planes<Set>(job, {begin, end}, worker);
                 });
  }

  void run_columns(const Terms& terms, Interval columns) override {
    const auto items = keel::divide_up<Index>(columns.size(), cpu::kColumnTile);
    part_.launch(items, [job = cpu::ColumnJob{machine_, terms, columns}](Index begin, Index end, int worker) {
      cpu::run_columns<Set>(job, {begin, end}, worker);
    });
  }

 private:
  keel::Part part_;
  cpu::Machine machine_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const keel::Part& part, keel::Workspace& memory, const Workload& work,
                                        const std::string& choice) {
  if ((choice == "fused" || choice == "cufft") && part.count() == 1) {
    keel::refuse("option `executor` is " + choice +
                 ", which needs a GPU; expected auto, simd or portable on a CPU");
  }
  const auto make = [&]<keel::simd::Isa Set>() -> std::unique_ptr<Executor> {
    return std::make_unique<SimdExecutor<Set>>(part, memory, work);
  };
  return choice == "portable" ? make.operator()<keel::simd::kPortable>() : keel::simd::with_best_isa(make);
}

}  // namespace ultrasound
