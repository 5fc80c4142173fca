// A system's load, guess and outputs, between the caller's numbering and the parts'.
#include "system.hpp"

namespace fem {
namespace {

struct Volumes {
  const double* given;
  FEM_DEVICE double operator()(Index row) const { return given != nullptr ? given[row] : 1; }
};

double total_volume(const Matrix& matrix, const Summation& sums, CallersRow row, Volumes volume) {
  return sums
      .total(each_element<1>(matrix.rows(), [=] KEEL_KERNEL(Index i) { return Sums<1>{{volume(row(i))}}; }))
      .of[0];
}

/// Takes `excess` from each unit of volume, scales, and gives the unit of the result.
double scale_load(const Matrix& matrix, const Summation& sums, CallersRow row, const double* load,
                  Volumes volume, double excess, double* b) {
  const double* const root = matrix.root.data();
  const double size = sums.total(each_element<1>(matrix.rows(),
                                                 [=] KEEL_KERNEL(Index i) {
                                                   b[i] = (load[row(i)] - excess * volume(row(i))) / root[i];
                                                   return Sums<1>{{fabs(b[i])}};
                                                 }))
                          .of[0];
  if (!std::isfinite(size))
    keel::refuse("the right-hand side overflows double precision when it is divided by the diagonal");
  const double unit = size > 0 ? std::exp2(std::ilogb(size) - std::ilogb(matrix.division.total()) / 2) : 1;
  for_each(matrix.part(), matrix.rows(), [=] KEEL_KERNEL(Index i) { b[i] /= unit; });
  return unit;
}

void scale_guess(const Matrix& matrix, const double* guess, double unit, double* x) {
  const Timed timed = timed_each(matrix.part(), "scale the guess", matrix.rows(), guess != nullptr ? 24 : 8);
  const double* const root = matrix.root.data();
  for_each(matrix.part(), matrix.rows(),
           [=] KEEL_KERNEL(Index i) { x[i] = guess != nullptr ? guess[i] * fabs(root[i]) / unit : 0; });
}

}  // namespace

double System::check_balance(const double* load, const char* context) {
  const Timed timed = timed_each(part_, "check the balance", division_.own(), 8, 2);
  const CallersRow row = callers_row();
  const Sums<2> sums = sums_->total(each_element<2>(division_.own(), [=] KEEL_KERNEL(Index i) {
    return Sums<2>{{load[row(i)], fabs(load[row(i)])}};
  }));
  const double total = sums.of[0];
  const double magnitude = sums.of[1];
  if (std::abs(total) > larger(settings_.imbalance, 1e-12) * magnitude) {
    keel::refuse(std::string(context) + " must balance, but they total " + keel::number_text(total, 3) +
                 " where a solution needs 0. That is " + keel::number_text(std::abs(total) / magnitude, 3) +
                 " of their magnitude; to have it spread evenly and removed, raise `imbalance` above that");
  }
  return total;
}

void System::set_load(const double* load, const char* context) {
  const Timed timed = timed_each(part_, "scale the load", division_.own(), 24, 5);
  const CallersRow row = callers_row();
  const Volumes volume{volumes_.data()};
  double excess = 0;
  if (character_.floating) {
    excess = check_balance(load, context);
    excess /= total_volume(*matrix_, *sums_, row, volume);
  }
  Buffer<double> scaled(part_, matrix_->rows());
  unit_ = scale_load(*matrix_, *sums_, row, load, volume, excess, scaled.data());
  iteration_.reset();
  load_ = std::move(scaled);
}

void System::update_tolerance() {
  settings_.tolerance = part_.real("tolerance");
  // At step 0 only a reader may have begun the run, and that must make no difference.
  if (iteration_ && iteration_->done() > 0) return iteration_->retarget();
  iteration_.reset();
}

void System::set_guess(const double* guess) {
  const Timed timed = timed_each(part_, "copy", division_.own(), 16);
  iteration_.reset();
  guess_ = Buffer<double>(part_, division_.own());
  const CallersRow row = callers_row();
  double* const own = guess_.data();
  for_each(part_, guess_.size(), [=] KEEL_KERNEL(Index i) { own[i] = guess[row(i)]; });
}

Iteration& System::iteration() {
  if (!iteration_) {
    scale_guess(*matrix_, guess_.data(), unit_, method_->x(0));
    iteration_.emplace(*matrix_, *sums_, *method_, load_.data(), settings_, limit_, character_);
  }
  return *iteration_;
}

Buffer<double> System::solution() {
  const double* const scaled = iteration().x();
  const Timed timed = timed_each(part_, "restore the solution", division_.own(), 24, 2);
  const double* const root = matrix_->root.data();
  const double unit = unit_;
  Buffer<double> result(part_, division_.own());
  double* const own = result.data();
  const Index overflow = find_first(part_, result.size(), [=] KEEL_KERNEL(Index i) {
    own[i] = scaled[i] * unit / fabs(root[i]);
    return !(fabs(own[i]) <= DBL_MAX);
  });
  if (overflow < result.size())
    keel::refuse("the solution is beyond the range of double precision; choose other units");
  if (character_.floating) {
    const CallersRow row = callers_row();
    const Volumes volume{volumes_.data()};
    const Sums<2> totals = sums_->total(each_element<2>(result.size(), [=] KEEL_KERNEL(Index i) {
      return Sums<2>{{own[i] * volume(row(i)), volume(row(i))}};
    }));
    const double mean = totals.of[0] / totals.of[1];
    for_each(part_, result.size(), [=] KEEL_KERNEL(Index i) { own[i] -= mean; });
  }
  if (part_.count() > 1) {
    Buffer<double> whole(part_, part_.index() == 0 ? division_.total() : 0);
    part_.exchange(keel::plan_gather(part_.index(), 0, own, whole.data(), division_.counts()));
    result = std::move(whole);
  }
  if (order_.size() == 0) return result;
  Buffer<double> restored(part_, result.size());
  const uint32_t* const order = order_.data();
  const double* const from = result.data();
  double* const to = restored.data();
  for_each(part_, result.size(), [=] KEEL_KERNEL(Index i) { to[order[i]] = from[i]; });
  return restored;
}

std::vector<Index> System::shape(const std::string& output) const {
  if (output == "history") return {iteration_ ? iteration_->done() + 1 : 1};
  if (output == "levels") return {std::ssize(level_sizes_) / 2, 2};
  return {};
}

keel::Piece System::read(const std::string& output, Interval rows) {
  using keel::View;
  if (output == "levels")
    return keel::piece_from_first(
        part_, View::of(level_sizes_.data(), keel::kHost, {std::ssize(level_sizes_) / 2, 2}), rows);
  const std::vector<double>& history = iteration().history();
  if (output == "history")
    return keel::piece_from_first(part_, View::of(history.data(), keel::kHost, {std::ssize(history)}), rows);
  scalar_output_ = output == "residual" ? iteration().true_residual() : iteration().done();
  return keel::piece_from_first(part_, View::of(&scalar_output_, keel::kHost, {1}), rows);
}

}  // namespace fem
