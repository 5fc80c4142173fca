// The sweeps that the finite-element benchmarks compare with.
#include <keel/buffer.hpp>
#include <keel/for_each.hpp>
#include <keel/plugin.hpp>

#ifdef __CUDACC__
#include "cusparse_sweep.hpp"
#endif

namespace {

using keel::Index;
using keel::Part;
using keel::View;

/// x += omega (b - A x) / diagonal, with the residual's norm, over plain CSR.
class BaselineSweep {
 public:
  static constexpr const char* name = "baseline_sweep";
  static constexpr const char* help = "Jacobi sweeps as they are usually written, on the first device.";

  static std::span<const keel::Item> schema() {
    static const keel::Item items[] = {
        keel::option("kind", KEEL_TYPE_CHOICE, "One host thread, or cuSPARSE and one more kernel.")
            .one_of("sequential|cusparse")
            .required(),
        keel::input("row_starts", KEEL_TYPE_INT, "From 0.").required(),
        keel::input("columns", KEEL_TYPE_INT, "From 0.").required(),
        keel::input("values", KEEL_TYPE_REAL, "The entries.").required(),
        keel::input("rhs", KEEL_TYPE_REAL, "b.").required(),
        keel::output("norm", "Of the last sweep's residual.").shaped("one value"),
    };
    return items;
  }

  BaselineSweep(const Part& part, keel::Workspace& /*memory*/) : part_(part) {}

  void load() {
    if (part_.index() > 0) return;
    starts_ = fetch<int>("row_starts");
    columns_ = fetch<int>("columns");
    values_ = fetch<double>("values");
    b_ = fetch<double>("rhs");
    x_ = next_ = gains_ = std::vector<double>(b_.size());
    for (int row = 0; row < std::ssize(b_); ++row) {
      for (int entry = starts_[row]; entry < starts_[row + 1]; ++entry) {
        if (columns_[entry] == row) gains_[row] = kOmega / values_[entry];
      }
    }
    if (part_.choice("kind") == "sequential") return;
#ifdef __CUDACC__
    cusparse_ = std::make_unique<CusparseSweep>(part_, starts_, columns_, values_, b_, gains_);
#else
    keel::refuse("cuSPARSE needs a GPU");
#endif
  }

  static void reset() {}
  static Index steps() { return INT32_MAX; }

  Index advance(Index steps) {
#ifdef __CUDACC__
    if (cusparse_) {
      norm_ = cusparse_->run(steps);
      return steps;
    }
#endif
    for (Index step = 0; step < steps; ++step) sweep();
    return steps;
  }

  static std::vector<Index> shape(const std::string& /*output*/) { return {}; }
  keel::Piece read(const std::string& /*output*/, keel::Interval rows) const {
    return keel::piece_from_first(part_, View::of(&norm_, keel::kHost, {1}), rows);
  }

 private:
  static constexpr double kOmega = 2.0 / 3;

  template <class T>
  std::vector<T> fetch(const char* input) const {
    const auto given = part_.input(input);
    return given ? part_.download<T>(given->view) : std::vector<T>{};
  }

  void sweep() {
    double squares = 0;
    for (size_t row = 0; row < b_.size(); ++row) {
      double residual = b_[row];
      for (int entry = starts_[row]; entry < starts_[row + 1]; ++entry)
        residual -= values_[entry] * x_[columns_[entry]];
      next_[row] = x_[row] + gains_[row] * residual;
      squares += residual * residual;
    }
    x_.swap(next_);
    norm_ = std::sqrt(squares);
  }

  Part part_;
  std::vector<int> starts_;
  std::vector<int> columns_;
  std::vector<double> values_;
  std::vector<double> b_;
  std::vector<double> gains_;
  std::vector<double> x_;
  std::vector<double> next_;
  double norm_ = 0;
#ifdef __CUDACC__
  std::unique_ptr<CusparseSweep> cusparse_;
#endif
};

}  // namespace

const keel_plugin* keel_plugin_entry() { return keel::plugin_of<BaselineSweep>(); }
