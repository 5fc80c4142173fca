// Preconditioned conjugate gradients. The matrix's scaling is the Jacobi preconditioner.
#include "method.hpp"

namespace fem {
namespace {

/// Growth of the squared norm that only a matrix with no solution brings about.
constexpr double kRunaway = 1e24;

struct Vectors {
  double* x;
  double* r;
  double* p;
  double* q;
};

/// Rounding leaves r a part along the null vector, which no step can remove and which would lead the steps
/// astray.
void remove_null_part(const Problem& problem, Vectors v) {
  Status* const status = problem.status;
  const Timed timed =
      timed_each(problem.matrix.part(), "remove the null vector", problem.matrix.rows(), 40, 6);
  const double* const null = problem.matrix.root.data();
  problem.sums.queue(each_element<2>(problem.matrix.rows(),
                                     [=] KEEL_KERNEL(Index i) {
                                       return Sums<2>{{null[i] * v.r[i], null[i] * null[i]}};
                                     }),
                     [=] KEEL_KERNEL(const Sums<2>& sums) { status->null_part = sums.of[0] / sums.of[1]; });
  for_each(problem.matrix.part(), problem.matrix.rows(),
           [=] KEEL_KERNEL(Index i) { v.r[i] -= status->null_part * null[i]; });
}

/// q = A p, and the step along p.
void find_step(const Problem& problem, Vectors v) {
  Status* const status = problem.status;
  problem.matrix.halo.refresh(v.p);
  const Timed timed = problem.matrix.off_diagonal.timed<double>(problem.matrix.part(), "cg product", 16, 5);
  problem.sums.queue(
      product<2>(problem.matrix.off_diagonal.view<double>(), v.p,
                 [=] KEEL_KERNEL(int i, double beside) {
                   const double p = v.p[i];
                   const double q = v.q[i] = p + beside;
                   return Sums<2>{{p * q, q * q}};
                 }),
      [=] KEEL_KERNEL(const Sums<2>& sums) {
        if (!(sums.of[0] > 0 && status->rho > 0)) status->verdict = kNegativeCurvature;
        status->alpha = status->rho / sums.of[0];
        status->beta = larger(0.0, status->alpha * sums.of[1] / sums.of[0] - 1);
        status->former_rho = status->rho;
      },
      &status->verdict);
}

/// Updates r, and calls `also(i, r[i])`, which costs so much more.
template <class Also>
void take_step(const Problem& problem, Vectors v, int iteration, int more_bytes, int more_operations,
               const Also& also) {
  const Timed timed = timed_each(problem.matrix.part(), "cg update", problem.matrix.rows(), 28 + more_bytes,
                                 2 + kNormOperations + more_operations);
  Status* const status = problem.status;
  const float* const weight = problem.matrix.weight.data();
  const Goal goal = problem.goal;
  problem.sums.queue(
      directed(true, each_element<3>(problem.matrix.rows(),
                                     [=] KEEL_KERNEL(Index i) {
                                       const float own_weight = streamed(weight + i);
                                       const double r = streamed(v.r + i) - status->alpha * streamed(v.q + i);
                                       also(i, r);
                                       set_streamed(v.r + i, r);
                                       return norm_terms(r, own_weight);
                                     })),
      [=] KEEL_KERNEL(const Sums<3>& norms) {
        status->record(iteration, norms, goal);
        status->rho = norms.of[kScaled];
        if (!(norms.of[kScaled] <= kRunaway * status->least)) status->verdict = kDiverged;
      },
      &status->verdict);
}

/// Updates x, and turns p towards z.
struct Turn {
  static constexpr int kBytes = 32;
  static constexpr int kOperations = 4;
  Vectors v;
  const Status* status;

