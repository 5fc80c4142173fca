// A solver's output on its way to an NPY file, a block of rows at a time.
#pragma once

#include "io/npy.hpp"
#include "io/system.hpp"

#include <keel/keel.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace tools {

/// Calls `take(bytes)` on successive blocks of an output's rows, as elements of `dtype`. Collective.
template <class Take>
void each_block(const keel::api::Solver& solver, const std::string& name, keel_dtype dtype, Take take) {
  keel::api::Shape shape = solver.shape(name);
  const int64_t rows = shape[0];
  if (keel::api::element_count(shape) == 0) return;
  const int64_t row_bytes = keel::api::element_count(shape) / rows * dtype.bits / 8;
  const int64_t block = std::clamp<int64_t>((int64_t{1} << 26) / row_bytes, 1, rows);
  const auto bytes = std::make_unique_for_overwrite<char[]>(block * row_bytes);
  for (int64_t first = 0; first < rows; first += block) {
    shape[0] = std::min(block, rows - first);
    const keel_tensor tensor =
        keel_tensor_of(bytes.get(), dtype, static_cast<int32_t>(shape.size()), shape.data());
    keel::api::check(keel_solver_read_rows(solver.get(), name.c_str(), first, &tensor));
    take(std::string_view(bytes.get(), shape[0] * row_bytes));
  }
}

class NpyOutput {
 public:
  /// Refuses now a place that could not be written later. See `StagedFile`.
  NpyOutput(const std::string& path, const std::vector<std::string>& inputs)
      : path_(path), file_(path, inputs) {}

  void require_room(keel_dtype dtype, const keel::api::Shape& shape) const {
    const double bytes = static_cast<double>(keel::api::element_count(shape)) * dtype.bits / 8;
    const auto room = static_cast<double>(std::filesystem::space(file_.path()).available);
    if (bytes > room)
      keel::refuse(fmt::format("cannot write {}: it needs {:.3g} GB, and its disk has {:.3g} GB free", path_,
                               bytes / 1e9, room / 1e9));
  }

  void start(keel_dtype dtype, const keel::api::Shape& shape) {
    require_room(dtype, shape);
    out_.open(file_.path(), std::ios::binary);
    append(npy_header(dtype, shape));
  }

  void append(std::string_view bytes) {
    if (!out_.write(bytes.data(), std::ssize(bytes)).flush()) fail();
  }

  /// Only now does an earlier file give way.
  void commit() {
    out_.close();
    if (!out_) fail();
    file_.commit();
  }

 private:
  [[noreturn]] void fail() const {
    throw std::runtime_error("cannot write " + path_ + ": " + std::generic_category().message(errno));
  }

  std::string path_;
  StagedFile file_;
  std::ofstream out_;
};

}  // namespace tools
