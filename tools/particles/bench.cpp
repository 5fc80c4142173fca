// `keel bench particles`: wall-clock times of C API calls, with the particles already on the device.
#include "bench/device_array.hpp"
#include "bench/timing.hpp"
#include "particles/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>
#include <sstream>

namespace tools {
namespace {

using keel::Index;
using keel::api::Solver;

constexpr int kSteps = 50;
/// A sphere of this radius holds 49 particles at unit spacing.
constexpr double kRadius = 2.27;

struct Case {
  explicit Case(const std::string& text) {
    const std::set<std::string> known{"uniform",  "plummer", "lattice", "outliers", "count",
                                      "radius",   "sph",     "lj",      "walk",     "flight",
                                      "periodic", "sorted",  "float64", "nograph",  "queries"};
    std::istringstream stream(text);
    double number = 0;
    stream >> number;
    if (stream.peek() == 'k' || stream.peek() == 'M') number *= stream.get() == 'k' ? 1e3 : 1e6;
    bool sound = number >= 2 && number <= 1.8e9 && (stream.peek() == EOF || stream.get() == ':');
    for (std::string word; sound && std::getline(stream, word, ':');) {
      if (word.starts_with('k')) k = std::atoi(word.c_str() + 1);
      sound = word.starts_with('k') ? k > 0 : known.contains(*words.insert(word).first);
    }
    if (!sound)
      keel::refuse("the case is " + text + "; expected one such as 10M:plummer:k16, as --help describes");
    count = static_cast<Index>(number);
  }

  bool is(const char* word) const { return words.contains(word); }
  double side() const { return is("lattice") ? std::ceil(std::cbrt(count)) : std::cbrt(count); }

  Index count = 0;
  int k = 16;
  std::set<std::string> words;
};

/// SplitMix64, in [0, 1).
class Random {
 public:
  double operator()() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return static_cast<double>((z ^ z >> 31) >> 11) * 0x1p-53;
  }

  /// Sets `to` to a vector of this length, in any direction.
  void scatter(float* to, double length) {
    double x[3];
    double norm = 0;
    while (norm == 0 || norm > 1) {
      for (double& along : x) along = 2 * (*this)() - 1;
      norm = x[0] * x[0] + x[1] * x[1] + x[2] * x[2];
    }
    for (int axis = 0; axis < 3; ++axis) to[axis] = static_cast<float>(x[axis] * length / std::sqrt(norm));
  }

 private:
  uint64_t state_ = 0;
};

/// Of a Plummer sphere whose centre has unit density.
double plummer_scale(const Case& test) { return std::cbrt(0.75 / std::numbers::pi) * test.side(); }

/// At unit spacing, in no order but for the lattice. The Plummer sphere is not truncated.
std::vector<float> make_cloud(const Case& test) {
  std::vector<float> cloud(3 * test.count);
  Random random;
  const double side = test.side();
  const double scale = test.is("plummer") ? plummer_scale(test) : 0;
  const Index across = test.is("lattice") ? std::lround(side) : 0;
  for (Index i = 0; i < test.count; ++i) {
    if (scale > 0) random.scatter(&cloud[3 * i], scale / std::sqrt(std::pow(random(), -2. / 3) - 1));
    for (Index axis = 0, rest = i; axis < 3 && scale == 0; ++axis, rest /= std::max<Index>(across, 1))
      cloud[3 * i + axis] =
          static_cast<float>(across > 0 ? static_cast<double>(rest % across) : side * random());
    if (test.is("outliers") && i % 100000 == 1) random.scatter(&cloud[3 * i], side * std::pow(1e6, random()));
  }
  return cloud;
}

/// In milliseconds, after one run to warm up.
double warm_time(const std::function<void()>& setup, const std::function<void()>& work) {
  setup();
  work();
  return median_milliseconds(work, setup);
}

class Trial {
 public:
  Trial(const Session& session, const Case& test)
      : session_(session),
        test_(test),
        cloud_(make_cloud(test)),
        positions_(device(), KEEL_FLOAT32, {test.count, 3}),
        solver_(session.context(), test.is("sph")  ? "sph_density"
                                   : test.is("lj") ? "lennard_jones"
                                                   : "neighbors") {
    if (test.is("sph")) {
      solver_.set("smoothing_length", kRadius / 2);
    } else if (test.is("lj")) {
      solver_.set("cutoff", kRadius).set("sigma", 0.1);
    } else if (test.is("count") || test.is("radius")) {
      solver_.set("radius", kRadius).set("search", test.is("count") ? "count" : "radius");
    } else {
      solver_.set("k", test.k);
    }
    if (test.is("periodic")) solver_.set("periods", test.side());
    solver_.set("precision", test.is("float64") ? "float64" : "float32")
        .set("graph", test.is("nograph") ? "off" : "on");
    positions_.upload(cloud_.data());
    solver_.lend("positions", positions_.tensor());
    if (test.is("sorted")) sort_cloud();
    if (!test.is("queries")) return;
    queries_.emplace(device(), KEEL_FLOAT32, keel::api::Shape{test.count / 100, 3}).upload(cloud_.data());
    solver_.lend("queries", queries_->tensor());
  }

