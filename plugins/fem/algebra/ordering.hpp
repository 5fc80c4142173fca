// Numbers the unknowns so that neighbours lie together, for the caches and for the division among parts.
#pragma once

#include "algebra/rows.hpp"

namespace fem {

/// Whether most rows, in a sample, read nearly the same columns as the row before.
bool well_ordered(const Part& part, const RowsView<double>& matrix);

/// The rows, in their new order. It depends on the pattern alone.
Buffer<uint32_t> local_order(const Part& part, const RowsView<double>& matrix);

/// Rows `wanted` of the matrix after renumbering. A null `order` leaves the numbers as they are.
Rows<double> reordered_rows(const Part& part, const RowsView<double>& matrix, const uint32_t* order,
                            Interval wanted);

}  // namespace fem
