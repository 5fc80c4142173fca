// Values gathered into the pixels of a picture.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace tools::view {

/// The peak is the value of greatest magnitude, with its sign.
enum class Statistic : uint8_t { peak, max, min, mean, rms, count };

/// Row 0 is at the bottom.
class Bins {
 public:
  Bins(int columns, int rows, Statistic statistic)
      : columns_(columns), rows_(rows), statistic_(statistic), bins_(static_cast<size_t>(columns) * rows) {}

  int columns() const { return columns_; }
  int rows() const { return rows_; }

  /// NaN shows only in a bin that gets nothing else.
  void add(int column, int row, double value) {
    Bin& bin = bins_[static_cast<size_t>(row) * columns_ + column];
    const bool first = bin.count <= 0;
    if (first) bin = {0, 0};
    if (std::isnan(value)) return;
    ++bin.count;
    switch (statistic_) {
      case Statistic::peak: bin.value = std::abs(value) > std::abs(bin.value) ? value : bin.value; break;
      case Statistic::max: bin.value = first || value > bin.value ? value : bin.value; break;
      case Statistic::min: bin.value = first || value < bin.value ? value : bin.value; break;
      case Statistic::mean: bin.value += value; break;
      case Statistic::rms: bin.value += value * value; break;
      case Statistic::count: bin.value += 1; break;
    }
  }

  /// `place` is as in `values`.
  bool is_empty(size_t place) const { return bins_[place].count < 0; }
  bool has_nan() const { return std::ranges::count(bins_, 0, &Bin::count) > 0; }

  /// Row by row, with NaN where there is none.
  std::vector<double> values() const {
    std::vector<double> values;
    values.reserve(bins_.size());
    for (const Bin& bin : bins_) {
      const double mean = bin.value / static_cast<double>(bin.count);
      values.push_back(bin.count <= 0                  ? NAN
                       : statistic_ == Statistic::mean ? mean
                       : statistic_ == Statistic::rms  ? std::sqrt(mean)
                                                       : bin.value);
    }
    return values;
  }

  /// Adds the mirror image of the rows about the first.
  void mirror() {
    Bins both(columns_, 2 * rows_ - 1, statistic_);
    for (int64_t i = 0; i < std::ssize(both.bins_); ++i)
      both.bins_[i] = bins_[std::abs(i / columns_ - rows_ + 1) * columns_ + i % columns_];
    *this = std::move(both);
  }

 private:
  struct Bin {
    double value = 0;
    /// Of the values that are numbers; -1 until there is any value.
    int64_t count = -1;
  };

  int columns_;
  int rows_;
  Statistic statistic_;
  std::vector<Bin> bins_;
};

}  // namespace tools::view
