#include "fem/solving.hpp"
#include "fem/threads.hpp"
#include "fem/vtu.hpp"
#include "io/system.hpp"

#include <charconv>

namespace tools {
namespace {

/// The solver knows an element by its place, and the user by its tag and groups.
std::string with_element_named(const GmshMesh& mesh, std::string message) {
  const std::string_view word = "element ";
  const size_t at = message.find(word);
  if (at == std::string::npos) return message;
  const char* const digits = message.data() + at + word.size();
  size_t element = 0;
  const auto [end, error] = std::from_chars(digits, message.data() + message.size(), element);
  return error == std::errc()
             ? message.replace(at + word.size(), end - digits, describe_element(mesh, element))
             : message;
}

/// A knob for each flag. Read again with each flag's number as its value, `conditions` tell where it applies.
template <class Read>
watch::Knobs knobs_by_flag(const GmshMesh& mesh, GroupFlags flags, const Conditions& given, Read conditions) {
  watch::Knobs knobs{.values = std::vector<double>(flags.size()),
                     .shape = {std::ssize(flags)},
                     .spread_shape = {std::ssize(given.values)}};
  for (std::string& flag : flags) {
    knobs.labels.push_back(flag.substr(0, flag.rfind('=')));
    flag = fmt::format("{}={}", knobs.labels.back(), knobs.labels.size() - 1);
  }
  const std::vector<double> numbers = conditions(mesh, flags).values;
  knobs.spread.assign(numbers.begin(), numbers.end());
  for (size_t i = 0; i < numbers.size(); ++i) knobs.values[knobs.spread[i]] = given.values[i];
  return knobs;
}

watch::Knobs knobs_by_region(const GmshMesh::Cells& domain, const std::vector<double>& values) {
  watch::Knobs knobs{values, {std::ssize(values)}};
  for (const std::set<int>& groups : domain.group_sets) {
    std::vector<std::string> names;
    for (const int group : groups) {
      const auto named = domain.group_names.find(group);
      names.push_back(named != domain.group_names.end() ? named->second : std::to_string(group));
    }
    knobs.labels.push_back(names.empty() ? "no group" : fmt::format("{}", fmt::join(names, ", ")));
  }
  return knobs;
}

/// What the flags give. The solver reads it again if it loses its plan.
struct FemTerms {
  Conditions fixed;
  Conditions flux;
  std::vector<double> conductivity;
  std::vector<double> reaction;
  std::vector<double> source;
};

FemTerms terms_of(const GmshMesh& mesh, const FemRequest& request) {
  return {dirichlet_conditions(mesh, request.dirichlet), flux_conditions(mesh, request.neumann),
          values_by_region(mesh, "conductivity", request.conductivity, 1),
          values_by_region(mesh, "reaction", request.reaction, 0),
          values_by_region(mesh, "source", request.source, 0)};
}

void prepare(keel::api::Solver& solver, const GmshMesh& mesh, const FemRequest& request,
             const FemTerms& terms, LongRun& run) {
  const GmshMesh::Cells& domain = mesh.domain();
  const auto& [fixed, flux, conductivity, reaction, source] = terms;
  solver.lend("nodes", mesh.coordinates, {mesh.node_count(), 3})
      .lend("elements", domain.nodes, {std::ssize(domain.tags), mesh.dimension + 1})
      .lend("regions", domain.regions)
      .lend("conductivity_by_region", conductivity)
      .lend("reaction_by_region", reaction)
      .lend("source_by_region", source);
  if (!fixed.values.empty())
    solver.lend("dirichlet_nodes", fixed.nodes).lend("dirichlet_values", fixed.values);
  if (!flux.values.empty())
    solver.lend("flux_facets", flux.nodes, {std::ssize(flux.values), mesh.dimension})
        .lend("flux", flux.values);
  if (run.steerable()) {
    watch::Scene& scene = run.scene();
    show_solution(scene, {.output = "u", .mesh = {{mesh.coordinates, domain.nodes, mesh.dimension + 1}}});
    scene.knobs = {{"conductivity_by_region", knobs_by_region(domain, conductivity)},
                   {"reaction_by_region", knobs_by_region(domain, reaction)},
                   {"source_by_region", knobs_by_region(domain, source)}};
    if (!fixed.values.empty())
      scene.knobs["dirichlet_values"] = knobs_by_flag(mesh, request.dirichlet, fixed, dirichlet_conditions);
    if (!flux.values.empty())
      scene.knobs["flux"] = knobs_by_flag(mesh, request.neumann, flux, flux_conditions);
    scene.keeps_inputs = true;
    scene.barred = {"conductivity", "reaction", "source", "source_by_node"};
    if (fixed.values.empty()) scene.barred.insert("dirichlet_values");
    if (flux.values.empty()) scene.barred.insert("flux");
  }
  try {
    solver.prepare();
  } catch (const keel::Error& error) {
    throw keel::Error(error.status(), with_element_named(mesh, error.what()));
  }
}

}  // namespace

void fem_command(const Placement& placement, const FemRequest& request) {
  file_threads = placement.wanted_threads();
  std::future<GmshMesh> reading = read_ahead(request.mesh, parse_gmsh);
  Session::run(placement.quickest(is_small({request.mesh}, request.options)), [&](const Session& session) {
    keel::api::Solver solver = make_solver(session, "poisson", request.options);
    std::optional<StagedFile> staged;
    GmshMesh mesh;
    session.together([&] {
      if (session.leads()) staged.emplace(request.output, std::vector{request.mesh});
      mesh = reading.get();
    });
    LongRun run(session, solver, "poisson", request.output, {request.mesh});
    const FemTerms terms = terms_of(mesh, request);
    prepare(solver, mesh, request, terms, run);
    if (session.leads()) {
      fmt::print("{} nodes, {} {}, on {}\n", mesh.node_count(), mesh.domain().tags.size(),
                 mesh.dimension == 3 ? "tetrahedra" : "triangles", session.device_summary());
    }
    run_and_report(session, solver, run);
    const std::vector<double> u = solver.read<double>("u");
    const std::vector<double> gradient =
        request.gradient ? solver.read<double>("gradient") : std::vector<double>{};
    session.together([&] {
      if (!staged) return;
      TextOutput out(staged->path(), request.output);
      write_vtu(out, request.binary, mesh, u, gradient);
      out.close();
      staged->commit();
    });
    run.report();
  });
}

}  // namespace tools
