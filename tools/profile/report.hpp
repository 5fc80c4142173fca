// What `--profile` shows.
#pragma once

#include <keel/keel.hpp>

namespace tools {

/// Prints a table for each of this process's devices. Unless `stem` is empty, it also writes STEM.json and
/// the roofline plot STEM.png.
void report_profile(const keel::api::Solver& solver, const keel::api::Context& context,
                    const std::string& stem);

}  // namespace tools
