// Numbers in messages.
#pragma once

#include <charconv>
#include <string>

namespace fem {

/// With three digits, whatever the locale.
inline std::string number_text(double value) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, value, std::chars_format::general, 3).ptr};
}

}  // namespace fem
