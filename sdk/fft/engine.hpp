// The local passes of a distributed FFT. Each back end has its own.
#pragma once

#include <keel/fft/distributed.hpp>

namespace keel::fft {

class Engine {
 public:
  virtual ~Engine() = default;
  /// Queues 2D transforms of `count` planes.
  virtual void planes(Complex* first, Index count, bool inverse) = 0;
  /// Queues transforms of `count` adjacent columns.
  virtual void columns(Complex* first, Index count, bool inverse) = 0;
};

std::unique_ptr<Engine> make_engine(const Part& part, Workspace& memory, DistributedFft::Size size,
                                    const SlabGeometry& slabs);

}  // namespace keel::fft
