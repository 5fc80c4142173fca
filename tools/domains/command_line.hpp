// The flags of the commands that use the domains plugin.
#pragma once

#include "domains/commands.hpp"
#include "placement_flags.hpp"

namespace tools {

inline void add_pairs_command(CLI::App& app, Placement& placement) {
  const auto task = std::make_shared<PairsTask>();
  CLI::App* command = app.add_subcommand("pairs", "Count the pairs of points in bins of distance");
  command->add_option("points", task->points, "A .npy, .csv or .xyz file, in 2D or 3D")->required();
  command->add_option("--bins", task->bins, "How many, of equal width from 0; at most 1000000")->required();
  command->add_option("--max", task->max, "The distance at which the last bin ends")->required();
  command->add_option("-o,--output", task->output, "The CSV to write: low,high,count")->required();
  command->add_option("--precision", task->precision,
                      "float32 or float64; by default float32 only for a float32 .npy");
  add_run_flags(*command, placement);
  command->callback([task, &placement] { count_pairs(placement, *task); });
}

inline void add_fractal_command(CLI::App& app, Placement& placement) {
  const auto task = std::make_shared<FractalTask>();
  CLI::App* command =
      app.add_subcommand("fractal", "Run diffusion or a life-like automaton on a fractal or a mask");
  command->add_option(
      "name", task->name,
      "sierpinski-triangle, sierpinski-carpet, vicsek, cantor-dust, h-fractal, menger-sponge or "
      "sierpinski-tetrahedron; one word of it will do");
  command->add_option("--level", task->level, "Of the fractal; level 1 is its replicas");
  command->add_option("--steps", task->steps, "How many to take")->required();
  command->add_option("-o,--output", task->output, "A .png, or a .npy with a value for each cell")
      ->required();
  CLI::Option* replicas =
      command->add_option("--replicas", task->replicas, "Your own fractal: a table of offsets x,y or x,y,z");
  command->add_option("--scale", task->scale, "The side of their box; by default the least that holds them")
      ->needs(replicas);
  command->add_option("--mask", task->mask, "Any shape instead: a 2D or 3D .npy of booleans or integers")
      ->excludes(replicas);
  CLI::Option* rule = command->add_option(
      "--rule", task->rule, "Run this automaton, such as B3/S23 or B5-7/S4,6,10, instead of diffusion");
  command->add_option("--neighbors", task->neighbors, "What the rule counts: all (the default) or faces")
      ->needs(rule);
  command
      ->add_option("--diffusivity", task->diffusivity, "In cell^2/step; by default 1/5 in 2D and 1/7 in 3D")
      ->excludes(rule);
  CLI::Option* initial = command->add_option("--initial", task->initial,
                                             "A .npy with a value for each cell, or for the whole box");
  command
      ->add_option("--density", task->density,
                   "Without that, the share of cells that start at 1; by default 0.5")
      ->excludes(initial);
  command->add_option("--seed", task->seed, "Of that random start; by default 0")->excludes(initial);
  command->add_option("--pixels", task->pixels, "The longest side of a picture; by default 2187");
  command->add_flag("--box", task->box, "Write the .npy as the bounding box, with 0 in the holes");
  command->add_option("--coordinates", task->coordinates,
                      "A .npy to write each cell's x, y and perhaps z to");
  add_run_flags(*command, placement);
  command->callback([task, &placement] { run_fractal(placement, *task); });
}

inline void add_domains_commands(CLI::App& app, CLI::App& bench, Placement& placement) {
  add_pairs_command(app, placement);
  add_fractal_command(app, placement);

  const auto maps = std::make_shared<MapsBench>();
  CLI::App* command = bench.add_subcommand("maps", "Time the domain maps beside their bounding boxes");
  command->add_option("--size", maps->size,
                      "large, small or tiny; by default large on a GPU and small on a CPU");
  command->add_option("--seconds", maps->seconds, "How long to time each case for")
      ->check(CLI::Range(0.0, 3600.0));
  add_placement(*command, placement);
  command->callback([maps, &placement] { bench_maps(placement, *maps); });
}

}  // namespace tools
