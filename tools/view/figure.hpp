// What the pictures of grids, meshes and points share: their size, heading and colours.
#pragma once

#include "plot/chart.hpp"
#include "view/bins.hpp"
#include "view/task.hpp"

namespace tools::view {

struct Picture {
  plot::Canvas canvas;
  /// What it shows, in a line.
  std::string summary;
};

/// How the bins that got no value look.
enum class Gaps : uint8_t { blank, outlined, zero };

struct MapStyle {
  Gaps gaps = Gaps::blank;
  /// Whether a positive range of several decades gets a logarithmic colour bar.
  bool logarithmic = false;
  /// Values that the field takes between the pixels' centres, and that the bar covers too.
  std::vector<double> extremes{};
};

class Figure {
 public:
  /// `name` and `unit` are the field's.
  Figure(const Task& task, std::string name, std::string unit = "");

  /// A part of the subtitle.
  void note(const std::string& text);
  /// The one asked for, or else `usual`.
  Statistic statistic(Statistic usual) const;
  void note_projection(Statistic statistic, const std::vector<std::string>& axes);

  /// With `to_scale`, a length is the same along both, unless that would leave a sliver.
  void set_axes(const plot::Scale& x, const plot::Scale& y, bool to_scale);
  const plot::Layout& layout() const { return layout_; }

  /// The range to show of `values`, which become decibels if that was asked. Throws if none is finite.
  plot::Scale value_scale(std::vector<double>& values);
  /// Likewise.
  plot::ColourBar colour_bar(std::vector<double>& values, bool logarithmic = false);

  /// An empty chart.
  plot::Chart chart(const std::optional<plot::ColourBar>& bar);
  /// A chart that is filled with `bins`.
  plot::Chart map(const Bins& bins, const MapStyle& style = {});
  /// A chart with a line for each row of `bins`, whose columns span `x` from end to end.
  plot::Chart traces(const plot::Scale& x, const Bins& bins, std::vector<std::string> legend);

  Picture finish(plot::Chart& chart) const;

 private:
  const Task& task_;
  std::string name_;
  std::string unit_;
  plot::Layout layout_{};
};

}  // namespace tools::view
