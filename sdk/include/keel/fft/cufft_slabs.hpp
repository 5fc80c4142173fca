// In-place cuFFT transforms of the chunks of a `SlabGeometry`, on a part's compute stream, with one work area
// from its pool.
#pragma once

#include <keel/cuda.hpp>
#include <keel/fft/slabs.hpp>

#include <cufft.h>

#include <map>

namespace keel::fft {

class CufftSlabs {
 public:
  struct Plane {
    long long nx;
    long long ny;
    /// Complex numbers from one row to the next. A real row starts where its spectrum does.
    long long pitch;
    bool real;
  };

  /// `depth` is the length of a column.
  CufftSlabs(const Part& part, Workspace& memory, const SlabGeometry& slabs, long long depth, Plane plane)
      : stream_(static_cast<cudaStream_t>(part.info().streams[KEEL_STREAM_COMPUTE])), real_(plane.real) {
    const Layout reals{2 * plane.pitch, 1, 2 * slabs.slab_stride};
    const Layout spectra{plane.pitch, 1, slabs.slab_stride};
    const Layout across{depth, slabs.column_stride, 1};
    for (int chunk = 0; chunk < slabs.chunks; ++chunk) {
      const Index planes = slabs.plane_chunk(slabs.self, chunk).size();
      add(forward_, real_ ? CUFFT_R2C : CUFFT_C2C, plane.ny, plane.nx, real_ ? reals : spectra, spectra,
          planes);
      if (real_) add(inverse_, CUFFT_C2R, plane.ny, plane.nx, spectra, reals, planes);
      add(across_, CUFFT_C2C, 1, depth, across, across, slabs.column_chunk(slabs.self, chunk).size());
    }
    char* area = memory.take<char>(static_cast<Index>(work_bytes_));
    if (area == nullptr) return;
    for (const Plans* plans : {&forward_, &inverse_, &across_}) {
      for (const auto& [batch, plan] : *plans) check(cufftSetWorkArea(plan.handle, area), "set a work area");
    }
  }

  /// `count` is the size of one of the geometry's chunks.
  void planes(Complex* first, Index count, bool inverse) const {
    if (!real_) return run(forward_, first, count, inverse);
    auto* const spectra = reinterpret_cast<cufftComplex*>(first);
    check(inverse ? cufftExecC2R(inverse_.at(count).handle, spectra, &first->re)
                  : cufftExecR2C(forward_.at(count).handle, &first->re, spectra),
          "transform");
  }

  void columns(Complex* first, Index count, bool inverse) const { run(across_, first, count, inverse); }

 private:
  /// One side of a transform, in its own elements.
  struct Layout {
    long long row_pitch;
    long long stride;
    long long distance;
  };

  struct Plan {
    Plan() { check(cufftCreate(&handle), "create a plan"); }
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() { cufftDestroy(handle); }
    cufftHandle handle{};
  };
  /// By batch size.
  using Plans = std::map<Index, Plan>;

  static void check(cufftResult result, const char* action) {
    if (result == CUFFT_SUCCESS) return;
    check_cuda(cudaGetLastError(), action);
    throw Error(result == CUFFT_ALLOC_FAILED ? KEEL_ERROR_MEMORY : KEEL_ERROR_SOLVER,
                std::string("cuFFT failed to ") + action + ", with error " + std::to_string(result));
  }

  static void run(const Plans& plans, Complex* first, Index count, bool inverse) {
    auto* const data = reinterpret_cast<cufftComplex*>(first);
    check(cufftExecC2C(plans.at(count).handle, data, data, inverse ? CUFFT_INVERSE : CUFFT_FORWARD),
          "transform");
  }

  void add(Plans& plans, cufftType type, long long rows, long long length, Layout in, Layout out,
           Index batch) {
    if (batch == 0 || plans.contains(batch)) return;
    const cufftHandle plan = plans[batch].handle;
    check(cufftSetAutoAllocation(plan, 0), "create a plan");
    const int skip = rows > 1 ? 0 : 1;
    long long lengths[] = {rows, length};
    long long in_lengths[] = {rows, in.row_pitch};
    long long out_lengths[] = {rows, out.row_pitch};
    size_t bytes = 0;
    check(cufftMakePlanMany64(plan, 2 - skip, lengths + skip, in_lengths + skip, in.stride, in.distance,
                              out_lengths + skip, out.stride, out.distance, type, batch, &bytes),
          "make a plan");
    check(cufftSetStream(plan, stream_), "make a plan");
    work_bytes_ = larger(work_bytes_, bytes);
  }

  cudaStream_t stream_;
  bool real_;
  Plans forward_;
  Plans inverse_;
  Plans across_;
  size_t work_bytes_ = 0;
};

}  // namespace keel::fft
