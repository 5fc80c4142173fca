// What the finite-element benchmarks need beside the solvers: device memory, and the sweeps to compare with.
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

class DeviceMemory {
 public:
  static constexpr const char* name = "device_memory";
  static constexpr const char* help =
      "Holds an array on the first device, so that a benchmark can lend it from there.";

  static std::span<const keel::Item> schema() {
    static const keel::Item items[] = {
        keel::option("bytes", KEEL_TYPE_INT, "Its size, if it has no contents.").at_least(0),
        keel::input("contents", KEEL_TYPE_INT, "Its bytes.").shaped("a list"),
        keel::output("address", "Where it is.").shaped("one value"),
    };
    return items;
  }

  DeviceMemory(const Part& part, keel::Workspace& memory) : part_(part) {
    const auto contents = part.input("contents");
    const Index bytes = contents ? contents->view.size() : part.integer("bytes");
    if (part.index() == 0) data_ = memory.take<uint8_t>(bytes);
  }

  void load() const {
    const auto contents = part_.input("contents");
    if (contents && data_ != nullptr)
      part_.copy(View::of(data_, part_.device(), {contents->view.size()}), contents->view);
  }

  static void reset() {}
  static Index steps() { return 0; }
  static Index advance(Index /*steps*/) { return 0; }
  static std::vector<Index> shape(const std::string& /*output*/) { return {}; }
  keel::Piece read(const std::string& /*output*/, keel::Interval rows) const {
    return keel::piece_of_slab(View::of(reinterpret_cast<const uint64_t*>(&data_), keel::kHost, {1}),
                               {0, part_.index() == 0 ? 1 : 0}, rows);
  }

 private:
  Part part_;
  uint8_t* data_ = nullptr;
};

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
    return keel::piece_of_slab(View::of(&norm_, keel::kHost, {1}), {0, part_.index() == 0 ? 1 : 0}, rows);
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

const keel_plugin* keel_plugin_entry() { return keel::plugin_of<DeviceMemory, BaselineSweep>(); }
