// Runs a method on one right-hand side, and judges the result by its true residual.
#pragma once

#include "method.hpp"

namespace fem {

/// All but its getters are collective.
class Iteration {
 public:
  /// `b` is scaled, and the method holds the first guess.
  Iteration(const Matrix& matrix, const Summation& sums, Method& method, const double* b,
            const Settings& settings, Index limit, Character character);

  /// Gives the number taken, which is fewer than `steps` if the run ends.
  Index advance(Index steps);
  /// Takes up a new tolerance. A run that has ended goes on if it falls short of that.
  void retarget();
  const double* x() const { return method_.x(done()); }
  /// |b - A x| / |b|, measured now.
  double true_residual();

  int done() const { return static_cast<int>(history_.size()) - 1; }
  /// The relative residual at the start and after each iteration. Once the run has ended, the last is the
  /// true one.
  const std::vector<double>& history() const { return history_; }
  /// Empty unless the run has ended without converging.
  const std::string& shortfall() const { return shortfall_; }

 private:
  /// Squared norms of the residual, and of |A| |x| + |b|, by which rounding is measured.
  struct Measured {
    Sums<3> residual;
    double scale[2];
  };

  Measured measure();
  double relative(double squared_norm) const {
    return squared_norm == 0 ? 0 : std::sqrt(squared_norm / load_.of[kTrue]);
  }
  /// The norms that the tolerance asks for, and those or the floor, whichever is higher.
  Goal wanted() const;
  Goal reachable() const;
  /// Gives the method its goal.
  void aim();
  /// Ends the run, or starts the method afresh.
  void review(int verdict);

  Buffer<Status> status_;
  Problem problem_;
  Method& method_;
  const Settings& settings_;
  Index limit_;
  Sums<3> load_;
  /// What rounding allows, as last measured.
  Goal floor_{};
  std::vector<double> history_{0};
  double at_last_start_ = HUGE_VAL;
  bool ended_ = false;
  std::string shortfall_;
};

}  // namespace fem
