// The flags of the commands that use the particles plugin.
#pragma once

#include "particles/commands.hpp"
#include "placement_flags.hpp"

namespace tools {

inline void add_particles_commands(CLI::App& app, CLI::App& bench, Placement& placement) {
  const auto job = std::make_shared<NeighborsJob>();
  CLI::App* neighbors = app.add_subcommand("neighbors", "Find each point's nearest, or all within a radius");
  neighbors->add_option("points", job->points, "A .npy, .csv or .xyz file of points in 2D or 3D")->required();
  neighbors->add_option("--knn", job->k, "Find this many nearest neighbours");
  neighbors->add_option("--radius", job->radius, "Find all neighbours within this distance, inclusive");
  neighbors->add_flag("--count", job->count, "With --radius, only count them");
  neighbors->add_option("--queries", job->queries,
                        "A file of points to search around, in place of the points");
  neighbors
      ->add_option("--periodic", job->periods,
                   "The sides of a periodic box, as LX,LY,LZ; inf leaves an axis open")
      ->delimiter(',')
      ->allow_extra_args(false);
  neighbors->add_option("--precision", job->precision, "float64, or float32 for speed and smaller files")
      ->capture_default_str();
  neighbors->add_option("-o,--output", job->output, "The .csv, .npz or .h5 file to write")->required();
  neighbors->add_flag("--mpi", placement.mpi, "Span the ranks of mpirun");
  add_run_flags(*neighbors, placement);
  neighbors->callback([job, &placement] { find_neighbors(placement, *job); });

  const auto cases = std::make_shared<std::vector<std::string>>();
  CLI::App* timed =
      bench.add_subcommand("particles", "Time builds, searches and updates of the particle forest");
  timed->add_option(
      "cases", *cases,
      "A count and words, such as 10M:plummer:k16. Clouds: uniform, plummer, lattice, outliers. Searches: "
      "kK, "
      "count, radius, sph, lj. Motions: walk, flight. Also: periodic, sorted, float64, nograph, queries");
  add_placement(*timed, placement);
  timed->callback([cases, &placement] { bench_particles(placement, *cases); });
}

}  // namespace tools
