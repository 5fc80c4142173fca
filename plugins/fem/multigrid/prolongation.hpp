// Interpolation from aggregates to their rows, in terms of the unscaled unknowns: each of its rows sums to
// about 1.
#pragma once

#include "algebra/matrix.hpp"
#include "multigrid/aggregation.hpp"

namespace fem {

/// No entry's magnitude is greater.
inline constexpr float kMostInterpolationWeight = 32;

/// Collective: the aggregates' indicator vectors after one Jacobi step with this damping, which may be 0,
/// without the entries below `faint`. It has rows for the ghosts too, and numbers this part's aggregates from
/// `first`. A row reaches only its own part's aggregates, so that moving between levels needs no exchange.
Rows<float> smoothed_prolongation(const Matrix& matrix, const Aggregates& aggregates, int first,
                                  float damping, float faint);

/// The transpose of `rows`, which have `columns` columns.
Rows<float> transposed(const Part& part, const RowsView<float>& rows, int columns);

}  // namespace fem
