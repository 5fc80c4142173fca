#include "fft/engine.hpp"

#include <keel/fft/cufft_slabs.hpp>

namespace keel::fft {
namespace {

class CufftEngine final : public Engine {
 public:
  CufftEngine(const Part& part, Workspace& memory, DistributedFft::Size size, const SlabGeometry& slabs)
      : transforms_(part, memory, slabs, size.nz, {size.nx, size.ny, size.pitch(), size.real}) {}

  void planes(Complex* first, Index count, bool inverse) override {
    transforms_.planes(first, count, inverse);
  }
  void columns(Complex* first, Index count, bool inverse) override {
    transforms_.columns(first, count, inverse);
  }

 private:
  CufftSlabs transforms_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Part& part, Workspace& memory, DistributedFft::Size size,
                                    const SlabGeometry& slabs) {
  return std::make_unique<CufftEngine>(part, memory, size, slabs);
}

}  // namespace keel::fft
