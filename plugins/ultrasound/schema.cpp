#include "schema.hpp"

#include <deque>

namespace ultrasound {
namespace {

using keel::input;
using keel::option;
using keel::output;

constexpr int kInt = KEEL_TYPE_INT;
constexpr int kReal = KEEL_TYPE_REAL;
constexpr int kChoice = KEEL_TYPE_CHOICE;
constexpr double kLongestAxis = 65536;
constexpr double kMostSteps = 1e9;
constexpr double kLargestIndex = 1e15;
constexpr const char* kMap = "one value, a field, or with `labels` (tissues)";
constexpr const char* kField = "field";
constexpr const char* kSignal = "(samples), or (samples, points)";
constexpr const char* kModes = "additive|additive_no_correction|dirichlet";

class Builder {
 public:
  Builder() {
    grid();
    medium();
    sources();
    transducer();
    sensors();
    planning();
    outputs("p", "Pa", "Pressure");
    for (const std::string axis : {"x", "y", "z"}) {
      outputs("u" + axis, "m/s",
              "Velocity along " + axis + ", half a cell further along it and half a step earlier,");
      add(output(keep("u" + axis + "_non_staggered"),
                 keep("Velocity along " + axis + ", moved back onto the grid, at the sensors."))
              .in("m/s")
              .shaped("(recorded steps, sensors)")
              .on_request());
    }
  }

  std::vector<keel::Item> items;

 private:
  void add(const keel::Item& item) { items.push_back(item); }
  const char* keep(const std::string& text) { return texts_.emplace_back(text).c_str(); }

  void grid() {
    add(option("Nx", kInt, "Grid points along x, the fastest axis of a field.")
            .at_least(1)
            .at_most(kLongestAxis)
            .required());
    add(option("Ny", kInt, "Grid points along y.").at_least(1).at_most(kLongestAxis).required());
    add(option("Nz", kInt, "Grid points along z; 1 makes the problem 2D.")
            .at_least(1)
            .at_most(kLongestAxis)
            .by_default("1"));
    add(option("dx", kReal, "Grid spacing along x.").in("m").above(0).required());
    add(option("dy", kReal, "Grid spacing along y; by default dx.").in("m").above(0));
    add(option("dz", kReal, "Grid spacing along z; by default dx.").in("m").above(0));
    add(option("Nt", kInt, "Time steps. Set this or `duration`.").at_least(1).at_most(kMostSteps));
    add(option("duration", kReal, "The time of the last step, at least.").in("s").above(0));
    add(option("frequency", kReal,
               "The drive frequency. It is checked against the grid, and a cycle gets a whole number of "
               "default time steps.")
            .in("Hz")
            .above(0));
    add(option("geometry", kChoice,
               "If axisymmetric, the grid is 2D, x is the axis and y the radius, from 0.")
            .one_of("cartesian|axisymmetric")
            .by_default("cartesian"));
    add(input("origin", kReal, "The position of the grid's first point; by default 0.")
            .in("m")
            .shaped("vector")
            .geometry());
    add(option("dt", kReal, "Time step; by default a stable one, of CFL number at most 0.3.")
            .in("s")
            .above(0));
    add(option("c_ref", kReal,
               "Reference speed of the k-space operator and the PML; by default the largest c0.")
            .in("m/s")
            .above(0));
    add(option("pml", kChoice,
               "Whether the absorbing layer is added around the grid, or takes its outermost points.")
            .one_of("outside|inside")
            .by_default("outside"));
    for (const std::string axis : {"x", "y", "z"}) {
      add(option(keep("pml_" + axis + "_size"), kInt,
                 keep("Thickness of the layer at each end of " + axis +
                      "; 0 makes the axis periodic. By default 10 in 3D and 20 in 2D, "
                      "and outside the grid as much more as makes a fast size."))
              .in("points")
              .at_least(0)
              .at_most(kLongestAxis));
      add(option(keep("pml_" + axis + "_alpha"), kReal, keep("Strength of the layer along " + axis + "."))
              .in("Np/point")
              .at_least(0)
              .by_default("2"));
    }
    add(option("index_base", kInt, "The number of the first point or sample in index inputs.")
            .at_least(0)
            .at_most(1)
            .by_default("0"));
    add(option("executor", kChoice,
               "What runs the step: fused or cufft on a GPU; simd or portable (no AVX2) on a CPU.")
            .one_of("auto|fused|cufft|simd|portable")
            .incidental()
            .by_default("auto"));
  }

