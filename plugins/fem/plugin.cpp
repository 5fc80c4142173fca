#include "poisson/poisson.hpp"
#include "sparse.hpp"

const keel_plugin* keel_plugin_entry() { return keel::plugin_of<fem::Poisson, fem::Sparse>(); }
