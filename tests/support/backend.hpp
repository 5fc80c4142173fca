// Every suite runs on every back end. CTest names one in the environment.
#pragma once

#include <keel/keel.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <cstdlib>

namespace test {

using keel::api::Context;
using keel::api::Shape;
using keel::api::Solver;

inline const char* setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

inline std::string devices() { return setting("KEEL_TEST_DEVICES", "cpu"); }
inline std::string executor() { return setting("KEEL_TEST_EXECUTOR", "auto"); }

/// With fresh memory full of NaN, and the CPU's queues run late and shuffled.
inline keel_context_config config(uint32_t seed = 1) {
  keel_context_config chosen = Context::on(setting("KEEL_TEST_DEVICES", "cpu"));
  chosen.transport = setting("KEEL_TEST_TRANSPORT", "auto");
  chosen.plugin_path = KEEL_TEST_PLUGINS;
  chosen.check_seed = seed;
  return chosen;
}

inline Solver ultrasound(const Context& context) {
  Solver solver(context, "ultrasound");
  solver.set("executor", executor());
  return solver;
}

/// Checks that `action` throws an error with `status` whose message holds all of `words`.
template <class Action>
void expect_error(keel_status status, std::initializer_list<std::string> words, Action action) {
  std::string message = "nothing was thrown";
  const keel_status found = keel::status_of([&](const char* text) { message = text; }, action);
  INFO(message);
  CHECK(found == status);
  for (const std::string& word : words) CHECK_MESSAGE(message.find(word) != std::string::npos, word);
}

template <class Action>
void expect_refusal(std::initializer_list<std::string> words, Action action) {
  expect_error(KEEL_ERROR_ARGUMENT, words, action);
}

template <class Values>
double peak(const Values& values) {
  double largest = 0;
  for (const double value : values)
    largest = std::isnan(value) ? INFINITY : std::max(largest, std::abs(value));
  return largest;
}

/// max |values - reference|, which is infinite if either holds NaN.
template <class Values, class Reference>
double largest_difference(const Values& values, const Reference& reference) {
  REQUIRE(values.size() == reference.size());
  std::vector<double> differences(values.size());
  for (size_t i = 0; i < values.size(); ++i) differences[i] = static_cast<double>(values[i]) - reference[i];
  return peak(differences);
}

template <class Values, class Reference>
double relative_error(const Values& values, const Reference& reference) {
  const double difference = largest_difference(values, reference);
  return difference == 0 ? 0 : difference / peak(reference);
}

}  // namespace test
