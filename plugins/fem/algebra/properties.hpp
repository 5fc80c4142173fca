// What a few products reveal about a matrix. All of these are collective, and block.
#pragma once

#include "algebra/matrix.hpp"

#include <optional>

namespace fem {

struct Traits {
  /// To within the rounding of single precision.
  bool symmetric;
  /// Whether an entry outweighs its two diagonal entries, which none of a positive definite matrix does.
  bool outweighed;
  /// Whether every row sums to zero, so that constants are a null space.
  bool floating;
};
Traits traits_of(const Matrix& matrix, const Summation& sums);

/// The row and column, both this part's own, where the matrix differs most from its transpose. Not
/// collective.
std::optional<std::pair<int, int>> worst_asymmetry(const Matrix& matrix);

/// A number that no eigenvalue's magnitude exceeds.
double eigenvalue_bound(const Matrix& matrix);

/// The greatest eigenvalue of a symmetric matrix, estimated from below. Refuses one that turns out to be
/// indefinite.
double greatest_eigenvalue(const Matrix& matrix, const Summation& sums);

[[noreturn]] void refuse_indefinite(const std::string& evidence);

}  // namespace fem