  FEM_DEVICE void operator()(Index i, double z, double beta) const {
    const double p = v.p[i];
    const double x = streamed(v.x + i) + status->alpha * p;
    v.p[i] = z + beta * p;
    set_streamed(v.x + i, x);
  }
};

/// With z = r, the next r . r is alpha^2 q . q - r . r, so beta is known early and one pass updates every
/// vector. The true r . r still sets the next step, which keeps the recurrence stable.
void step_plainly(const Problem& problem, Vectors v, int iteration) {
  const Turn turn{v, problem.status};
  take_step(problem, v, iteration, Turn::kBytes, Turn::kOperations,
            [=] KEEL_KERNEL(Index i, double r) { turn(i, r, turn.status->beta); });
}

/// Gives whether the run goes on.
bool step_with_cycle(const Problem& problem, Vectors v, int iteration, const Hierarchy& hierarchy) {
  const Part& part = problem.matrix.part();
  const Turn turn{v, problem.status};
  float* const rough = hierarchy.input();
  const float* const z = hierarchy.output();
  take_step(problem, v, iteration, sizeof(float), 0,
            [=] KEEL_KERNEL(Index i, double r) { rough[i] = static_cast<float>(r); });
  const bool running = keel::fetch(part, &problem.status->verdict) == kRunning;
  if (running) hierarchy.queue_cycle(problem.sums, &problem.status->rho);
  const Timed timed = timed_each(part, "cg direction", problem.matrix.rows(), Turn::kBytes + sizeof(float),
                                 Turn::kOperations);
  for_each(part, problem.matrix.rows(), [=] KEEL_KERNEL(Index i) {
    if (turn.status->iterations == iteration) turn(i, z[i], turn.status->rho / turn.status->former_rho);
  });
  return running;
}

template <class To, class From>
void convert(const Matrix& matrix, To* to, const From* from) {
  const Timed timed = timed_each(matrix.part(), "copy", matrix.rows(), sizeof(To) + sizeof(From));
  for_each(matrix.part(), matrix.rows(), [=] KEEL_KERNEL(Index i) { to[i] = static_cast<To>(from[i]); });
}

class ConjugateGradients final : public Method {
 public:
  ConjugateGradients(const Matrix& matrix, std::unique_ptr<Hierarchy> hierarchy)
      : hierarchy_(std::move(hierarchy)),
        x_(matrix.vector<double>()),
        p_(matrix.vector<double>()),
        r_(matrix.part(), matrix.rows()),
        q_(matrix.part(), hierarchy_ ? 0 : matrix.rows()) {}

  double* x(int /*done*/) const override { return x_.data(); }
  double* residual() const override { return r_.data(); }
  int batch() const override { return 32; }

  void start(const Problem& problem, int /*done*/) override {
    if (!hierarchy_) return convert(problem.matrix, p_.data(), r_.data());
    convert(problem.matrix, hierarchy_->input(), r_.data());
    hierarchy_->queue_cycle(problem.sums, &problem.status->rho);
    convert(problem.matrix, p_.data(), hierarchy_->output());
  }

  void queue(const Problem& problem, int done, int count) override {
    const Vectors v{x_.data(), r_.data(), p_.data(), hierarchy_ ? hierarchy_->spare() : q_.data()};
    for (int iteration = done + 1; iteration <= done + count; ++iteration) {
      if (problem.character.floating) remove_null_part(problem, v);
      find_step(problem, v);
      if (!hierarchy_) {
        step_plainly(problem, v, iteration);
      } else if (!step_with_cycle(problem, v, iteration, *hierarchy_)) {
        return;
      }
    }
  }

 private:
  std::unique_ptr<Hierarchy> hierarchy_;
  Buffer<double> x_;
  Buffer<double> p_;
  Buffer<double> r_;
  Buffer<double> q_;
};

}  // namespace

std::unique_ptr<Method> make_cg(const Matrix& matrix, std::unique_ptr<Hierarchy> hierarchy) {
  return std::make_unique<ConjugateGradients>(matrix, std::move(hierarchy));
}

}  // namespace fem
