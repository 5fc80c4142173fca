// The options, inputs and outputs of the solvers.
#pragma once

#include "task.hpp"

#include <keel/plugin.hpp>

namespace particles {

/// In the order of `Family`.
inline constexpr const char* kNames[] = {"neighbors", "sph_density", "lennard_jones"};
inline constexpr const char* kHelps[] = {
    "Exact neighbours among moving particles: the k nearest, all within a radius, or their number.",
    "The density of smoothed particle hydrodynamics, summed without neighbour lists.",
    "Lennard-Jones forces, energies and virials, summed without neighbour lists."};

std::vector<keel::Item> schema_of(Family family);

/// Whether an output comes from a search, and not from the forest.
bool is_result(const std::string& output);

}  // namespace particles