  void medium() {
    add(input("labels", kInt,
              "The tissue at each point. A list given for a property below is then its table.")
            .shaped(kField)
            .at_least(0)
            .at_most(65535));
    add(input("tissue_label", kInt, "The label of each row of the tables; by default 0, 1, 2 and so on.")
            .shaped("(tissues)")
            .at_least(0)
            .at_most(65535));
    add(input("c0", kReal, "Sound speed.").in("m/s").shaped(kMap).above(0).required());
    add(input("rho0", kReal, "Density.").in("kg/m^3").shaped(kMap).above(0).required());
    for (const std::string axis : {"x", "y", "z"}) {
      add(input(
              keep("rho0_sg" + axis), kReal,
              keep("Density half a cell further along " + axis + "; by default the mean of its neighbours."))
              .in("kg/m^3")
              .shaped(kMap)
              .above(0));
    }
    add(input("BonA", kReal, "Parameter of nonlinearity. Without it, propagation is linear.").shaped(kMap));
    add(input("alpha_coeff", kReal, "Absorption coefficient. Without it, the medium is lossless.")
            .in("dB/(MHz^y cm)")
            .shaped(kMap)
            .at_least(0));
    add(option("alpha_power", kReal, "The exponent y of the absorption's power law; 2 by default for stokes.")
            .at_least(0)
            .at_most(2.99));
    add(option("absorption", kChoice, "A power law with its dispersion or without it, or Stokes absorption.")
            .one_of("power_law|no_dispersion|stokes")
            .by_default("power_law"));
  }

  void sources() {
    add(input("p0_source_input", kReal, "Initial pressure.").in("Pa").shaped(kField).live());
    add(option("source_gain", kReal, "A factor on every source but the initial pressure.")
            .by_default("1")
            .live());
    add(option("source_units", kChoice,
               "Whether signals are in Pa and m/s, or already scaled as in k-Wave's files.")
            .one_of("physical|scaled")
            .by_default("physical"));
    add(input("p_source_index", kInt, "Points of the pressure source, as x + Nx (y + Ny z).")
            .shaped("(points)")
            .at_least(0)
            .at_most(kLargestIndex)
            .geometry());
    add(input("p_source_input", kReal, "Signal of the pressure source.").in("Pa").shaped(kSignal).live());
    add(option("p_source_mode", kChoice, "How the pressure source acts.")
            .one_of(kModes)
            .by_default("additive"));
    add(input("u_source_index", kInt, "Points of the velocity source and the transducer.")
            .shaped("(points)")
            .at_least(0)
            .at_most(kLargestIndex)
            .geometry());
    for (const std::string axis : {"x", "y", "z"}) {
      add(input(keep("u" + axis + "_source_input"), kReal,
                keep("Signal of the velocity source along " + axis + "."))
              .in("m/s")
              .shaped(kSignal)
              .live());
    }
    add(option("u_source_mode", kChoice, "How the velocity source acts.")
            .one_of(kModes)
            .by_default("additive"));
    add(input("transducer_source_input", kReal,
              "One signal, added to the velocity along x at every point of u_source_index.")
            .in("m/s")
            .shaped("(samples)")
            .live());
    add(input("delay_mask", kInt, "For each transducer point, the sample that it plays at the first step.")
            .shaped("(points)")
            .at_least(0)
            .at_most(kMostSteps)
            .geometry());
    add(option("transducer_steps", kInt,
               "Steps for which the transducer is driven; by default as long as its signal lasts.")
            .at_least(1)
            .at_most(kMostSteps));
  }

