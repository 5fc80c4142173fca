// Point sets in 2D or 3D, from .npy files and from text.
#pragma once

#include <keel/view.hpp>

#include <memory>

namespace tools {

/// Reads an NPY array of shape (N, 2) or (N, 3); a table whose header names x, y and perhaps z among its
/// columns; two or three bare columns; or a chemical XYZ file. The contents decide which, not the name.
/// Whatever is ambiguous or not finite is refused, naming its line or row.
class PointFile {
 public:
  explicit PointFile(const std::string& path);
  /// Packed, of shape (N, 2) or (N, 3), with N at least 1. Float32 if the file was, else float64.
  const keel::View& view() const { return view_; }

 private:
  std::shared_ptr<const void> owner_;
  keel::View view_;
};

}  // namespace tools
