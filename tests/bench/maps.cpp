// The plugin behind `keel bench maps`. Each step of each solver is one launch, on one device.
#include "box_stencil.hpp"
#include "memory_speed.hpp"
#include "simplex_launch.hpp"

const keel_plugin* keel_plugin_entry() {
  return keel::plugin_of<bench::SimplexLaunch, bench::BoxStencil, bench::MemorySpeed>();
}
