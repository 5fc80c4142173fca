#include "io/points.hpp"

#include "io/npy.hpp"
#include "io/point_table.hpp"
#include "io/system.hpp"

#include <keel/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tools {
namespace {

using keel::Index;
using keel::View;

template <class T>
void require_finite(const std::string& path, const View& points) {
  const auto* values = reinterpret_cast<const T*>(points.data);
  const T* end = values + points.size();
  const T* bad = std::find_if(values, end, [](T value) { return !std::isfinite(value); });
  if (bad == end) return;
  keel::refuse(fmt::format("cannot read {}: row {} (counting from 0) has {} = {}; coordinates must be finite",
                           path, (bad - values) / points.shape[1], "xyz"[(bad - values) % points.shape[1]],
                           *bad));
}

}  // namespace

PointFile::PointFile(const std::string& path) {
  const auto keep = [&]<class T>(std::vector<T> values, Index axes) {
    const auto kept = std::make_shared<std::vector<T>>(std::move(values));
    view_ = View::of(kept->data(), keel::kHost, {std::ssize(*kept) / axes, axes});
    owner_ = kept;
  };
  const auto [bytes, size] = map_file(path);
  const std::string_view contents(bytes.get(), size);
  if (!contents.starts_with(kNpyMagic)) {
    PointTable table = read_point_table(path, contents);
    keep(std::move(table.values), table.axes);
    return;
  }

  const auto array = std::make_shared<NpyArray>(path);
  view_ = array->view();
  owner_ = array;
  if (view_.rank != 2 || view_.shape[1] < 2 || view_.shape[1] > 3) {
    keel::refuse(
        fmt::format("cannot read {}: its shape is {}; expected (N, 2) or (N, 3), a row for each point", path,
                    view_.shape_text()));
  }
  const bool usable = view_.dtype.code == KEEL_DTYPE_FLOAT && view_.strides[1] == 1 &&
                      reinterpret_cast<uintptr_t>(view_.data) % view_.element_bytes() == 0;
  if (keel::same(view_.dtype, keel::dtype_of<float>())) {
    if (!usable) keep(array->values<float>(), view_.shape[1]);
    require_finite<float>(path, view_);
  } else {
    if (!usable) keep(array->values<double>(), view_.shape[1]);
    require_finite<double>(path, view_);
  }
}

}  // namespace tools
