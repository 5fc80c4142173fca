// Runs each pass as one kernel, compiled for the problem at hand.
#include "cost.hpp"
#include "cuda/compiler.hpp"
#include "cuda/executors.hpp"
#include "cuda/fused_plan.hpp"

#include <keel/cuda.hpp>

#include <cudaTypedefs.h>

#include <array>

namespace ultrasound {
namespace {

using namespace fused;

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  keel::check_cuda(cudaDeviceGetAttribute(&value, which, device), "describe the GPU");
  return value;
}

/// A block counts by the share of its tile that lies within the grid.
double useful_blocks(const PlaneLaunch& launch, const KernelShape& kernel) {
  const Model& m = kernel.model;
  const double across = static_cast<double>(launch.blocks[kInverseColumns] + launch.blocks[kForwardColumns]) /
                        launch.column_tiles;
  const double along = static_cast<double>(launch.blocks[kRows]) / launch.row_tiles;
  return launch.planes *
         (across * m.spectrum_pitch() / kernel.columns.lines + along * m.length[1] / (2 * kernel.rows.lines));
}

/// A compiled kernel, loaded on the current device.
class Kernel {
 public:
  KernelShape shape{};
  int shared = 0;
  int resident = 0;

  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel() {
    if (module_ != nullptr) driver().unload(module_);
  }

  void load(const std::string& binary) {
    check(driver().load(&module_, binary.data()), "load a kernel");
    check(driver().find(&function_, module_, kKernelName), "find a kernel");
    check(driver().set(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared), "size a kernel");
  }

  Cost counted(const Cost& cost, double useful_blocks, double blocks) const {
    return with_threads(cost, useful_blocks * shape.threads, blocks * shape.threads);
  }

  /// With `early`, the launch may start while the one before it drains.
  void launch(unsigned blocks, void* argument, CUstream stream, bool early) const {
    CUlaunchAttribute overlap{};
    overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    overlap.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig config{blocks,
                                1,
                                1,
                                static_cast<unsigned>(shape.threads),
                                1,
                                1,
                                static_cast<unsigned>(shared),
                                stream,
                                &overlap,
                                early ? 1U : 0U};
    check(driver().launch(&config, function_, &argument, nullptr), "launch a kernel");
  }

 private:
  struct Driver {
    PFN_cuModuleLoadData_v2000 load = keel::driver_function<decltype(load)>("cuModuleLoadData");
    PFN_cuModuleUnload_v2000 unload = keel::driver_function<decltype(unload)>("cuModuleUnload");
    PFN_cuModuleGetFunction_v2000 find = keel::driver_function<decltype(find)>("cuModuleGetFunction");
    PFN_cuFuncSetAttribute_v9000 set = keel::driver_function<decltype(set)>("cuFuncSetAttribute");
    PFN_cuLaunchKernelEx_v11060 launch = keel::driver_function<decltype(launch)>("cuLaunchKernelEx");
  };

  static const Driver& driver() {
    static const Driver functions;
    return functions;
  }

  // The runtime numbers its errors as the driver does.
  static void check(CUresult result, const char* action) {
    keel::check_cuda(static_cast<cudaError_t>(result), action);
  }

  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
};

class FusedExecutor final : public Executor {
 public:
  FusedExecutor(const keel::Part& part, keel::Workspace& memory, const Workload& work, const Gpu& gpu,
                int architecture)
      : part_(part),
        gpu_(gpu),
        spectra_(work.spectra),
        stream_(static_cast<CUstream>(part.info().streams[KEEL_STREAM_COMPUTE])),
        early_(architecture >= 90) {
    const Model& m = work.model;
    for (int axis = 0; axis < 3; ++axis)
      plans_[axis] = keel::fft::plan_line(memory, m.length[axis], tile_radices(m.length[axis]));
    counters_ = m.dimensions == 3 ? 2 * static_cast<int>(work.spectra.planes.size()) : 0;
    for (unsigned*& counts : finished_) counts = memory.keep(std::vector<unsigned>(counters_));
    if (memory.dry_run()) return;

    std::vector<Kernel*> kernels;
    std::vector<std::string> sources;
    const auto add = [&](Kernel& kernel, const KernelShape& shape, int sets, auto source, int kind) {
      kernel.shape = shape;
      kernel.shared = shared_bytes(shape, sets);
      kernel.resident = resident_blocks(shape, sets, gpu);
      kernels.push_back(&kernel);
      sources.push_back(source(shape, kind, kernel.resident));
    };
    for (const int stage : work.stages) {
      const StageShape shape = shape_of(stage, m);
      add(plane_kernels_.at(stage), plane_kernel(m, shape, gpu), row_sets(shape), plane_source, stage);
    }
    for (const int radial : work.radials)
      add(column_kernels_.at(radial), column_kernel(m, part.count() > 1 || m.axisymmetric != 0, gpu), 0,
          column_source, radial);
    const std::vector<std::string> binaries = compile(sources, architecture, part.info().cache_dir);
    for (size_t i = 0; i < kernels.size(); ++i) kernels[i]->load(binaries[i]);
  }

