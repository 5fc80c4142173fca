#include "kwave/format.hpp"

#include <fmt/chrono.h>

#include <cmath>

namespace tools::kwave {

hdf5::Dataset add_dataset(const hdf5::File& file, const std::string& name, bool whole, const Shape& shape,
                          int deflate) {
  hdf5::Dataset dataset = file.add(name, whole ? H5T_STD_U64LE : H5T_IEEE_F32LE, shape, deflate);
  dataset.set_attribute("data_type", whole ? "long" : "float");
  dataset.set_attribute("domain_type", "real");
  return dataset;
}

void write_header(const hdf5::File& file, const std::string& type, const std::string& description) {
  file.set_attribute("file_type", type);
  file.set_attribute("major_version", "1");
  file.set_attribute("minor_version", "2");
  file.set_attribute("created_by", fmt::format("Keel {}", keel_version()));
  file.set_attribute("creation_date",
                     fmt::format("{:%d/%m/%y, %H:%M:%S}", fmt::localtime(std::time(nullptr))));
  file.set_attribute("file_description", description);
}

double read_float(const hdf5::File& file, const std::string& name) {
  const hdf5::Dataset dataset = file.dataset(name);
  if (dataset.size() != 1)
    keel::refuse(fmt::format("dataset `{}` has {} elements; expected one", name, dataset.size()));
  return dataset.read_all<double>()[0];
}

int64_t read_long(const hdf5::File& file, const std::string& name, int64_t most) {
  const double value = read_float(file, name);
  if (value >= 0 && value <= static_cast<double>(most) && value == std::trunc(value))
    return static_cast<int64_t>(value);
  keel::refuse(fmt::format("dataset `{}` is {}; expected a whole number from 0 to {}", name, value, most));
}

std::vector<int64_t> read_longs(const hdf5::File& file, const std::string& name) {
  const hdf5::Dataset dataset = file.dataset(name);
  if (dataset.size() > INT32_MAX)
    keel::refuse(
        fmt::format("dataset `{}` has {} elements; expected at most {}", name, dataset.size(), INT32_MAX));
  if (dataset.holds_integers()) return dataset.read_all<int64_t>();
  std::vector<int64_t> values;
  for (const double value : dataset.read_all<double>()) {
    if (value != std::trunc(value) || std::abs(value) > 0x1p53) {
      keel::refuse(fmt::format("dataset `{}` is {} at entry {}; expected a whole number", name, value,
                               values.size() + 1));
    }
    values.push_back(static_cast<int64_t>(value));
  }
  return values;
}

}  // namespace tools::kwave
