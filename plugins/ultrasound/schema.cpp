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
constexpr const char* kMap = "one value, or a field";
constexpr const char* kField = "field";
constexpr const char* kSignal = "(samples), or (samples, points)";
constexpr const char* kModes = "additive|additive_no_correction|dirichlet";

class Builder {
 public:
  Builder() {
    grid();
    medium();
    sources();
    sensors();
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
    add(option("Nt", kInt, "Time steps.").at_least(1).at_most(kMostSteps).required());
    add(option("dt", kReal, "Time step; by default 0.3 times the smallest spacing over the largest c0.")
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
            .by_default("auto"));
  }

  void medium() {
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
    add(option("source_units", kChoice,
               "Whether signals are in Pa and m/s, or already scaled as in k-Wave's files.")
            .one_of("physical|scaled")
            .by_default("physical"));
    add(input("p_source_index", kInt, "Points of the pressure source, as x + Nx (y + Ny z).")
            .shaped("(points)")
            .at_least(0)
            .at_most(kLargestIndex));
    add(input("p_source_input", kReal, "Signal of the pressure source.").in("Pa").shaped(kSignal).live());
    add(option("p_source_mode", kChoice, "How the pressure source acts.")
            .one_of(kModes)
            .by_default("additive"));
    add(input("u_source_index", kInt, "Points of the velocity source and the transducer.")
            .shaped("(points)")
            .at_least(0)
            .at_most(kLargestIndex));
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
            .at_most(kMostSteps));
    add(option("transducer_steps", kInt,
               "Steps for which the transducer is driven; by default as long as its signal lasts.")
            .at_least(1)
            .at_most(kMostSteps));
  }

  void sensors() {
    add(input("sensor_mask_index", kInt, "Sensor points, as x + Nx (y + Ny z).")
            .shaped("(sensors)")
            .at_least(0)
            .at_most(kLargestIndex));
    add(input("sensor_mask_corners", kInt,
              "Boxes of sensors, as inclusive corners x1 y1 z1 x2 y2 z2. Their points are numbered box by "
              "box, x fastest.")
            .shaped("(boxes, 6)")
            .at_least(0)
            .at_most(kLargestIndex));
    add(option("record_start", kInt, "The first step that series and statistics take in, from 0.")
            .at_least(0)
            .at_most(kMostSteps)
            .by_default("0"));
    add(option("record_history", kInt,
               "How many of the latest rows of a series are kept; by default all. A long run reads them as "
               "it goes.")
            .at_least(1)
            .at_most(kMostSteps));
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
