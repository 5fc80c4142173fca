// NumPy's .npy files, mapped into memory so that only what is used is read.
#pragma once

#include <keel/view.hpp>

#include <memory>
#include <vector>

namespace tools {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

class NpyArray {
 public:
  /// Takes booleans, integers, floats and complex numbers, of either byte order, in C or Fortran order.
  explicit NpyArray(const std::string& path, bool may_be_empty = false);
  /// From a file's bytes and their number. `name` is for messages.
  NpyArray(const std::string& name, std::pair<std::shared_ptr<const char>, size_t> bytes,
           bool may_be_empty = false);
  bool is_complex() const { return complex_; }
  /// With the axes as NumPy shows them, and a last one of length 2 if it is complex. Float16 becomes float32.
  const keel::View& view() const { return view_; }
  /// The elements in C order, as float or double.
  template <class T>
  std::vector<T> values() const;

 private:
  std::shared_ptr<const char> bytes_;
  keel::View view_;
  bool complex_ = false;
};

/// What goes before the elements of a C-ordered array in an NPY file.
std::string npy_header(keel_dtype dtype, const std::vector<int64_t>& shape);

}  // namespace tools
