// What a solver has been asked for, read from its options and the shapes of its inputs.
#pragma once

#include <keel/part.hpp>

#include <array>

namespace particles {

using keel::Index;
using keel::Interval;
using keel::Part;

enum class Family { neighbors, sph_density, lennard_jones };
enum class Kind { nearest, within, count, density, forces };

/// A row of `Kind::forces` holds three components of force, the energy and the virial.
inline constexpr int kForceWidth = 5;

struct Task {
  /// Refuses options that do not go together.
  Task(const Part& part, Family family);
  /// This task with the new value of a live option. It reads no input, since those may have gone.
  Task steered(const Part& part, const std::string& option) const;

  /// The values in a row of the result, if that is fixed.
  Index width() const {
    return kind == Kind::nearest ? k : kind == Kind::forces ? kForceWidth : kind == Kind::density ? 1 : 0;
  }
  /// Refuses a number of particles that the task cannot be run on.
  void require_enough(Index present) const;
  /// Refuses new points that single precision, chosen for the earlier ones, would round.
  void require_same_precision(const Part& part, const std::string& input) const;
  /// `reach` is the greatest magnitude of a coordinate.
  void require_squarable(double reach) const;
  /// Refuses a largest mass whose densities would underflow.
  void require_weighable(double mass) const;

  Kind kind = Kind::nearest;
  int dimensions = 3;
  /// 0 along an open axis.
  std::array<double, 3> periods{};
  bool double_precision = false;
  int first_id = 0;
  bool separate_queries = false;
  bool use_graph = true;

  int k = 0;
  double radius = 0;
  Index most_pairs = 0;
  bool wendland = false;
  double epsilon = 0;
  double sigma = 0;
};

/// Input `positions` or `queries`. Refuses any shape but (rows, dimensions).
keel::View points_of(const Part& part, const std::string& name, int dimensions);

}  // namespace particles
