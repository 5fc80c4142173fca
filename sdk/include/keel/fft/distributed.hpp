// A 3D FFT of any size in single precision, over all the parts of a solver.
// Give FFT to `keel_add_plugin` to link it.
#pragma once

#include <keel/fft/slabs.hpp>

#include <memory>

namespace keel::fft {

class Engine;

/// It works in place, on memory of its own. Each part holds whole planes of z, before and after; frequencies
/// are in natural order. Neither direction is normalised. Every part must make the same calls.
class DistributedFft {
 public:
  struct Size {
    int nx;
    int ny;
    int nz;
    /// Then the spectrum holds only kx from 0 to nx / 2.
    bool real;

    int spectrum_width() const { return real ? nx / 2 + 1 : nx; }
    /// Complex numbers from one row to the next.
    int pitch() const { return round_up(spectrum_width(), 4); }
  };

  DistributedFft(const Part& part, Workspace& memory, Size size);
  ~DistributedFft();

  /// This part's planes, which may be none.
  Interval planes() const { return slabs_.planes[slabs_.self]; }
  /// Floats, as (planes, ny, nx) if real and (planes, ny, nx, 2) if complex.
  View space() const;
  /// Floats, as (planes, ny, width, 2). It is the same memory.
  View spectrum() const;
  /// That memory, padding included.
  std::span<float> storage() const;

  /// Both queue their work on the compute stream.
  void forward();
  void inverse();

 private:
  void transform(bool inverse);

  Part part_;
  Size size_;
  SlabGeometry slabs_;
  Complex* slab_;
  Complex* columns_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace keel::fft
