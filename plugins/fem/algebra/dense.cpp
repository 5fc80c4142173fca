#include "algebra/dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace fem {

bool invert_definite(std::vector<double>& matrix, long size) {
  Eigen::Map<Eigen::MatrixXd> values(matrix.data(), size, size);
  const Eigen::LLT<Eigen::MatrixXd> factors(values);
  if (factors.info() != Eigen::Success) return false;
  values.setIdentity();
  factors.solveInPlace(values);
  return true;
}

std::pair<double, double> extreme_eigenvalues(const std::vector<double>& diagonal,
                                              const std::vector<double>& beside) {
  const long size = std::ssize(diagonal);
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(Eigen::VectorXd::Map(diagonal.data(), size),
                                Eigen::VectorXd::Map(beside.data(), size - 1), Eigen::EigenvaluesOnly);
  return {solver.eigenvalues()[0], solver.eigenvalues()[size - 1]};
}

}  // namespace fem
