// The exception that C++ code throws inside Keel and its plugins, and its translation to a status.
#pragma once

#include <keel/types.h>

#include <charconv>
#include <new>
#include <stdexcept>
#include <string>

namespace keel {

class Error : public std::runtime_error {
 public:
  Error(keel_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  keel_status status() const { return status_; }

 private:
  keel_status status_;
};

/// Refuses a caller's input. The message names the item, the value received and what would work.
[[noreturn]] inline void refuse(const std::string& message) { throw Error(KEEL_ERROR_ARGUMENT, message); }

/// A number for a message, whatever the locale.
inline std::string number_text(double value, int digits = 7) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, value, std::chars_format::general, digits).ptr};
}

/// Runs `body` at a C boundary: an exception becomes a status, and its message goes to `report`.
template <class Report, class Body>
keel_status status_of(Report report, Body body) noexcept {
  try {
    body();
    return KEEL_OK;
  } catch (const Error& error) {
    report(error.what());
    return error.status();
  } catch (const std::bad_alloc&) {
    report("the host is out of memory");
    return KEEL_ERROR_MEMORY;
  } catch (const std::exception& error) {
    report(error.what());
  } catch (...) {
    report("an exception of unknown type was thrown");
  }
  return KEEL_ERROR_SOLVER;
}

}  // namespace keel
