#include "core/report.hpp"

#include "core/text.hpp"

#include <keel/error.hpp>

#include <boost/core/demangle.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace keel {
namespace {

/// A GPU needs about this long to start a kernel and see it end.
constexpr double kShortKernelSeconds = 10e-6;
/// From this share on, a kernel counts as near its roofline, or its threads as well used.
constexpr double kFairShare = 0.55;

/// A functor's mangled type as "Smooth" or "Solver::step"; any other name as it is.
std::string plain_name(const std::string& given) {
  const bool mangled = !given.empty() && std::string_view("123456789NZ").find(given[0]) != std::string::npos;
  std::string name = mangled ? boost::core::demangle(given.c_str()) : given;
  if (name == given) return name;
  // nvcc wraps a lambda in a template, one of whose arguments is the address of the function around it.
  if (const size_t at = name.find(", &"); name.starts_with("__nv_") && at != std::string::npos)
    name.erase(0, at + (name.compare(at + 3, 1, "(") == 0 && name.compare(at + 3, 5, "(anon") != 0 ? 4 : 3));
  std::string outline;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<' || letter == '(' || letter == '{') ++depth;
    if (depth == 0 && (letter == ',' || letter == ')')) break;
    if (depth == 0) outline += letter;
    if (letter == '>' || letter == ')' || letter == '}') --depth;
  }
  std::vector<std::string> scopes;
  for (const std::string& scope : split(outline, ':')) {
    const std::string word = scope.ends_with(" const") ? scope.substr(0, scope.size() - 6) : scope;
    if (!word.empty() && word != "operator") scopes.push_back(word.substr(word.rfind(' ') + 1));
  }
  if (scopes.empty()) return given;
  return scopes.size() > 1 ? scopes.end()[-2] + "::" + scopes.back() : scopes.back();
}

std::string percent(double share) { return std::to_string(std::lround(100 * share)) + "%"; }

/// The criteria of Barsdell, Barnes and Fluke, "Analysing astronomy algorithms for graphics processing units
/// and beyond" (2010): parallelism, divergence, intensity and locality. Their last, transfers, is the run's.
enum Cause { kBandwidth, kArithmetic, kParallelism, kDivergence, kLocality, kUndeclared, kCauses };

Cause cause_of(const KernelReport& kernel, bool on_gpu) {
  const KernelTotals& totals = kernel.totals;
  if (kernel.roofline_share >= kFairShare) return kernel.bound_by_memory ? kBandwidth : kArithmetic;
  if (on_gpu && totals.seconds < kShortKernelSeconds * static_cast<double>(totals.calls)) return kParallelism;
  if (kernel.useful_share > 0 && kernel.useful_share < kFairShare) return kDivergence;
  return kernel.roofline_share > 0 ? kLocality : kUndeclared;
}

std::string kernel_limit(const Report& report) {
  std::array<double, kCauses> seconds{};
  for (const KernelReport& kernel : report.kernels)
    seconds[cause_of(kernel, report.totals.on_gpu)] += kernel.totals.seconds;
  const auto cause = static_cast<Cause>(std::ranges::max_element(seconds) - seconds.begin());
  const KernelReport& worst = *std::ranges::find(report.kernels, cause, [&](const KernelReport& kernel) {
    return cause_of(kernel, report.totals.on_gpu);
  });
  const std::string lead = " for " + percent(smaller(1.0, seconds[cause] / report.totals.seconds)) +
                           " of the time: `" + worst.name + "` ";
  const std::string reach = "reaches " + percent(worst.roofline_share) + " of the roofline";
  switch (cause) {
    case kBandwidth:
      return "Memory bandwidth" + lead + reach +
             (worst.roofline_share > 1.1 ? ", since its data stay in a cache."
                                         : "; only fewer bytes will help.");
    case kArithmetic: return "Arithmetic" + lead + reach + "; only fewer operations will help.";
    case kParallelism:
      return "Too little parallel work" + lead + "takes only " +
             number_text(1e6 * worst.totals.seconds / static_cast<double>(worst.totals.calls), 2) +
             " microseconds a call; fuse kernels, or take a larger problem.";
    case kDivergence:
      return "Idle threads" + lead + "has work for " + percent(worst.useful_share) +
             " of its threads; launch over a domain map.";
    case kLocality:
      return "Latency" + lead + reach +
             "; look for scattered accesses, divergent branches, waits, and work beyond what it declares.";
    default: return "Kernels of undeclared cost" + lead + "is the slowest; declare its bytes and operations.";
  }
}

std::string limit_of(const Report& report) {
  const ProfileTotals& run = report.totals;
  if (run.seconds == 0) return "Nothing has run.";
  const double kernels = run.kernel_seconds();
  const double waiting =
      run.seconds - kernels - run.host_transfer_seconds - run.exchange_seconds - run.set_up_seconds;
  const double most =
      std::max({kernels, waiting, run.host_transfer_seconds, run.exchange_seconds, run.set_up_seconds});
  const std::string lead = " for " + percent(smaller(1.0, most / run.seconds)) + " of the time: ";
  if (most == kernels) return kernel_limit(report);
  if (most == run.host_transfer_seconds) {
    return "Transfers with the host" + lead +
           byte_text(static_cast<double>(run.bytes_from_host + run.bytes_to_host)) +
           " crossed; keep arrays on the device, or do more work between transfers.";
  }
  if (most == run.exchange_seconds) {
    return "Exchanges between devices" + lead + "this one sent " +
           byte_text(static_cast<double>(run.bytes_to_devices)) + ", and waited for the others.";
  }
  if (most == run.set_up_seconds)
    return "Set-up on the host" + lead + "prepare once and run many times, or take a longer run.";
  return "Work outside the timed kernels" + lead +
         (run.on_gpu ? "the GPU waits for the host to launch them, or runs kernels that are not declared."
                     : "serial code, or loops that are not declared.");
}

}  // namespace

Report report_of(const ProfileTotals& totals, const Roofline& roofline) {
  // Instances of one template, and lambdas of one function, share a row.
  std::map<std::string, KernelTotals> named;
  for (const auto& [name, kernel] : totals.kernels) named[plain_name(name)] += kernel;

  Report report{totals, roofline};
  for (const auto& [name, kernel] : named) {
    const auto ratio = [](double a, double b) { return b > 0 ? a / b : 0; };
    const double moving = ratio(kernel.bytes, roofline.bandwidth);
    const double computing =
        ratio(kernel.operations, kernel.bits == 64 ? roofline.operations_64 : roofline.operations_32);
    report.kernels.push_back({name, kernel, ratio(kernel.operations, kernel.bytes),
                              ratio(larger(moving, computing), kernel.seconds),
                              ratio(kernel.useful_threads, kernel.launched_threads), moving >= computing});
  }
  std::ranges::stable_sort(report.kernels, std::greater(),
                           [](const KernelReport& kernel) { return kernel.totals.seconds; });
  report.limit = limit_of(report);
  return report;
}

}  // namespace keel