  std::string report() {
    const double build = warm_time([] {}, [&] { solver_.prepare(); });
    const double search = search_time();
    const std::string times = fmt::format("{:9.3f}{:9.3f}{:9.3f}", build, search, build + search);
    if (!test_.is("walk") && !test_.is("flight")) return times + fmt::format("{:9.3f}", read_time());

    std::vector<double> updates = move();
    const double mean = std::reduce(updates.begin(), updates.end()) / kSteps;
    std::ranges::sort(updates);
    const auto total = [&](const char* name) {
      const std::vector<int64_t> each = solver_.read<int64_t>(name);
      return std::reduce(each.begin(), each.end());
    };
    return times + fmt::format(
                       "\n    {} updates: median {:.3f} ms ({:.2f} of a build), mean {:.3f} ms ({:.2f}); "
                       "searches between: mean {:.3f} ms"
                       "\n    {} builds, {} trees rebuilt, {} migrations, {} triangulations",
                       kSteps, updates[kSteps / 2], updates[kSteps / 2] / build, mean, mean / build,
                       searches_, total("builds"), total("trees_rebuilt"), total("migrations"),
                       total("triangulations"));
  }

 private:
  keel_device device() const { return session_.context().devices()[0].device; }
  double search_time() {
    return warm_time([&] { solver_.reset(); }, [&] { solver_.run(); });
  }

  void sort_cloud() {
    std::vector<float> sorted;
    for (const Index id : solver_.prepare().read<int64_t>("order"))
      sorted.insert(sorted.end(), cloud_.begin() + 3 * id, cloud_.begin() + 3 * id + 3);
    cloud_ = std::move(sorted);
    positions_.upload(cloud_.data());
  }

  /// Of the main result, into an array on the same device.
  double read_time() {
    const bool sums = test_.is("sph") || test_.is("lj");
    const char* name = test_.is("sph")     ? "densities"
                       : test_.is("lj")    ? "forces"
                       : test_.is("count") ? "counts"
                                           : "ids";
    const DeviceArray result(device(), sums ? KEEL_FLOAT32 : KEEL_INT32, solver_.shape(name));
    const keel_tensor tensor = result.tensor();
    return warm_time([] {}, [&] { solver_.read(name, tensor); });
  }

  /// Each step moves every particle a tenth of the spacing where it started: in a walk any way, and in flight
  /// straight on. Returns the time of each update.
  std::vector<double> move() {
    constexpr Index directions = 100003;
    std::vector<float> steps(3 * directions);
    Random random;
    for (Index i = 0; i < directions; ++i) random.scatter(&steps[3 * i], 0.1);
    std::vector<float> spacing(test_.count, 1);
    const double scale = plummer_scale(test_);
    for (Index i = 0; i < (test_.is("plummer") ? test_.count : 0); ++i) {
      const double radius = std::hypot(cloud_[3 * i], cloud_[3 * i + 1], cloud_[3 * i + 2]) / scale;
      spacing[i] = static_cast<float>(std::pow(1 + radius * radius, 5. / 6));
    }
    std::vector<double> times;
    for (int step = 0; step < kSteps; ++step) {
      Index turn = test_.is("walk") ? static_cast<Index>(random() * directions) : 0;
      for (Index i = 0; i < test_.count; ++i, turn = turn + 1 < directions ? turn + 1 : 0) {
        for (int axis = 0; axis < 3; ++axis) cloud_[3 * i + axis] += spacing[i] * steps[3 * turn + axis];
      }
      positions_.upload(cloud_.data());
      // As in a simulation, an update comes straight after the search of the step before.
      Stopwatch clock;
      solver_.reset().run();
      searches_ += 1e3 * clock.lap() / kSteps;
      solver_.lend("positions", positions_.tensor());
      times.push_back(1e3 * clock.lap());
    }
    return times;
  }

  const Session& session_;
  const Case& test_;
  std::vector<float> cloud_;
  DeviceArray positions_;
  std::optional<DeviceArray> queries_;
  Solver solver_;
  double searches_ = 0;
};

}  // namespace

void bench_particles(const Placement& placement, std::vector<std::string> cases) {
  Session::run(placement, [&](const Session& session) {
    if (cases.empty()) {
      const std::string size = session.on_gpu() ? "10M" : "200k";
      cases = {"10k:k16"};
      for (const char* words :
           {":k16", ":plummer:k16", ":k1", ":k64", ":count", ":radius", ":sph", ":lj", ":count:walk"})
        cases.push_back(size + words);
    }
    const std::vector<Case> tests(cases.begin(), cases.end());
    fmt::print("{}\n{:32}{:>9}{:>9}{:>9}{:>9}\n", session.device_summary(), "milliseconds", "build", "search",
               "both", "read");
    for (size_t i = 0; i < tests.size(); ++i) {
      fmt::print("{:32}{}\n", cases[i], Trial(session, tests[i]).report());
      std::fflush(stdout);
    }
  });
}

}  // namespace tools
