// What a command knows of its problem and the schema does not say: geometry, and the inputs' present values.
// Whatever it leaves out, the page makes from the schema and the outputs' shapes.
#pragma once

#include <keel/keel.hpp>

#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <span>

namespace tools::watch {

using keel::api::Shape;

/// The longest side of an image on the page.
inline constexpr int64_t kPixels = 800;

/// Element i lies at `first + i * spacing`.
struct Axis {
  std::string name{};
  std::string unit{};
  double first = 0;
  double spacing = 1;

  double at(double index) const { return first + index * spacing; }
};

/// Triangles or tetrahedra.
struct Mesh {
  /// x, y and z.
  std::span<const double> nodes;
  std::span<const int> cells;
  int corners;
};

/// A way to draw an output: on a mesh, on points, or else by its own axes.
struct View {
  std::string output;
  /// The output's, if it never changes.
  Shape shape{};
  /// Slowest first. Without them, positions are indices.
  std::vector<Axis> axes{};
  std::optional<Mesh> mesh{};
  /// Of shape (N, 2) or (N, 3). A point's colour is the length of its row, or with `farthest` its last value.
  std::optional<keel::View> points{};
  bool farthest = false;
  /// Makes the output a histogram, with these edges.
  std::string edges{};
  /// Whether the colours are centred on 0, even while the values have one sign.
  bool centred = false;
  /// Whether the upright axis runs from the top.
  bool downward = false;
};

/// An output that gains a row with each step.
struct Trace {
  std::string output;
  Axis axis;
  bool logarithmic = false;
};

/// The numbers by which a live input is steered and logged.
struct Knobs {
  std::vector<double> values{};
  Shape shape{};
  /// For the slowest axis.
  std::vector<std::string> labels{};
  /// Each value's useful range, if it has one.
  std::vector<std::pair<double, double>> ranges{};
  /// Unless it is empty, the input is an array of `spread_shape` whose element i is value `spread[i]`, or 0
  /// where that is negative.
  std::vector<int> spread{};
  Shape spread_shape{};
};

/// Element `index`, in C order, of an array on the host.
inline double number_at(const keel::View& array, int64_t index) {
  double number = NAN;
  const auto read_if = [&]<class... T>(T...) {
    ((keel::same(array.dtype, keel::dtype_of<T>())
          ? number = static_cast<double>(*reinterpret_cast<const T*>(array.at(index)))
          : 0),
     ...);
  };
  read_if(double{}, float{}, int64_t{}, int32_t{}, int16_t{}, int8_t{}, uint64_t{}, uint32_t{}, uint16_t{},
          uint8_t{});
  return number;
}

/// Nothing if the solver has no such output, or not yet.
inline std::optional<Shape> shape_if_any(const keel::api::Solver& solver, const std::string& output) {
  Shape shape;
  const keel_status status = keel::status_of([](const char*) {}, [&] { shape = solver.shape(output); });
  return status == KEEL_OK ? std::optional(shape) : std::nullopt;
}

/// What it refers to must outlast the run.
struct Scene {
  static constexpr int64_t kMostKnobs = 256;

  std::string solver;
  std::string output;
  /// How many problems the command poses in turn.
  size_t runs = 1;
  std::vector<View> views;
  std::optional<Trace> trace;
  /// Outputs of one value, shown as numbers.
  std::vector<std::string> readouts;
  std::map<std::string, Knobs> knobs;
  /// Live inputs that this problem cannot take, and that get no control.
  std::set<std::string> barred;
  /// The input that is a position on the axes of the views, and is set by a click there.
  std::string pointer;
  /// Whether the run starts slowly enough to be seen.
  bool paced = true;
  /// Whether every array lent to the solver outlasts the run, so that a plan that is lost can be made again.
  bool keeps_inputs = false;
  /// Inputs that look like points, for views that the page makes.
  std::vector<keel::View> clouds;

  void tell(const std::string& input, double value) { knobs[input] = {{value}}; }
  void tell(const std::string& input, const keel_tensor& tensor) {
    const keel::View array = keel::View::of(tensor);
    if (array.rank == 2 && array.shape[0] > 3 && (array.shape[1] == 2 || array.shape[1] == 3) &&
        array.dtype.code == KEEL_DTYPE_FLOAT)
      clouds.push_back(array);
    if (array.size() > kMostKnobs) return;
    Knobs& told = knobs[input] = {.shape = {array.shape, array.shape + array.rank}};
    for (int64_t i = 0; i < array.size(); ++i) told.values.push_back(number_at(array, i));
  }
};

}  // namespace tools::watch
