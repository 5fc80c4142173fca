// A system's matrix: its order, its checks and its method.
#include "algebra/ordering.hpp"
#include "algebra/properties.hpp"
#include "system.hpp"

namespace fem {
namespace {

/// Fewer rows fit the caches in any order.
constexpr int kLeastReordered = 20000;
/// Beyond this, the weights leave single precision's range.
constexpr double kWidestDiagonalRange = 1e48;
/// Aggregates are kept while no row's weight has changed by more than this factor.
constexpr float kMostDrift = 1.5F;

bool has_drifted(const Matrix& matrix, const Summation& sums, const float* former) {
  const Timed timed = timed_each(matrix.part(), "compare diagonals", matrix.rows(), 8);
  const float* const weight = matrix.weight.data();
  return sums.total(each_element<1>(matrix.rows(),
                                    [=] KEEL_KERNEL(Index i) {
                                      return Sums<1>{{larger(weight[i], former[i]) >
                                                              kMostDrift * smaller(weight[i], former[i])
                                                          ? 1.0
                                                          : 0.0}};
                                    }))
             .of[0] > 0;
}

void look_up(const Part& part, CallersRow row, Index own_row, Index* found) {
  for_each(part, 1, [=] KEEL_KERNEL(Index) { *found = row(own_row); });
}

Index default_limit(const std::string& method, Index rows) {
  return method == "jacobi" ? 1000000 : std::clamp<Index>(20 * rows, 1000, method == "cg" ? 1000000 : 10000);
}

}  // namespace

void System::choose_order(const RowsView<double>& whole) {
  // The first part decides, since unlike devices might not agree.
  const Peers peers = Peers::all(part_);
  const bool pays = whole.rows >= kLeastReordered || peers.count() > 1;
  const bool wanted =
      peers.index() == 0 && whole.rows > 1 &&
      (settings_.reorder == "auto" ? pays && !well_ordered(part_, whole) : settings_.reorder == "yes");
  if (peers.sum(wanted ? 1 : 0) > 0) {
    order_ = wanted ? local_order(part_, whole) : Buffer<uint32_t>(part_, whole.rows);
    part_.exchange(keel::plan_broadcast(peers.index(), peers.count(), 0, order_.data(), order_.size()));
  }
  part_.resolve("reorder", order_.size() > 0 ? "yes" : "no");
  division_ = Division(peers, part_.divide(whole.rows)[peers.index()].size());
  limit_ = settings_.max_iterations.value_or(default_limit(settings_.method, whole.rows));
  part_.resolve("max_iterations", limit_);
}

Index System::row_number(Index own_row) const {
  const Buffer<Index> found(part_, 1);
  look_up(part_, callers_row(), own_row, found.data());
  return found.at(0) + settings_.base;
}

void System::check_diagonal(const Diagonal& diagonal) const {
  if (const Index row = diagonal.first_zero; row < division_.own()) {
    keel::refuse("row " + std::to_string(row_number(row)) +
                 (diagonal.positions.at(row) < 0 ? " has no diagonal entry" : " has a zero on the diagonal") +
                 "; every method divides by the diagonal");
  }
  if (const Index row = diagonal.first_negative; row < division_.own() && settings_.method != "jacobi") {
    keel::refuse("the matrix is indefinite or negative definite: row " + std::to_string(row_number(row)) +
                 " has " + keel::number_text(diagonal.values.at(row)) +
                 " on the diagonal; `cg` and `amg` need a symmetric positive definite matrix. If the whole "
                 "diagonal is negative, negate the system");
  }
  if (diagonal.least > 0 && diagonal.greatest > kWidestDiagonalRange * diagonal.least) {
    keel::refuse("the diagonal ranges from " + keel::number_text(diagonal.least) + " to " +
                 keel::number_text(diagonal.greatest) + "; the limit is a ratio of " +
                 keel::number_text(kWidestDiagonalRange));
  }
}

bool System::check_matrix() {
  const Traits traits = traits_of(*matrix_, *sums_);
  character_.floating = traits.symmetric && traits.floating;
  if (settings_.method == "jacobi") return traits.symmetric;
  if (!traits.symmetric) {
    std::string where;
    const auto pair = worst_asymmetry(*matrix_);
    const Index own = pair ? row_number(pair->first) << 32 | row_number(pair->second) : -1;
    if (const Index any = matrix_->peers.combine<Index>({own}, KEEL_REDUCE_MAX)[0]; any >= 0) {
      const std::string row = std::to_string(any >> 32);
      const std::string column = std::to_string(any & INT_MAX);
      where = ": entry (" + row + ", " + column + ") differs from entry (" + column + ", " + row + ")";
    }
    keel::refuse("the matrix is not symmetric" + where +
                 ". `cg` and `amg` need both triangles of a symmetric positive definite matrix; `jacobi` "
                 "takes any diagonally dominant one");
  }
  if (traits.outweighed)
    refuse_indefinite("the square of an entry exceeds the product of its two diagonal entries");
  if (settings_.method == "cg") greatest_eigenvalue(*matrix_, *sums_);
  return true;
}

std::unique_ptr<Hierarchy> System::make_hierarchy() {
  if (aggregates_.empty() || has_drifted(*matrix_, *sums_, aggregated_weights_.data())) {
    aggregates_.clear();
    if (character_.assembled) aggregated_weights_ = Buffer<float>(part_, matrix_->weight.view());
  }
  auto hierarchy = std::make_unique<Hierarchy>(*matrix_, character_.floating, *sums_, aggregates_);
  level_sizes_ = hierarchy->sizes();
  // Only an assembled matrix is ever renewed.
  if (!character_.assembled) aggregates_.clear();
  return hierarchy;
}

void System::set_matrix(WholeMatrix whole) {
  const Peers peers = Peers::all(part_);
  iteration_.reset();
  method_.reset();
  matrix_.reset();
  if (!sums_) {
    sums_.emplace(peers);
    choose_order(whole.rows);
  }
  level_sizes_ = {whole.rows.rows, whole.rows.entries};
  if (order_.size() > 0 || peers.count() > 1) {
    const auto own = std::make_shared<Rows<double>>(
        reordered_rows(part_, whole.rows, order_.data(), division_[peers.index()]));
    whole = {own->view(), own, whole.floating};
  }
  const bool multigrid = settings_.method == "amg" && division_.total() > 0;
  {
    const Diagonal diagonal(peers, division_, whole.rows);
    check_diagonal(diagonal);
    character_ = {whole.floating.value_or(false), whole.floating.has_value(),
                  diagonal.greatest / diagonal.least};
    matrix_.emplace(peers, division_, whole.rows, diagonal, multigrid ? kExact | kRough : kExact);
    whole.storage.reset();
  }

  const bool symmetric = character_.assembled || check_matrix();
  method_ = settings_.method == "jacobi" ? make_jacobi(*matrix_, settings_, symmetric)
                                         : make_cg(*matrix_, multigrid ? make_hierarchy() : nullptr);
}

}  // namespace fem
