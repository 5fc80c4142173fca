// The CPU's executor: threaded, with the best instruction set that the processor has.
#include "cost.hpp"
#include "cpu/passes.hpp"
#include "cpu/relay.hpp"
#include "executor.hpp"
#include "step/stages.hpp"

#include <keel/fft/plan.hpp>

#include <array>
#include <utility>
#include <variant>

namespace ultrasound {
namespace {

template <keel::simd::Isa Set>
class SimdExecutor final : public Executor {
 public:
  SimdExecutor(const keel::Part& part, keel::Workspace& memory, const Workload& work)
      : part_(part),
        machine_{work.model, work.spectra, {}, nullptr, 0},
        workers_(part.info().workers),
        relay_(memory, workers_) {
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
    machine_.scratch = memory.take<Complex>(machine_.scratch_size * workers_);
  }

  const char* name() const override { return Set == keel::simd::kPortable ? "portable" : "simd"; }

  void run_planes(const PlanePass& pass, const Fields& fields, Interval planes) override {
    const Index items =
        keel::divide_up<Index>(planes.size(), machine_.model.dimensions == 3 ? 1 : cpu::kRowsPerItem);
    queue({cpu::PlaneJob{machine_, pass, fields, planes}, items},
          [&] { return plane_pass_cost(machine_.model, pass, fields, planes); });
  }

  void run_columns(const Terms& terms, Interval columns) override {
    const int tile = column_tile(columns.size());
    queue({cpu::ColumnJob{machine_, terms, columns, tile}, keel::divide_up<Index>(columns.size(), tile)},
          [&] { return column_pass_cost(machine_.model, terms, columns); });
  }

  void begin_step() override { holding_ = part_.info().profiling == 0; }

  void end_step() override {
    holding_ = false;
    launch();
  }

 private:
  struct Pass {
    std::variant<cpu::PlaneJob, cpu::ColumnJob> job;
    Index items;

    void run(Index item, int worker) const {
      if (job.index() == 0) return cpu::run_planes<Set>(std::get<0>(job), {item, item + 1}, worker);
      cpu::run_columns<Set>(std::get<1>(job), {item, item + 1}, worker);
    }
  };

  /// Narrower tiles are slower, but may leave fewer threads idle.
  int column_tile(Index columns) const {
    const auto time = [&](Index tile) { return keel::divide_up(columns, tile * workers_) * (tile + 2); };
    int best = cpu::kColumnTile;
    for (int tile = best - 8; tile > 0; tile -= 8) best = time(tile) < time(best) ? tile : best;
    return best;
  }

  template <class Make>
  void queue(const Pass& pass, Make cost) {
    if (pass.items == 0) return;
    passes_.at(held_++) = pass;
    if (holding_) return;
    const keel::Timed timed = timed_as(part_, [&] {
      return with_threads(cost(), static_cast<double>(pass.items),
                          static_cast<double>(keel::round_up<Index>(pass.items, workers_)));
    });
    launch();
  }

  void launch() {
    const int count = std::exchange(held_, 0);
    if (count == 0) return;
    part_.launch(1, [relay = relay_, count](Index, Index, int) { relay.clear(count); });
    part_.launch(workers_, [relay = relay_, count, passes = passes_](Index, Index, int worker) {
      for (int i = 0; i < count; ++i)
        relay.run(i, passes[i].items, worker, [&](Index item) { passes[i].run(item, worker); });
    });
  }

  keel::Part part_;
  cpu::Machine machine_;
  int workers_;
  cpu::Relay relay_;
  std::array<Pass, cpu::Relay::kMostPasses> passes_{};
  int held_ = 0;
  bool holding_ = false;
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
