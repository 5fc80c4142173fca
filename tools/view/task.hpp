// What `keel view` is asked for.
#pragma once

#include <string>
#include <vector>

namespace tools::view {

struct Task {
  std::string input;
  std::string output;
  std::string field;
  /// A file with values for the points of `input`.
  std::string results;
  /// Each is AXIS or AXIS=POSITION.
  std::vector<std::string> slices;
  /// Each is AXIS=INDEX.
  std::vector<std::string> indices;
  /// Each is AXIS=LOW:HIGH.
  std::vector<std::string> crops;
  std::vector<std::string> projections;
  std::string statistic;
  bool decibels = false;
  /// LOW:HIGH, or empty.
  std::string range;
  std::string colours;
  std::string title;
  /// For files that do not say: along x, y and z, and the unit of lengths.
  std::vector<double> spacing;
  std::string unit;
  /// The longer side of the plot, in pixels.
  int size = 800;
  bool edges = false;
  bool array = false;
  bool list = false;
};

void run(const Task& task);

}  // namespace tools::view
