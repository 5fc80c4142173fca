// An iterative method, which runs on the device and records its own progress there.
#pragma once

#include "multigrid/hierarchy.hpp"
#include "settings.hpp"

namespace fem {

/// Sums of squares of a scaled residual.
enum Norm {
  /// That of b - A x, in which the tolerance is stated.
  kTrue,
  /// That of the same over the diagonal. It sees the other rows when a few, as by a penalty, outweigh them.
  kPerDiagonal,
  /// That of the scaled residual itself.
  kScaled
};

/// What `norm_terms` and the adding of its results take.
inline constexpr int kNormOperations = 9;

FEM_DEVICE Sums<3> norm_terms(double residual, float weight) {
  const double unscaled = residual * weight;
  const double per_diagonal = residual * (1 / weight);
  return {{unscaled * unscaled, per_diagonal * per_diagonal, residual * residual}};
}

/// The squared norms at which to stop.
struct Goal {
  double of[2];
  KEEL_INLINE bool met_by(const Sums<3>& norms) const {
    return norms.of[kTrue] <= of[kTrue] && norms.of[kPerDiagonal] <= of[kPerDiagonal];
  }
};

enum Verdict { kRunning, kReached, kStalled, kDiverged, kNegativeCurvature };

/// The most iterations between two looks at a status.
inline constexpr int kMostQueued = 256;

struct Status {
  /// Once it is not kRunning, iterations that are still queued do nothing.
  int verdict;
  int iterations;
  /// The sweeps that a kernel which loops has judged.
  int released;
  /// Of the scaled norm.
  int least_at;
  double least;
  /// Of conjugate gradients: r . z now and before, the step, and the share of p in the next p.
  double rho;
  double former_rho;
  double alpha;
  double beta;
  double null_part;
  /// A ring of true norms, squared.
  double history[kMostQueued];

  KEEL_INLINE void record(int iteration, const Sums<3>& norms, const Goal& goal) {
    iterations = iteration;
    history[iteration % kMostQueued] = norms.of[kTrue];
    if (goal.met_by(norms)) verdict = kReached;
    if (norms.of[kScaled] < least) {
      least = norms.of[kScaled];
      least_at = iteration;
    }
  }
};

/// What is known of a matrix.
struct Character {
  /// Constants are its null space.
  bool floating = false;
  /// It was assembled, and so has no negative eigenvalue.
  bool assembled = false;
  /// Its greatest diagonal entry over its least.
  double contrast = 1;
};

struct Problem {
  const Matrix& matrix;
  const Summation& sums;
  const double* b;
  Status* status;
  Goal goal;
  Character character;
};

/// Its calls are collective, and `done` is the number of iterations so far.
class Method {
 public:
  virtual ~Method() = default;
  virtual double* x(int done) const = 0;
  /// Where `start` wants to find b - A x, if it does.
  virtual double* residual() const { return nullptr; }
  /// Starts from x, or starts afresh. The status has been set, with the scaled norm as `rho`.
  virtual void start(const Problem& problem, int done) = 0;
  virtual void queue(const Problem& problem, int done, int count) = 0;
  /// How many iterations are worth queueing before a look at the status.
  virtual int batch() const = 0;
};

std::unique_ptr<Method> make_jacobi(const Matrix& matrix, const Settings& settings, bool symmetric);
/// With no hierarchy, the preconditioner is the diagonal.
std::unique_ptr<Method> make_cg(const Matrix& matrix, std::unique_ptr<Hierarchy> hierarchy);

}  // namespace fem
