// Brings the domain maps to hosts, with the pair, triplet and stencil solvers that are built on them.
#include "automata/solvers.hpp"
#include "maps/solver.hpp"
#include "pairs/counts_solver.hpp"
#include "pairs/distances_solver.hpp"
#include "pairs/triplets_solver.hpp"

const keel_plugin* keel_plugin_entry() {
  using namespace domains;
  return keel::plugin_of<MapSolver, DistancesSolver, CountsSolver, TripletsSolver, Automaton<DiffusionModel>,
                         Automaton<LifeModel>>();
}
