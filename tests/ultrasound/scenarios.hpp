// Seeded random problems, with every feature of the solver in some of them.
#pragma once

#include "support/backend.hpp"
#include "ultrasound/reference.hpp"

namespace test {

/// Even seeds are 2D. The grid is random unless given.
Scenario random_scenario(unsigned seed, std::array<int, 3> grid = {});

/// A solver with all of the scenario's settings. It borrows the scenario's arrays.
Solver configured(const Context& context, const Scenario& scenario);

}  // namespace test
