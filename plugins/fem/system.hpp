// A linear system as both solvers pose it: whole on every part, in the caller's numbering. This orders it,
// divides it among the parts, scales it, and solves it.
#pragma once

#include "iteration.hpp"

#include <keel/plugin.hpp>

namespace fem {

/// From a part's own row to the caller's.
struct CallersRow {
  /// Null if the order is the caller's.
  const uint32_t* order;
  Index first;

  FEM_DEVICE Index operator()(Index i) const { return order != nullptr ? order[first + i] : first + i; }
};

struct WholeMatrix {
  RowsView<double> rows;
  /// Let go as soon as the rows have been read.
  std::shared_ptr<void> storage;
  /// Known for an assembled matrix, which is also known to be symmetric and not indefinite.
  std::optional<bool> floating;
};

/// Its calls are collective, but for the const ones.
class System {
 public:
  explicit System(const Part& part) : part_(part), settings_(part) {}

  const Settings& settings() const { return settings_; }
  /// A later matrix must have the pattern of the first. A load must follow.
  void set_matrix(WholeMatrix whole);
  /// A floating matrix gets the solution whose mean is zero. These weigh the rows in it; by default they are
  /// equal.
  void set_volumes(Buffer<double> volumes) { volumes_ = std::move(volumes); }
  /// A floating matrix needs a load that sums to zero. Gives the sum, or refuses with a message that
  /// `context` opens.
  double check_balance(const double* load, const char* context);
  /// If it refuses, nothing has changed.
  void set_load(const double* load, const char* context);
  void set_guess(const double* guess);
  /// Reads the option again.
  void update_tolerance();

  Index steps() const { return limit_; }
  void reset() { iteration_.reset(); }
  Index advance(Index steps) { return iteration().advance(steps); }
  std::string shortfall() const { return iteration_ ? iteration_->shortfall() : ""; }

  /// On the first part; empty on the others.
  Buffer<double> solution();
  /// The outputs that both solvers have.
  std::vector<Index> shape(const std::string& output) const;
  keel::Piece read(const std::string& output, Interval rows);

 private:
  void choose_order(const RowsView<double>& whole);
  CallersRow callers_row() const { return {order_.data(), division_.first()}; }
  /// As messages give it. Blocks.
  Index row_number(Index own_row) const;
  void check_diagonal(const Diagonal& diagonal) const;
  /// Gives whether it is symmetric.
  bool check_matrix();
  std::unique_ptr<Hierarchy> make_hierarchy();
  Iteration& iteration();

  Part part_;
  Settings settings_;
  std::optional<Summation> sums_;
  /// The caller's row at each place; empty if they are the same.
  Buffer<uint32_t> order_;
  Division division_;
  Index limit_ = 0;

  std::optional<Matrix> matrix_;
  Character character_;
  std::vector<Aggregates> aggregates_;
  /// The matrix's weights when the aggregates were chosen.
  Buffer<float> aggregated_weights_;
  std::vector<Index> level_sizes_;
  std::unique_ptr<Method> method_;

  Buffer<double> volumes_;
  /// Scaled, and divided by `unit_`, so that it suits single precision.
  Buffer<double> load_;
  double unit_ = 1;
  /// This part's rows, as given.
  Buffer<double> guess_;
  std::optional<Iteration> iteration_;
  double scalar_output_ = 0;
};

}  // namespace fem