  const char* name() const override { return "fused"; }
  bool reads_own_planes_in_place() const override { return true; }

  void run_planes(const PlanePass& pass, const Fields& fields, Interval planes) override {
    if (planes.size() == 0) return;
    const Kernel& kernel = plane_kernels_[pass.stage];
    PlaneLaunch launch{};
    launch.spectra = spectra_;
    launch.pass = pass;
    launch.fields = fields;
    launch.row_plan = plans_[0];
    launch.column_plan = plans_[1];
    launch.finished = finished_[0];
    launch.next_finished = finished_[1];
    launch.counters = counters_;
    const int resident = kernel.resident * gpu_.multiprocessors;
    divide_launch(launch, kernel.shape, shape_of(pass.stage, kernel.shape.model), planes, resident, gpu_);
    const bool chained = counters_ == 0 || launch.round_size() * launch.groups > 2U * resident;
    if (!chained) launch.counters = launch.lag = 0;
    const keel::Timed timed = timed_as(part_, [&] {
      return kernel.counted(plane_pass_cost(kernel.shape.model, pass, fields, planes),
                            useful_blocks(launch, kernel.shape), launch.block_count());
    });
    if (chained) {
      kernel.launch(launch.block_count(), &launch, stream_, early_);
      return std::swap(finished_[0], finished_[1]);
    }
    // With so few blocks, most would only wait: a launch for each role is quicker.
    for (int role = 0; role < kRoles; ++role) {
      PlaneLaunch single = launch;
      for (int other = 0; other < kRoles; ++other)
        single.blocks[other] = other == role ? launch.blocks[role] : 0;
      if (single.blocks[role] > 0) kernel.launch(single.block_count(), &single, stream_, early_);
    }
  }

  void run_columns(const Terms& terms, Interval columns) override {
    if (columns.size() == 0) return;
    const Kernel& kernel = column_kernels_[terms.term[0].radial];
    ColumnLaunch launch{spectra_, terms, plans_[2], columns, static_cast<unsigned>(terms.chains())};
    const int lines = kernel.shape.columns.lines;
    const unsigned blocks = keel::divide_up<Index>(columns.size(), lines) * launch.chains;
    const keel::Timed timed = timed_as(part_, [&] {
      return kernel.counted(column_pass_cost(kernel.shape.model, terms, columns),
                            static_cast<double>(columns.size() * launch.chains) / lines, blocks);
    });
    kernel.launch(blocks, &launch, stream_, early_);
  }

 private:
  keel::Part part_;
  Gpu gpu_;
  Spectra spectra_;
  CUstream stream_;
  bool early_;
  std::array<LinePlan, 3> plans_{};
  int counters_ = 0;
  std::array<unsigned*, 2> finished_{};
  std::array<Kernel, kStageKinds> plane_kernels_;
  std::array<Kernel, kRadialKinds> column_kernels_;
};

}  // namespace

std::unique_ptr<Executor> make_fused_executor(const keel::Part& part, keel::Workspace& memory,
                                              const Workload& work) {
  const int device = part.device().id;
  const Gpu gpu{attribute(cudaDevAttrMultiProcessorCount, device),
                attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, device),
                attribute(cudaDevAttrL2CacheSize, device)};
  const int architecture = 10 * attribute(cudaDevAttrComputeCapabilityMajor, device) +
                           attribute(cudaDevAttrComputeCapabilityMinor, device);
  if (!fits(work.model, gpu) || !can_compile_for(architecture)) return nullptr;
  return std::make_unique<FusedExecutor>(part, memory, work, gpu, architecture);
}

}  // namespace ultrasound
