// Groups a part's unknowns around roots that lie at least three strong edges apart.
#pragma once

#include "algebra/sliced.hpp"

namespace fem {

struct Aggregates {
  /// Each row's aggregate, or -1 if the smoother alone does for it. They are numbered in the order of their
  /// roots.
  Buffer<int> of_row;
  int count = 0;
};

/// `matrix` is the off-diagonal of a scaled matrix. An edge is strong if its value is below `-threshold`,
/// which is first brought to between a quarter and a half of the row's strongest. Columns beyond the rows are
/// ghosts, and no aggregate reaches them.
Aggregates aggregate(const Part& part, const Sliced& matrix, float threshold);

}  // namespace fem
