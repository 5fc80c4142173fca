#pragma once

#include <keel/plugin.hpp>

namespace fem {

std::span<const keel::Item> sparse_schema();
std::span<const keel::Item> poisson_schema();

}  // namespace fem
