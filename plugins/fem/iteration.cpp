#include "iteration.hpp"

#include "algebra/properties.hpp"

#include <cfloat>

namespace fem {
namespace {

/// The residual over the diagonal may be this many times the tolerance.
constexpr double kPerDiagonalSlack = 100;
/// A good conductor among poor ones can be at quite the wrong level and leave a residual of only the inverse
/// of the contrast. Multigrid corrects that at once; beyond this contrast, the other methods must aim lower.
constexpr double kHarmlessContrast = 1e4;
/// A residual within this many roundings of |A| |x| + |b| is as good as any.
constexpr double kFloor = 4 * DBL_EPSILON;
/// A longer row's sum is rounded more often, in proportion.
constexpr double kUsualWidth = 32;
/// Unless it is above this, as when a singular matrix has sent x towards infinity.
constexpr double kHighestFloor = 1e-4;

double square(double value) { return value * value; }

Sums<3> norms_of(const Problem& problem) {
  const Timed timed = timed_each(problem.matrix.part(), "norm", problem.matrix.rows(), 12, kNormOperations);
  const double* const b = problem.b;
  const float* const weight = problem.matrix.weight.data();
  return problem.sums.total(each_element<3>(
      problem.matrix.rows(), [=] KEEL_KERNEL(Index i) { return norm_terms(b[i], weight[i]); }));
}

Sums<5> residual_norms(const Problem& problem, double* x, double* kept) {
  const double* const b = problem.b;
  const float* const weight = problem.matrix.weight.data();
  problem.matrix.halo.refresh(x);
  const Timed timed = problem.matrix.off_diagonal.timed<double>(
      problem.matrix.part(), "true residual", kept != nullptr ? 28 : 20, 2 * kNormOperations);
  const SlicedView<double> a = problem.matrix.off_diagonal.view<double>();
  return problem.sums.total(row_fold<5, Sums<2>, Plus>(
      a,
      [=] KEEL_KERNEL(int /*row*/, int column, double value) {
        const double term = value * x[column];
        return Sums<2>{{term, fabs(term)}};
      },
      [=] KEEL_KERNEL(int i, const Sums<2>& beside) {
        const double residual = b[i] - (x[i] + beside.of[0]);
        const Sums<3> norms = norm_terms(residual, weight[i]);
        const double roundings = larger(1.0, static_cast<double>(a.width(i)) / kUsualWidth);
        const Sums<3> scale = norm_terms(fabs(b[i]) + fabs(x[i]) + roundings * beside.of[1], weight[i]);
        if (kept != nullptr) kept[i] = residual;
        return Sums<5>{{norms.of[0], norms.of[1], norms.of[2], scale.of[kTrue], scale.of[kPerDiagonal]}};
      }));
}

}  // namespace

Iteration::Iteration(const Matrix& matrix, const Summation& sums, Method& method, const double* b,
                     const Settings& settings, Index limit, Character character)
    : status_(matrix.part(), 1),
      problem_{matrix, sums, b, status_.data(), {}, character},
      method_(method),
      settings_(settings),
      limit_(limit),
      load_(norms_of(problem_)) {
  if (load_.of[kScaled] == 0) keel::fill(matrix.part(), method.x(0), matrix.rows(), 0.0);
  review(kReached);
}

Goal Iteration::wanted() const {
  const double slack = settings_.method == "amg"
                           ? kPerDiagonalSlack
                           : smaller(kPerDiagonalSlack, kHarmlessContrast / problem_.character.contrast);
  return {{square(settings_.tolerance) * load_.of[kTrue],
           square(slack * settings_.tolerance) * load_.of[kPerDiagonal]}};
}

Goal Iteration::reachable() const {
  Goal goal = wanted();
  for (const Norm norm : {kTrue, kPerDiagonal}) goal.of[norm] = larger(goal.of[norm], floor_.of[norm]);
  return goal;
}

void Iteration::aim() {
  // The method aims a little low, since its own residual rounds differently, but not far below the floor,
  // since every further update rounds x again.
  for (const Norm norm : {kTrue, kPerDiagonal})
    problem_.goal.of[norm] = larger(0.998 * wanted().of[norm], reachable().of[norm] / 16);
}

void Iteration::retarget() {
  if (!ended_) return aim();
  shortfall_.clear();
  at_last_start_ = HUGE_VAL;
  review(kReached);
}

Iteration::Measured Iteration::measure() {
  // While the run goes on, the method keeps a residual of its own.
  const Sums<5> sums = residual_norms(problem_, method_.x(done()), ended_ ? method_.residual() : nullptr);
  return {{{sums.of[0], sums.of[1], sums.of[2]}}, {sums.of[3], sums.of[4]}};
}

double Iteration::true_residual() {
  return ended_ ? history_.back() : relative(measure().residual.of[kTrue]);
}

void Iteration::review(int verdict) {
  ended_ = true;
  const Measured found = measure();
  history_.back() = relative(found.residual.of[kTrue]);
  for (const Norm norm : {kTrue, kPerDiagonal})
    floor_.of[norm] = smaller(square(kFloor) * found.scale[norm], square(kHighestFloor) * load_.of[norm]);
  if (reachable().met_by(found.residual)) return;

  const std::string after = "after " + std::to_string(done()) + " iterations";
  const bool sweeps = settings_.method == "jacobi";
  if (!sweeps && !problem_.character.assembled) {
    if (verdict == kNegativeCurvature) refuse_indefinite("a search direction p has p'Ap <= 0 " + after);
    if (verdict == kDiverged) refuse_indefinite("the residual has grown without bound " + after);
  }
  if (sweeps && verdict == kDiverged) {
    throw keel::Error(
        KEEL_ERROR_SOLVER,
        "Jacobi diverges: its residual is growing " + after +
            (settings_.omega ? ". Lower `omega`, leave it out for a safe damping, or use the method cg or amg"
                             : ". The matrix is neither diagonally dominant nor positive definite, as cg and "
                               "amg would need too"));
  }
  const double scaled = found.residual.of[kScaled];
  if (verdict != kStalled && done() < limit_ && scaled < 0.9 * at_last_start_) {
    aim();
    at_last_start_ = scaled;
    ended_ = false;
    keel::fill(problem_.matrix.part(), problem_.status, 1,
               Status{kRunning, done(), 0, done(), scaled, scaled, 1, 0, 0, 0, {}});
    return method_.start(problem_, done());
  }
  shortfall_ = "the method " + settings_.method + " has not converged: the relative residual is " +
               keel::number_text(history_.back(), 3) + " " + after +
               (history_.back() > settings_.tolerance
                    ? ", against a tolerance of " + keel::number_text(settings_.tolerance)
                    : ", but the diagonal's wide range could hide a large error") +
               (done() < limit_ ? ", and it no longer falls. The matrix is singular, or too ill-conditioned"
                                : ". Raise `max_iterations`") +
               (settings_.method == "amg" ? ""
                : done() < limit_         ? " for this method; try amg"
                                          : ", or try the method amg");
}

Index Iteration::advance(Index steps) {
  const int first = done();
  // Iterations that are queued past the end do nothing, and a report would count their bytes. All ranks must
  // queue alike.
  const bool profiling = problem_.matrix.peers.sum(problem_.matrix.part().info().profiling) > 0;
  while (!ended_ && done() - first < steps) {
    const int batch = profiling ? std::clamp(done() / 32, 1, method_.batch()) : method_.batch();
    method_.queue(problem_, done(), static_cast<int>(smaller<Index>(batch, steps - (done() - first))));
    const Status status = status_.at(0);
    while (done() < status.iterations)
      history_.push_back(relative(status.history[history_.size() % kMostQueued]));
    if (status.verdict != kRunning || done() == limit_) review(status.verdict);
  }
  return done() - first;
}

}  // namespace fem
