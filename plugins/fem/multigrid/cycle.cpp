// The V-cycle.
#include "multigrid/hierarchy.hpp"

namespace fem {
namespace {

using Level = Hierarchy::Level;

SlicedView<float> off_diagonal(const Level& level) { return level.matrix->off_diagonal.view<float>(); }

/// Smooths x, given its residual `r`. Unless `adds`, x is taken to be zero.
struct Smooth {
  const float* r;
  float gain;
  float slope;
  float* x;
  bool adds;

  Smooth(const Level& level, const float* residual, bool add)
      : r(residual), gain(level.gain), slope(level.slope), x(level.x()), adds(add) {}

  FEM_DEVICE float operator()(int i, float beside) const {
    return x[i] = (adds ? x[i] : 0) + (gain - slope) * r[i] - slope * beside;
  }
};

void smooth(const Level& level, float* r, bool adds) {
  level.matrix->halo.refresh(r);
  const Timed timed = level.matrix->off_diagonal.timed<float>(
      level.matrix->part(), level.finest ? "amg smoothing" : "amg coarse smoothing", adds ? 12 : 8, 4);
  queue_fold(level.matrix->part(), product(off_diagonal(level), r, Smooth(level, r, adds)));
}

void find_residual(const Level& level) {
  const float* const b = level.b.data();
  float* const x = level.x();
  float* const r = level.r();
  level.matrix->halo.refresh(x);
  const Timed timed = level.matrix->off_diagonal.timed<float>(
      level.matrix->part(), level.finest ? "amg residual" : "amg coarse residual", 12, 2);
  queue_fold(level.matrix->part(), product(off_diagonal(level), x, [=] KEEL_KERNEL(int i, float beside) {
               r[i] = b[i] - (x[i] + beside);
             }));
}

template <class Value>
void multiply(const Part& part, const char* name, const Sliced& matrix, Index columns, const float* from,
              float* to, bool adds) {
  const double read = 4.0 * static_cast<double>(columns) / larger(matrix.rows, 1);
  const Timed timed = matrix.timed<Value>(part, name, read + (adds ? 8 : 4), 1);
  queue_fold(part, product(matrix.view<Value>(), from, [=] KEEL_KERNEL(int i, Value sum) {
               to[i] = (adds ? to[i] : 0) + static_cast<float>(sum);
             }));
}

keel::ExchangePlan plan_gather(const Level& level, float* gathered) {
  return keel::plan_gather(level.matrix->peers.index(), 0, level.parcel.data(), gathered,
                           level.gathered_counts);
}

void restrict_residual(const Level& level, const Level& next) {
  const bool gathers = !level.gathered_counts.empty();
  multiply<float>(level.matrix->part(), level.finest ? "amg restriction" : "amg coarse restriction",
                  level.restriction, level.prolongation.rows, level.r(),
                  (gathers ? level.parcel : next.b).data(), false);
  if (gathers) level.matrix->part().exchange(plan_gather(level, next.b.data()));
}

void add_correction(const Level& level, const Level& next) {
  const bool gathers = !level.gathered_counts.empty();
  if (gathers) level.matrix->part().exchange(plan_gather(level, next.x()).reversed());
  multiply<float>(level.matrix->part(), level.finest ? "amg interpolation" : "amg coarse interpolation",
                  level.prolongation, level.restriction.rows, gathers ? level.parcel.data() : next.x(),
                  level.x(), true);
}

}  // namespace

void Hierarchy::queue_cycle(const Summation& sums, double* dot) const {
  const Part& part = levels_.front().matrix->part();
  const size_t smoothed = levels_.size() - (inverse_ ? 1 : 0);
  for (size_t depth = 0; depth < smoothed; ++depth) {
    const Level& level = levels_[depth];
    smooth(level, level.b.data(), false);
    if (depth + 1 == levels_.size()) break;
    find_residual(level);
    restrict_residual(level, levels_[depth + 1]);
  }
  if (inverse_)
    multiply<double>(part, "amg coarsest solve", *inverse_, inverse_->rows, levels_.back().b.data(),
                     levels_.back().x(), false);
  for (size_t depth = smoothed; depth-- > 0;) {
    const Level& level = levels_[depth];
    if (depth + 1 < levels_.size()) add_correction(level, levels_[depth + 1]);
    find_residual(level);
    if (depth > 0) smooth(level, level.r(), true);
  }

  const Level& top = levels_.front();
  const float* const b = top.b.data();
  const float* const x = top.x();
  if (smoothed == 0) {
    const Timed timed = timed_each(part, "dot product", top.matrix->rows(), 8, 2);
    return sums.queue(each_element<1>(top.matrix->rows(),
                                      [=] KEEL_KERNEL(Index i) { return Sums<1>{{double{b[i]} * x[i]}}; }),
                      StoreSums<1>{dot});
  }
  const Smooth last(top, top.r(), true);
  top.matrix->halo.refresh(top.r());
  const Timed timed = top.matrix->off_diagonal.timed<float>(part, "amg smoothing and dot product", 16, 6);
  sums.queue(
      product<1>(off_diagonal(top), top.r(),
                 [=] KEEL_KERNEL(int i, float beside) { return Sums<1>{{double{b[i]} * last(i, beside)}}; }),
      StoreSums<1>{dot});
}

}  // namespace fem
