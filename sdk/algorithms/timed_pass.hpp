#pragma once

#include <keel/part.hpp>

namespace keel {

/// Declares a scan or a sort, which at the least reads and writes each item once.
inline Timed timed_pass(const Part& part, const char* name, Index count, size_t item_bytes) {
  return {part, {name, 2.0 * static_cast<double>(count * item_bytes)}};
}

}  // namespace keel
