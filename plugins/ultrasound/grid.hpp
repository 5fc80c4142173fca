// The grid: the user's points, the layer around or within them, and the slab that this part holds.
#pragma once

#include "step/model.hpp"

#include <keel/part.hpp>

#include <array>

namespace ultrasound {

struct Axis {
  /// "x", "y" or "z"; empty for the axis that a 2D grid lacks.
  std::string letter;
  /// The user's points are `given` of the `length`, from `offset` on.
  int given = 1;
  int offset = 0;
  int length = 1;
  int pml_size = 0;
  double pml_alpha = 0;
  double spacing = 1;

  /// Whether it starts at an axis of symmetry, and so has a layer only at its far end. See `Mirror`.
  bool radial = false;

  int transform_length() const { return radial ? 2 * length : length; }
  double wavenumber(int frequency_index) const;
  double largest_wavenumber() const { return std::abs(wavenumber(transform_length() / 2)); }

  /// `entry(k)` for each frequency index, with room for the padding of a spectrum's row.
  template <class Entry>
  auto table(Entry entry) const {
    std::vector<decltype(entry(0.0))> values(transform_length() + 4);
    for (int i = 0; i < transform_length(); ++i) values[i] = entry(wavenumber(i));
    return values;
  }
};

class Grid {
 public:
  explicit Grid(const keel::Part& part);

  int dimensions;
  std::array<Axis, 3> axes;
  keel::Partition planes;
  /// This part's planes.
  Interval slab;
  /// The planes of field inputs that this process reads.
  Interval local_input_planes;

  const Axis& along(int component) const { return axes[component == dimensions - 1 ? 2 : component]; }
  Index given_points() const { return Index{axes[0].given} * axes[1].given * axes[2].given; }
  int pitch() const { return keel::fft::real_pitch(axes[0].length); }
  Index slab_rows() const { return slab.size() * axes[1].length; }
  /// Floats in a part's slab of a field.
  Index slab_size() const { return slab_rows() * pitch(); }
  double smallest_spacing() const;
  /// For each row of the slab, whether it holds one of the places.
  std::vector<unsigned char> rows_holding(const std::vector<Index>& places) const;

  /// The shape of a user's field, with no data.
  keel::View field_shape() const;
  /// The user's planes within the slab, and a view of just the user's points there.
  Interval given_planes() const;
  keel::View given_part_of(const float* field, keel_device device) const;
  /// The planes of a medium that `part` needs: beyond the user's grid the edge continues, and the staggered
  /// density looks one plane ahead.
  Interval medium_planes(Interval part) const;
  /// Planes `wanted` of a field input. Throws, naming it, if its shape is wrong.
  keel::View input_planes(const std::string& name, const keel::View& given, Interval wanted) const;
};

}  // namespace ultrasound
