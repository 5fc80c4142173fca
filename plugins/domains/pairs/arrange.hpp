// The light kernels around the pair and triplet loops. `Real` is float or double.
#pragma once

#include "pairs/jobs.hpp"

#include <keel/part.hpp>

namespace domains {

/// Copies `given`, of shape (count, axes), and pads it.
template <class Real>
void load_points(const keel::Part& part, const keel::View& given, const Points<Real>& points);

/// Sorts the points along the Hilbert curve, and finds each tile's box.
template <class Real>
void sort_into_boxes(const keel::Part& part, const Points<Real>& points, bool planar, Box<Real>* boxes);

/// The rank of the first pair at distance 0, or `kNone`. Blocks.
template <class Real>
uint64_t first_coincident_pair(const keel::Part& part, const Points<Real>& points);

/// For int64_t and double.
template <class T>
void clear(const keel::Part& part, T* sums, Index count);

/// Adds the other copies of a histogram, which lie `stride` apart, to the first.
void merge_counts(const keel::Part& part, int64_t* counts, Index bins, Index stride, Index copies);

}  // namespace domains
