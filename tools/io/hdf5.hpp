// The little of HDF5 that the commands need. Failures are thrown, naming the file and the dataset.
#pragma once

#include <keel/keel.hpp>

#include <hdf5.h>

#include <optional>
#include <string>

namespace tools::hdf5 {

using keel::Interval;
using keel::api::Shape;

/// An open object, closed with its last copy.
using Handle = std::shared_ptr<const hid_t>;

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, int32_t>) return H5T_NATIVE_INT32;
}

/// A range of one axis, with all of the others.
struct Slice {
  int axis;
  Interval range;
};

/// What has attributes.
class Object {
 public:
  /// Fixed or variable in length; nothing if there is no such attribute.
  std::optional<std::string> attribute(const std::string& name) const;
  void set_attribute(const std::string& name, const std::string& text) const;

 protected:
  Object(Handle handle, std::string title) : handle_(std::move(handle)), title_(std::move(title)) {}
  Handle handle_;
  /// For messages.
  std::string title_;
};

class Dataset : public Object {
 public:
  Dataset(Handle handle, std::string title);

  const Shape& shape() const { return shape_; }
  int64_t size() const { return size_; }
  bool holds_integers() const;
  /// Nothing unless it holds integers or floats.
  std::optional<keel_dtype> dtype() const;

  template <class T>
  void read(T* values, std::optional<Slice> slice = {}) const {
    read(native_type<T>(), values, slice);
  }

  template <class T>
  std::vector<T> read_all() const {
    std::vector<T> values(size());
    read(values.data());
    return values;
  }

  /// A range of every axis, packed.
  void read_box(const std::vector<Interval>& box, double* values) const;

  /// In memory, consecutive indices of the slice's axis are `pitch` elements apart; 0 means packed.
  template <class T>
  void write(const T* values, std::optional<Slice> slice = {}, int64_t pitch = 0) const {
    write(native_type<T>(), values, slice, pitch);
  }

 private:
  void read(hid_t type, void* values, std::optional<Slice> slice) const;
  void write(hid_t type, const void* values, std::optional<Slice> slice, int64_t pitch) const;
  /// The selection in the file, and the same number of elements in memory.
  std::pair<Handle, Handle> select(std::optional<Slice> slice, int64_t pitch) const;

  Shape shape_;
  int64_t size_ = 1;
};

class File : public Object {
 public:
  static bool is_hdf5(const std::string& path);
  static File open(const std::string& path);
  /// `title` is the name by which the user knows the file.
  static File create(const std::string& path, const std::string& title);

  bool has(const std::string& name) const;
  Dataset dataset(const std::string& name) const;
  /// In all groups, such as "p/1". Links to other places and files are not followed.
  std::vector<std::string> dataset_names() const;
  /// Makes the groups in `name` too. `deflate` is a level from 0 to 9.
  Dataset add(const std::string& name, hid_t type, const Shape& shape, int deflate = 0) const;
  /// Throws if anything could not be written.
  void flush() const;

 private:
  using Object::Object;
};

}  // namespace tools::hdf5
