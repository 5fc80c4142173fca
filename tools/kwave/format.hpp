// How k-Wave's files hold numbers: datasets of rank 3, of type "float" or "long".
#pragma once

#include "io/hdf5.hpp"

namespace tools::kwave {

using hdf5::Shape;
using keel::Interval;

/// With the two attributes that k-Wave expects.
hdf5::Dataset add_dataset(const hdf5::File& file, const std::string& name, bool whole, const Shape& shape,
                          int deflate = 0);

template <class T>
void write_array(const hdf5::File& file, const std::string& name, const std::vector<T>& values,
                 const Shape& shape) {
  add_dataset(file, name, std::is_integral_v<T>, shape).write(values.data());
}

inline void write_long(const hdf5::File& file, const std::string& name, int64_t value) {
  write_array(file, name, std::vector{value}, {1, 1, 1});
}
inline void write_float(const hdf5::File& file, const std::string& name, double value) {
  write_array(file, name, std::vector{value}, {1, 1, 1});
}

/// The root attributes that every file has.
void write_header(const hdf5::File& file, const std::string& type, const std::string& description);

double read_float(const hdf5::File& file, const std::string& name);
/// Throws unless it is a whole number from 0 to `most`.
int64_t read_long(const hdf5::File& file, const std::string& name, int64_t most = int64_t{1} << 53);
/// Whole numbers, which some writers store as floating point.
std::vector<int64_t> read_longs(const hdf5::File& file, const std::string& name);

}  // namespace tools::kwave
