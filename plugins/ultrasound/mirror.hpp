// The radial transforms of an axisymmetric problem, made from ordinary ones.
//
// A radial line of M points continues past the axis by its symmetry, and changes sign every 2 M points. Its
// cosine or sine transform is then a DFT of length 2 M with the frequencies moved up by half a bin. So the
// executors need know nothing of it: the lines are unfolded before their pass, and folded after.
#pragma once

#include "problem.hpp"
#include "step/spectral.hpp"

namespace ultrasound {

enum class Symmetry {
  /// On the grid, like the pressure.
  even,
  /// Half a cell out, like the radial velocity.
  odd,
  /// As `odd`; and spectrum 2 becomes the same values over their radius, whose result is added to that of 1.
  divergence,
  /// None: the line is periodic, as k-Wave takes it when it unstaggers the radial velocity.
  periodic,
};

class Mirror {
 public:
  /// The `columns` of the two are the arrays to use, and may be the same.
  Mirror(const keel::Part& part, keel::Workspace& memory, const Axis& radial, const Spectra& folded,
         const Spectra& unfolded);

  void unfold(const Terms& terms, Symmetry symmetry, Interval columns) const;
  void fold(const Terms& terms, Interval columns) const;

  struct Lines {
    Complex* folded[3];
    Complex* unfolded[3];
    Index stride;
    int points;
    float spacing;
    /// exp(-i pi j / 2 M), for j up to M.
    const Complex* half_bin;
  };

 private:
  keel::Part part_;
  Index first_column_;
  Lines lines_;
};

}  // namespace ultrasound
