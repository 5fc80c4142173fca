#pragma once

#include <keel/plugin.hpp>

namespace ultrasound {

/// The solver's options, inputs and outputs. Where k-Wave's files have the same thing, it has their name.
std::span<const keel::Item> schema();

}  // namespace ultrasound
