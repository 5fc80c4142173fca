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

/// q = A p, and the step along p.
void find_step(const Problem& problem, Vectors v) {
  Status* const status = problem.status;
  problem.matrix.halo.refresh(v.p);
  problem.sums.queue(
      product<1>(problem.matrix.off_diagonal.view<double>(), v.p,
                 [=] KEEL_KERNEL(int i, double beside) {
                   const double p = v.p[i];
                   v.q[i] = p + beside;
                   return Sums<1>{{p * (p + beside)}};
                 }),
      [=] KEEL_KERNEL(const Sums<1>& curvature) {
        if (!(curvature.of[0] > 0 && status->rho > 0)) status->verdict = kNegativeCurvature;
        status->alpha = status->rho / curvature.of[0];
        status->former_rho = status->rho;
      },
      &status->verdict);
}

/// Also rounds the residual into `rough`, if that is given.
void update_residual(const Problem& problem, Vectors v, float* rough, int iteration) {
  Status* const status = problem.status;
  const float* const weight = problem.matrix.weight.data();
  const Goal goal = problem.goal;
  const Index last = problem.matrix.rows() - 1;
  problem.sums.queue(
      each_element<3>(last + 1,
                      [=] KEEL_KERNEL(Index back) {
                        // Backwards, to begin with what the product has left in the cache.
                        const Index i = last - back;
                        const double r = v.r[i] - status->alpha * streamed(v.q + i);
                        v.r[i] = r;
                        if (rough != nullptr) rough[i] = static_cast<float>(r);
                        return norm_terms(r, streamed(weight + i));
                      }),
      [=] KEEL_KERNEL(const Sums<3>& norms) {
        status->record(iteration, norms, goal);
        status->rho = norms.of[kScaled];
        if (!(norms.of[kScaled] <= kRunaway * status->least)) status->verdict = kDiverged;
      },
      &status->verdict);
}

/// Takes the step of an iteration, unless the run ended before it, and finds the next direction.
template <class T>
void update_direction(const Problem& problem, Vectors v, const T* z, int iteration) {
  const Status* const status = problem.status;
  for_each(problem.matrix.part(), problem.matrix.rows(), [=] KEEL_KERNEL(Index i) {
    if (status->iterations != iteration) return;
    const double p = v.p[i];
    const double x = streamed(v.x + i) + status->alpha * p;
    v.p[i] = z[i] + status->rho / status->former_rho * p;
    v.x[i] = x;
  });
}

template <class To, class From>
void convert(const Matrix& matrix, To* to, const From* from) {
  for_each(matrix.part(), matrix.rows(), [=] KEEL_KERNEL(Index i) { to[i] = static_cast<To>(from[i]); });
}

class ConjugateGradients final : public Method {
 public:
  ConjugateGradients(const Matrix& matrix, std::unique_ptr<Hierarchy> hierarchy)
      : hierarchy_(std::move(hierarchy)),
        x_(matrix.vector<double>()),
        p_(matrix.vector<double>()),
        r_(matrix.part(), matrix.rows()),
        q_(matrix.part(), matrix.rows()) {}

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
    const Vectors v{x_.data(), r_.data(), p_.data(), q_.data()};
    for (int iteration = done + 1; iteration <= done + count; ++iteration) {
      find_step(problem, v);
      update_residual(problem, v, hierarchy_ ? hierarchy_->input() : nullptr, iteration);
      if (!hierarchy_) {
        update_direction(problem, v, v.r, iteration);
        continue;
      }
      const bool running = keel::fetch(problem.matrix.part(), &problem.status->verdict) == kRunning;
      if (running) hierarchy_->queue_cycle(problem.sums, &problem.status->rho);
      update_direction(problem, v, hierarchy_->output(), iteration);
      if (!running) return;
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