  void transducer() {
    constexpr const char* vectors = "vector, or (elements) vectors";
    constexpr const char* numbers = "one value, or (elements)";
    const auto length = [&](const char* name, const char* help) {
      add(input(name, kReal, help).in("m").shaped(numbers).at_least(0).geometry());
    };
    add(input("element_position", kReal, "The centre of each element's surface, or of the array.")
            .in("m")
            .shaped(vectors)
            .geometry());
    add(input("element_normal", kReal, "The direction that it faces; by default +x.")
            .shaped(vectors)
            .geometry());
    add(input("element_tangent", kReal,
              "The direction of its width, and of the array; by default +y, turned about z with the normal.")
            .shaped(vectors)
            .geometry());
    add(option("element_shape", kChoice,
               "By default a rectangle if there is a width or an array, else a point.")
            .one_of("point|rectangle|disc|arc|bowl"));
    add(input("element_shapes", kInt, "For mixed shapes: each element's, numbered from 0 in the order above.")
            .shaped("(elements)")
            .at_least(0)
            .at_most(4)
            .geometry());
    length("element_width", "Width, chord or diameter; in an array, by default the pitch.");
    length("element_height", "Height of a rectangle or an arc in 3D; in a matrix, by default the row pitch.");
    length("element_radius",
           "Radius of curvature of an arc or a bowl. A rectangle in 3D is curved along its height by it, as "
           "by a lens.");
    add(option("array", kChoice, "Repeats one element, row by row, about `element_position`.")
            .one_of("none|linear|curved|matrix")
            .by_default("none"));
    add(option("array_elements", kInt, "Elements along the tangent.").at_least(1).at_most(65536));
    add(option("array_rows", kInt, "Rows of a matrix.").at_least(1).at_most(65536));
    add(option("array_pitch", kReal, "From one element's centre to the next, along the array's surface.")
            .in("m")
            .above(0));
    add(option("array_row_pitch", kReal, "From one row to the next; by default `array_pitch`.")
            .in("m")
            .above(0));
    add(option("array_radius", kReal, "Radius of a curved array: positive if convex, negative if concave.")
            .in("m"));
    add(input("element_signal", kReal,
              "What the elements transmit, as the pressure of a plane wave leaving a large flat element.")
            .in("Pa")
            .shaped("(samples), or (samples, elements)")
            .live());
    add(option("signal_rate", kReal, "Sampling rate of `element_signal`; if `dt` is set, by default 1 / dt.")
            .in("Hz")
            .above(0));
    add(input("element_pressure", kReal, "Instead of a signal: the amplitude of a sine at `frequency`.")
            .in("Pa")
            .shaped("one value")
            .live());
    add(option("cycles", kReal,
               "Makes that sine a burst under a Hann window. Without it, the sine rises over 4 cycles and "
               "stays.")
            .above(0));
    add(input("element_apodisation", kReal, "A factor on each element's transmit; by default 1.")
            .shaped(numbers)
            .steerable());
    add(input("element_delay", kReal,
              "Delay of each element's transmit, on top of any for focusing or steering.")
            .in("s")
            .shaped(numbers)
            .at_least(0)
            .steerable());
    add(input("focus", kReal, "A point at which the elements' waves arrive together.")
            .in("m")
            .shaped("vector")
            .steerable()
            .geometry());
    add(input("steering", kReal, "Or the direction of a plane wave.")
            .shaped("vector")
            .steerable()
            .geometry());
    add(option("focus_speed", kReal, "The speed assumed for those two; by default c0 at the first element.")
            .in("m/s")
            .above(0));
    add(output("p_elements", "Mean pressure over each element.")
            .in("Pa")
            .shaped("(recorded steps, elements)")
            .on_request());
    add(output("element_positions", "The elements' centres.").in("m").shaped("(elements) vectors"));
    add(output("element_delays", "The transmit delays in effect.").in("s").shaped("(elements)"));
    add(output("points_per_wavelength", "At `frequency`, in the slowest medium, along the coarsest axis.")
            .shaped("(1)"));
  }

