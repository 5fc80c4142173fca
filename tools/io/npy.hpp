// NumPy's .npy files, mapped into memory so that only what is used is read.
#pragma once

#include <keel/view.hpp>

#include <memory>

namespace tools {

class NpyArray {
 public:
  /// Takes little-endian integers, booleans, float32 and float64, in C or Fortran order.
  explicit NpyArray(const std::string& path);
  /// With the axes as NumPy shows them.
  const keel::View& view() const { return view_; }

 private:
  std::shared_ptr<const char> bytes_;
  keel::View view_;
};

}  // namespace tools
