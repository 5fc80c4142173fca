// Damped Jacobi: one sweep, a policy for its sum (algebra/summation.hpp) and a policy for its loop.
#include "algebra/properties.hpp"
#include "method.hpp"

namespace fem {
namespace {

/// The iteration converges on a positive definite matrix if omega times its greatest eigenvalue is below 2.
constexpr double kSafeProduct = 1.95;
/// From this many entries, a barrier across the grid costs less than the gap between two launches. But the
/// kernel that loops measures slower on slices with wide columns.
constexpr Index kLeastForGridLoop = 1000000;

struct Relax {
  const double* b;
  const float* weight;
  const double* x;
  double* next;
  double omega;

  FEM_DEVICE void announce(int i) const {
    prefetch(b + i);
    prefetch(weight + i);
  }

  FEM_DEVICE Sums<3> operator()(int i, double beside) const {
    const double own = x[i];
    const double residual = streamed(b + i) - (own + beside);
    next[i] = own + omega * residual;
    return norm_terms(residual, streamed(weight + i));
  }
};

using Sweep = Directed<RowFold<3, double, Plus, double, Times<double, double>, Relax, EveryRow>>;

/// Sweep k finds the residual of iterate k, and with it writes iterate k + 1.
struct Judge {
  Status* status;
  Goal goal;
  /// For a symmetric matrix the scaled norm falls with every sweep unless the iteration diverges.
  double most_growth;
  int patience;
  int sweep;

  KEEL_INLINE void operator()(const Sums<3>& norms) const {
    status->record(sweep, norms, goal);
    if (status->verdict != kRunning) return;
    if (!(norms.of[kScaled] <= most_growth * status->least)) {
      status->verdict = kDiverged;
    } else if (sweep - status->least_at > patience) {
      status->verdict = kStalled;
    }
  }
};

#ifdef __CUDACC__

template <SumPolicy Sum>
__global__ void __launch_bounds__(kSumThreads, kLeastResident)
    grid_loop_kernel(Sweep sweep, SumSpace space, Judge judge, int count) {
  for (; count > 0 && keel::atomic_load(&judge.status->verdict) == kRunning; --count, ++judge.sweep) {
    sum_in_block<Sum>(sweep, space);
    // The count of finished blocks is half of a barrier already: the last one judges, and lets the rest go.
    sum_across_blocks<Sum, 3>(space, [&](const Sums<3>& norms) {
      judge(norms);
      __threadfence();
      keel::atomic_store(&judge.status->released, judge.sweep + 1);
    });
    if (threadIdx.x == 0) {
      while (keel::atomic_load(&judge.status->released) <= judge.sweep) {
      }
      __threadfence();
    }
    __syncthreads();
    double* const former = const_cast<double*>(sweep.finish.x);
    sweep.term.x = sweep.finish.x = sweep.finish.next;
    sweep.finish.next = former;
    sweep.backwards = !sweep.backwards;
  }
}

template <SumPolicy Sum>
void queue_grid_loop(const Part& part, Sweep sweep, SumSpace space, Judge judge, int count) {
  const unsigned blocks = resident_blocks(part, grid_loop_kernel<Sum>, sweep.items);
  void* arguments[] = {&sweep, &space, &judge, &count};
  keel::check_cuda(cudaLaunchCooperativeKernel(grid_loop_kernel<Sum>, blocks, kSumThreads, arguments, 0,
                                               keel::cuda_stream(part)),
                   "launch a cooperative kernel");
}

#endif

class Jacobi final : public Method {
 public:
  Jacobi(const Matrix& matrix, const Settings& settings, bool symmetric)
      : iterates_{matrix.vector<double>(), matrix.vector<double>()},
        omega_(settings.omega ? *settings.omega : smaller(1.0, kSafeProduct / eigenvalue_bound(matrix))),
        most_growth_(symmetric ? 1.2 : 1e12),
        patience_(static_cast<int>(symmetric ? 1000 : larger<Index>(1000, matrix.division.total()))),
        sum_(settings.sum),
        loop_(settings.loop) {
    const Part& part = matrix.part();
    // A kernel that loops cannot stop for an exchange.
    const bool can_loop = part.device().type == KEEL_DEVICE_CUDA && part.count() == 1;
    const bool pays =
        matrix.off_diagonal.entries >= kLeastForGridLoop && matrix.off_diagonal.upper.size() == 0;
    if (loop_ == "auto") loop_ = pays ? "grid" : "device";
    if (loop_ == "grid" && !can_loop) loop_ = "device";
    part.resolve("omega", omega_);
    part.resolve("loop", loop_.c_str());
  }

  double* x(int done) const override { return iterates_[done % 2].data(); }
  int batch() const override { return kMostQueued; }
  void start(const Problem& problem, int done) override { queue(problem, done - 1, 1); }

  void queue(const Problem& problem, int done, int count) override {
    const Judge judge{problem.status, problem.goal, most_growth_, patience_, done + 1};
#ifdef __CUDACC__
    if (sum_ == "atomic") return run<SumPolicy::atomic>(problem, judge, count);
    if (sum_ == "atomic_block") return run<SumPolicy::atomic_block>(problem, judge, count);
#endif
    run<SumPolicy::butterfly>(problem, judge, count);
  }

 private:
  static Timed timed_sweeps(const Problem& problem, int count) {
    return problem.matrix.off_diagonal.timed<double>(problem.matrix.part(), "Jacobi sweep", 28,
                                                     4 + kNormOperations, count);
  }

  /// Queues the exchange that the sweep needs.
  Sweep ready_sweep(const Problem& problem, int index) const {
    problem.matrix.halo.refresh(x(index));
    return directed(index % 2 == 1, product<3>(problem.matrix.off_diagonal.view<double>(), x(index),
                                               Relax{problem.b, problem.matrix.weight.data(), x(index),
                                                     x(index + 1), omega_}));
  }

  template <SumPolicy Sum>
  void run(const Problem& problem, Judge judge, int count) const {
    const Part& part = problem.matrix.part();
    const int end = judge.sweep + count;
    if (loop_ == "hybrid") {
      std::vector<Status> on_host{keel::fetch(part, problem.status)};
      for (judge.status = on_host.data(); judge.sweep < end && judge.status->verdict == kRunning;
           ++judge.sweep) {
        const Sweep sweep = ready_sweep(problem, judge.sweep);
        const Timed timed = timed_sweeps(problem, 1);
        judge(problem.sums.total_by_host<Sum>(sweep));
      }
      return part.upload(problem.status, on_host);
    }
#ifdef __CUDACC__
    if (loop_ == "grid") {
      const Timed timed = timed_sweeps(problem, count);
      return queue_grid_loop<Sum>(part, ready_sweep(problem, judge.sweep), problem.sums.space(), judge,
                                  count);
    }
#endif
    for (; judge.sweep < end; ++judge.sweep) {
      const Sweep sweep = ready_sweep(problem, judge.sweep);
      const Timed timed = timed_sweeps(problem, 1);
      problem.sums.queue<Sum>(sweep, judge, &problem.status->verdict);
    }
  }

  Buffer<double> iterates_[2];
  double omega_;
  double most_growth_;
  int patience_;
  std::string sum_;
  std::string loop_;
};

}  // namespace

std::unique_ptr<Method> make_jacobi(const Matrix& matrix, const Settings& settings, bool symmetric) {
  return std::make_unique<Jacobi>(matrix, settings, symmetric);
}

}  // namespace fem