  void planning() {
    const auto field = [&](const char* name, const char* unit, const char* help, const char* shape = kField) {
      add(output(name, help).in(unit).shaped(shape).on_request());
    };
    add(option("steady_cycles", kInt,
               "Amplitudes, intensity and heat are averaged over this many last cycles of `frequency`; 2 by "
               "default for a steady "
               "`element_pressure`. Without it, intensity and heat are averaged over the recorded steps.")
            .at_least(1)
            .at_most(kMostSteps));
    add(option("harmonics", kInt, "How many harmonics to analyse, the fundamental being the first.")
            .at_least(1)
            .at_most(32)
            .by_default("2"));
    field("p_amplitude", "Pa", "Amplitude A of the pressure A cos(2 pi frequency t + phase).");
    field("p_phase", "rad", "Its phase.");
    field("harmonic_amplitude", "Pa", "The same for each harmonic.", "field, with a last axis of harmonics");
    field("harmonic_phase", "rad", "Their phases.", "field, with a last axis of harmonics");
    for (const std::string axis : {"x", "y", "z"})
      field(keep("intensity_" + axis), "W/m^2", keep("Time-averaged intensity along " + axis + "."));
    field("intensity", "W/m^2", "Its magnitude.");
    field("heat", "W/m^3", "Time-averaged power absorbed, at all frequencies.");
    field("peak_negative_pressure", "Pa",
          "The deepest rarefaction over the recorded steps, as a positive number.");
    field("mechanical_index", "",
          "That in MPa, over the root of `frequency` in MHz; as simulated, with no derating.");
  }

  void sensors() {
    add(input("sensor_position", kReal, "Points anywhere in the grid, for `p_points`.")
            .in("m")
            .shaped("(points) vectors")
            .geometry());
    add(output("p_points", "Pressure at `sensor_position`.")
            .in("Pa")
            .shaped("(recorded steps, points)")
            .on_request());
    add(input("sensor_mask_index", kInt, "Sensor points, as x + Nx (y + Ny z).")
            .shaped("(sensors)")
            .at_least(0)
            .at_most(kLargestIndex)
            .geometry());
    add(input("sensor_mask_corners", kInt,
              "Boxes of sensors, as inclusive corners x1 y1 z1 x2 y2 z2. Their points are numbered box by "
              "box, x fastest.")
            .shaped("(boxes, 6)")
            .at_least(0)
            .at_most(kLargestIndex)
            .geometry());
    add(option("record_start", kInt, "The first step that series and statistics take in, from 0.")
            .at_least(0)
            .at_most(kMostSteps)
            .by_default("0"));
    add(option("record_history", kInt,
               "How many of the latest rows of a series are kept; by default all. A long run reads them as "
               "it goes.")
            .at_least(1)
            .at_most(kMostSteps)
            .incidental());
    add(option("record_memory", kInt,
               "Or the most that all series together may take; one row is always kept.")
            .in("bytes")
            .at_least(1)
            .at_most(kLargestIndex)
            .incidental());
  }

  void outputs(const std::string& name, const char* unit, const std::string& what) {
    const auto add_output = [&](const char* suffix, const char* shape, const char* help) -> keel::Item& {
      return items.emplace_back(
          output(keep(name + suffix), keep(what + " " + help)).in(unit).shaped(shape).on_request());
    };
    add_output("", "(recorded steps, sensors)", "at the sensors.");
    add_output("_rms", "(sensors)", "at the sensors: root mean square.");
    add_output("_max", "(sensors)", "at the sensors: maximum.");
    add_output("_min", "(sensors)", "at the sensors: minimum.");
    add_output("_max_all", kField, "everywhere: maximum.");
    add_output("_min_all", kField, "everywhere: minimum.");
    add_output("_final", kField, "after the latest step.").flags = 0;
  }

  std::deque<std::string> texts_;
};

}  // namespace

std::span<const keel::Item> schema() {
  // Never destroyed: a host may still hold solvers while the process exits.
  static const auto* const builder = new Builder;
  return builder->items;
}

}  // namespace ultrasound
