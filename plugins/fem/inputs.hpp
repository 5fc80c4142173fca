// Checks on the shapes and ranges of inputs. They hold in a dry run too, where extremes may be NaN.
#pragma once

#include "algebra/peers.hpp"

#include <climits>

namespace fem {

inline constexpr Index kMostRows = INT_MAX - 64;

inline keel::Input given(const Part& part, const char* name) {
  if (auto input = part.input(name)) return *input;
  keel::refuse(std::string("input `") + name + "` is not set, and this problem needs it");
}

[[noreturn]] inline void refuse_shape(const Part& part, const char* name, const std::string& expected) {
  keel::refuse(std::string("input `") + name + "` has shape " + given(part, name).view.shape_text() +
               "; expected " + expected);
}

/// An input that is set must be a list of `count` values, one for each `each`, or if `or_one` a single value.
inline void require_list(const Part& part, const char* name, Index count, const char* each,
                         bool or_one = false) {
  const auto input = part.input(name);
  if (!input || (input->view.squeezed().rank <= 1 &&
                 (input->view.size() == count || (or_one && input->view.size() == 1))))
    return;
  refuse_shape(part, name,
               std::string(or_one ? "one value, or " : "") + "a list of " + std::to_string(count) +
                   ", one for each " + each);
}

/// An input that is set must hold indices of `count` things, counted from `base`.
inline void require_indices(const Part& part, const char* name, Index count, int base,
                            const std::string& things) {
  const auto input = part.input(name);
  if (!input || input->view.size() == 0 ||
      !(input->minimum < base || input->maximum >= static_cast<double>(count + base)))
    return;
  const double bad = smaller(input->minimum < base ? input->minimum : input->maximum, 9e18);
  keel::refuse(std::string("input `") + name + "` holds " + std::to_string(static_cast<Index>(bad)) +
               "; with " + std::to_string(count) + " " + things + " and `index_base` " +
               std::to_string(base) + ", expected " + std::to_string(base) + " to " +
               std::to_string(count + base - 1));
}

}  // namespace fem
