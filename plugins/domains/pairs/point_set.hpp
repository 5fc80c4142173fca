// Input `points` on a part's device, in the precision that suits it. Every part holds all of them.
#pragma once

#include "pairs/arrange.hpp"
#include "replies.hpp"

#include <keel/buffer.hpp>
#include <keel/plugin.hpp>

namespace domains {

class PointSet {
 public:
  static keel::Item precision_item() {
    return keel::option("precision", KEEL_TYPE_CHOICE,
                        "Of the arithmetic. `auto` is float32 for float32 "
                        "points whose squares fit it, and otherwise float64.")
        .one_of("auto|float32|float64")
        .by_default("auto");
  }
  static keel::Item item(const char* shape) {
    return keel::input("points", KEEL_TYPE_REAL, "A row for each point.").shaped(shape).required().restarts();
  }

  /// `length` is one more that single precision must be able to square.
  PointSet(const keel::Part& part, keel::Workspace& memory, Index most_points, Index most_axes,
           double length = 1)
      : part_(part) {
    const keel::View view = given().view;
    if (view.rank > 2 || view.size() == 0 || (view.rank == 2 && view.shape[1] > most_axes)) {
      keel::refuse("input `points` has shape " + view.shape_text() +
                   "; expected a row for each point, with 1 to " + std::to_string(most_axes) +
                   " coordinates");
    }
    axes_ = view.rank == 2 ? static_cast<int>(view.shape[1]) : 1;
    count_ = view.size() / axes_;
    if (count_ > most_points)
      keel::refuse("input `points` has " + std::to_string(count_) + " rows; expected at most " +
                   std::to_string(most_points));
    const std::string precision = part.choice("precision");
    single_ =
        precision == "float32" || (precision == "auto" && keel::same(view.dtype, keel::dtype_of<float>()) &&
                                   suits_single(reach()) && suits_single(length));
    require_suitable(length);
    part.resolve("precision", single_ ? "float32" : "float64");
    data_ = memory.take<char>(bytes());
  }

  Index count() const { return count_; }
  int axes() const { return axes_; }
  Index stride() const { return keel::round_up<Index>(count_, kPairTile); }
  Index real_bytes() const { return single_ ? 4 : 8; }
  keel::Input given() const { return part_.input("points").value_or(keel::Input{}); }

  /// Calls `use` with the `Points` of the precision in effect.
  template <class Use>
  auto visit(Use use) const {
    return single_ ? use(as<float>()) : use(as<double>());
  }

  /// Calls `use` with the points that are now given, and keeps the former ones.
  template <class Use>
  void preview(Use use) const {
    const keel::Buffer<char> memory(part_, bytes());
    PointSet other = *this;
    other.data_ = memory.data();
    other.load();
    use(other);
  }

  /// If it refuses, nothing has changed.
  void load() const {
    require_suitable(reach());
    if (single_ && part_.choice("precision") == "auto" &&
        !keel::same(given().view.dtype, keel::dtype_of<float>())) {
      keel::refuse(
          "input `points` was float32 when the solver was prepared, and now is not; prepare again, or set "
          "option `precision`");
    }
    const keel::View rows = given().view.shaped_like(keel::View::of(data_, keel::kHost, {count_, axes_}));
    visit([&](const auto& points) { load_points(part_, rows, points); });
  }

 private:
  /// True for NaN, which stands for points that an estimate has not seen.
  static bool suits_single(double length) { return !(length > 1e15 || (length > 0 && length < 1e-12)); }
  Index bytes() const { return stride() * larger(axes_, 3) * real_bytes(); }
  double reach() const { return larger(-given().minimum, given().maximum); }

  void require_suitable(double length) const {
    if (!single_ || suits_single(length)) return;
    keel::refuse(
        "a length of " + keel::number_text(length) +
        " cannot be squared in float32, which suits 1e-12 to 1e15; set option `precision` to float64");
  }

  template <class Real>
  Points<Real> as() const {
    return {reinterpret_cast<Real*>(data_), count_, stride(), larger(axes_, 3)};
  }

  keel::Part part_;
  Index count_;
  int axes_;
  bool single_;
  char* data_;
};

}  // namespace domains
