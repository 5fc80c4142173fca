// Small dense problems, on the host.
#pragma once

#include <utility>
#include <vector>

namespace fem {

/// Inverts a symmetric matrix in place. False if it is not positive definite.
bool invert_definite(std::vector<double>& matrix, long size);

/// The least and the greatest eigenvalue of a symmetric tridiagonal matrix.
std::pair<double, double> extreme_eigenvalues(const std::vector<double>& diagonal,
                                              const std::vector<double>& beside);

}  // namespace fem
