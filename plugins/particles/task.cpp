#include "task.hpp"

#include <keel/particles/layout.hpp>

#include <cfloat>
#include <sstream>

namespace particles {
namespace {

template <class... Words>
[[noreturn]] void refuse(const Words&... words) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << words);
  keel::refuse(text.str());
}

bool is_single(const Part& part, const std::string& input, int dimensions) {
  return keel::same(points_of(part, input, dimensions).dtype, keel::dtype_of<float>());
}

void read_search(const Part& part, Task& task) {
  if (part.is_set("k") == part.is_set("radius") && part.choice("search") == "auto") {
    refuse(part.is_set("k") ? "options `k` and `radius` are both set; set `search` to say which is meant"
                            : "neither option `k` nor option `radius` is set; expected one of them");
  }
  std::string search = part.choice("search");
  if (search == "auto") search = part.is_set("k") ? "nearest" : "radius";
  part.resolve("search", search.c_str());
  task.kind = search == "nearest" ? Kind::nearest : search == "radius" ? Kind::within : Kind::count;
  task.most_pairs = part.is_set("max_pairs") ? part.integer("max_pairs") : LONG_MAX;
}

void read_periods(const Part& part, Task& task) {
  const auto given = part.input("periods");
  if (!given) return;
  if (given->view.size() != 1 && given->view.size() != task.dimensions) {
    refuse("input `periods` has ", given->view.size(), " values; expected 1, or ", task.dimensions,
           " for points in ", task.dimensions, " dimensions");
  }
  const std::vector<double> lengths = part.download<double>(given->view);
  for (int axis = 0; axis < task.dimensions; ++axis) {
    const double length = task.periods[axis] = lengths[axis % lengths.size()];
    if (length > 0 && length < 1e-18)
      refuse("input `periods` holds ", length, "; expected 0, or at least 1e-18");
  }
}

/// Refuses a `scale` of the results at which the task's precision would lose them.
void require_in_range(const Task& task, double scale, const std::string& cause, const char* results) {
  if (scale >= (task.double_precision ? DBL_MIN : FLT_MIN)) return;
  refuse(cause, ", at which ", results, " underflow; choose other units",
         task.double_precision ? "" : " or `precision` float64");
}

void read_live_options(const Part& part, Task& task) {
  double range = 0;
  if (task.kind == Kind::nearest) {
    task.k = static_cast<int>(part.integer("k"));
  } else if (task.kind == Kind::density) {
    range = task.radius = 2 * part.real("smoothing_length");
    task.wendland = part.choice("kernel") == "wendland";
  } else if (task.kind == Kind::forces) {
    task.epsilon = part.real("epsilon");
    task.sigma = part.real("sigma");
    range = task.radius = part.is_set("cutoff") ? part.real("cutoff") : 2.5 * task.sigma;
    require_in_range(task, std::min(task.epsilon, task.epsilon / task.sigma),
                     "option `epsilon` is " + keel::number_text(task.epsilon) + " and `sigma` is " +
                         keel::number_text(task.sigma),
                     "energies or forces");
  } else {
    task.radius = part.real("radius");
  }
  for (const double length : task.periods) {
    if (length > 0 && length < 2 * range) {
      refuse("input `periods` holds ", length, "; expected at least ", 2 * range,
             ", twice the range of the interaction, since only the nearest image counts");
    }
  }
  if (const double longest = std::max(range, std::ranges::max(task.periods));
      !task.double_precision && longest > 1e18)
    refuse("a period or a range is ", longest, "; expected at most 1e18, or `precision` float64");
  if (task.kind == Kind::forces) part.resolve("cutoff", range);
}

}  // namespace

keel::View points_of(const Part& part, const std::string& name, int dimensions) {
  const keel::View view = part.input(name)->view;
  if (view.rank != 2 || view.shape[1] != dimensions) {
    refuse("input `", name, "` has shape ", view.shape_text(), "; expected (rows, ", dimensions, ")",
           name == "positions" ? ", and 2 or 3 coordinates until the next `prepare`" : ", like `positions`");
  }
  if (view.shape[0] > keel::particles::kMostParticles)
    refuse("input `", name, "` has ", view.shape[0], " rows; expected at most ",
           keel::particles::kMostParticles);
  return view;
}

Task::Task(const Part& part, Family family)
    : first_id(static_cast<int>(part.integer("index_base"))),
      separate_queries(family != Family::lennard_jones && part.input("queries")),
      use_graph(part.choice("graph") == "on") {
  const keel::View positions = part.input("positions")->view;
  if (positions.rank != 2 || positions.shape[1] < 2 || positions.shape[1] > 3)
    refuse("input `positions` has shape " + positions.shape_text() + "; expected (N, 2) or (N, 3)");
  dimensions = static_cast<int>(positions.shape[1]);
  const bool singles = is_single(part, "positions", dimensions) &&
                       (!separate_queries || is_single(part, "queries", dimensions));
  const std::string precision = part.choice("precision");
  double_precision = precision == "auto" ? !singles : precision == "float64";
  part.resolve("precision", double_precision ? "float64" : "float32");

  if (family == Family::neighbors) {
    read_search(part, *this);
  } else {
    kind = family == Family::sph_density ? Kind::density : Kind::forces;
  }
  read_periods(part, *this);
  read_live_options(part, *this);
}

Task Task::steered(const Part& part, const std::string& option) const {
  if (option == (kind == Kind::nearest ? "radius" : "k")) {
    refuse("option `", option, "` has no part in this search; change `",
           kind == Kind::nearest ? "k" : "radius", "`, or set `search` and prepare again");
  }
  Task next = *this;
  read_live_options(part, next);
  return next;
}

void Task::require_weighable(double mass) const {
  if (kind != Kind::density || mass == 0) return;
  require_in_range(*this, std::min(mass, mass / std::pow(radius / 2, dimensions)),
                   "the largest of `masses` is " + keel::number_text(mass) + " and `smoothing_length` is " +
                       keel::number_text(radius / 2),
                   "densities");
}

void Task::require_same_precision(const Part& part, const std::string& input) const {
  if (double_precision || part.choice("precision") != "auto" || is_single(part, input, dimensions)) return;
  refuse("input `", input, "` is not float32, which the solver was prepared for; set option `precision`");
}

void Task::require_squarable(double reach) const {
  const double least = double_precision ? 1e-145 : 1e-14;
  if (reach == 0 || reach >= least) return;
  refuse("input `positions` lies within ", reach,
         " of the origin, where squared distances underflow; expected at least ", least,
         double_precision ? ", so choose other units" : ", so choose other units or `precision` float64");
}

void Task::require_enough(Index present) const {
  if (kind != Kind::nearest || k < present || (separate_queries && k == present)) return;
  refuse("option `k` is ", k, "; expected ", separate_queries ? "at most" : "less than",
         " the number of particles, which is ", present);
}

}  // namespace particles
