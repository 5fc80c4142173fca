// The coarse matrix R A P, a row at a time, with no intermediate product in memory.
#pragma once

#include "algebra/sliced.hpp"

#include <optional>

namespace fem {

struct GalerkinFactors {
  RowsView<float> restriction;
  /// The off-diagonal of a scaled matrix, with no entry above 1.
  const Sliced* matrix;
  /// Undoes the scaling.
  const float* weight;
  RowsView<float> prolongation;
};

/// The rows are sorted. Nothing, if they would have more than `most_entries` entries.
std::optional<Rows<double>> galerkin_product(const Part& part, const GalerkinFactors& factors,
                                             Index most_entries);

}  // namespace fem
