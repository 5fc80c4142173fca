// How the solvers word their refusals, and offer their outputs.
#pragma once

#include <keel/plugin.hpp>

#include <charconv>

namespace domains {

inline std::string text_of(double value) {
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, value, std::chars_format::general, 7).ptr};
}

inline void require_finished(bool finished, const std::string& output) {
  if (!finished)
    throw keel::Error(KEEL_ERROR_STATE,
                      "output `" + output + "` has no value until the solver has run to its end");
}

/// The piece of an output that every part holds whole.
inline keel::Piece from_first_part(const keel::Part& part, const keel::View& whole, keel::Interval rows) {
  return keel::piece_of_slab(whole, {0, part.index() == 0 ? whole.shape[0] : 0}, rows);
}

/// Long outputs that are made as they are read come this many elements at a time.
inline constexpr keel::Index kPieceElements = keel::Index{1} << 24;

}  // namespace domains
