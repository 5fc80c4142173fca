#include "profile/report.hpp"

#include "fem/text_output.hpp"
#include "io/system.hpp"
#include "plot/numbers.hpp"
#include "profile/forms.hpp"

#include <nlohmann/json.hpp>

namespace tools {
namespace {

using plot::percent;
using plot::with_prefix;

/// The C API gives 0 for what a kernel did not declare.
std::string or_dash(double value, const std::string& text) { return value > 0 ? text : "-"; }

}  // namespace

std::string profile_table(const DeviceReport& report) {
  const keel_profile& whole = report.figures;
  std::string text = fmt::format("Profile of {} ({}): {} in the solver, {} of it in kernels\n", report.name,
                                 report.description, with_prefix(whole.seconds, "s"),
                                 with_prefix(whole.kernel_seconds, "s"));
  text += fmt::format("Measured roofs: {}, {} on 32 bits, {} on 64 bits\n",
                      with_prefix(whole.peak_bandwidth, "B/s"), with_prefix(whole.peak_operations_32, "op/s"),
                      with_prefix(whole.peak_operations_64, "op/s"));
  size_t width = std::string_view("Kernel").size();
  for (const DeviceReport::Kernel& kernel : report.kernels) width = std::max(width, kernel.name.size());
  const auto row = [&](const std::string& name, const std::array<std::string, 8>& cells) {
    text += fmt::format("{:{}} {:>8} {:>9} {:>6} {:>9} {:>10} {:>8} {:>8} {:>7}\n", name, width, cells[0],
                        cells[1], cells[2], cells[3], cells[4], cells[5], cells[6], cells[7]);
  };
  row("Kernel", {"Calls", "Time", "Share", "Bytes", "Operations", "Op/byte", "Roofline", "Useful"});
  for (const DeviceReport::Kernel& kernel : report.kernels) {
    const keel_kernel_profile& its = kernel.figures;
    row(kernel.name, {std::to_string(its.calls), with_prefix(its.seconds, "s"),
                      percent(report.share_of(kernel)), or_dash(its.bytes, with_prefix(its.bytes, "B")),
                      or_dash(its.operations, with_prefix(its.operations, "op")),
                      or_dash(its.intensity, fmt::format("{:.3g}", its.intensity)),
                      or_dash(its.roofline_share, percent(its.roofline_share)),
                      or_dash(its.useful_share, percent(its.useful_share))});
  }
  if (std::ranges::any_of(report.kernels,
                          [](const auto& kernel) { return kernel.figures.roofline_share > 1; }))
    text += "A kernel can pass 100% of the roofline if its data stays in a cache.\n";
  const auto bytes = [](uint64_t count) { return with_prefix(static_cast<double>(count), "B"); };
  return text + fmt::format("Traffic: {} from the host, {} to the host, {} to other devices\n{}\n",
                            bytes(whole.bytes_from_host), bytes(whole.bytes_to_host),
                            bytes(whole.bytes_to_devices), report.limit);
}

std::string profile_json(const std::vector<DeviceReport>& reports) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](auto value) { return value > 0 ? Json(value) : Json(); };
  Json devices = Json::array();
  for (const DeviceReport& report : reports) {
    Json kernels = Json::array();
    for (const auto& [name, its] : report.kernels) {
      kernels.push_back({{"name", name},
                         {"calls", its.calls},
                         {"seconds", its.seconds},
                         {"bytes", or_null(its.bytes)},
                         {"operations", or_null(its.operations)},
                         {"bits", or_null(its.bits)},
                         {"intensity", or_null(its.intensity)},
                         {"roofline_share", or_null(its.roofline_share)},
                         {"useful_share", or_null(its.useful_share)}});
    }
    const keel_profile& whole = report.figures;
    devices.push_back({{"name", report.name},
                       {"description", report.description},
                       {"seconds", whole.seconds},
                       {"kernel_seconds", whole.kernel_seconds},
                       {"peak_bandwidth", whole.peak_bandwidth},
                       {"peak_operations_32", whole.peak_operations_32},
                       {"peak_operations_64", whole.peak_operations_64},
                       {"bytes_from_host", whole.bytes_from_host},
                       {"bytes_to_host", whole.bytes_to_host},
                       {"bytes_to_devices", whole.bytes_to_devices},
                       {"limit", report.limit},
                       {"kernels", kernels}});
  }
  return Json{{"format_version", 1}, {"devices", devices}}.dump(2, ' ', false,
                                                                Json::error_handler_t::replace) +
         '\n';
}

void report_profile(const keel::api::Solver& solver, const keel::api::Context& context,
                    const std::string& stem) {
  std::vector<DeviceReport> reports;
  for (const keel_device_info& device : context.devices()) {
    const keel::api::Profile profile = solver.profile(static_cast<int32_t>(reports.size()));
    DeviceReport report{device.name, device.description, profile.limit, profile, {}};
    for (const keel_kernel_profile& kernel : profile.kernels) report.kernels.push_back({kernel.name, kernel});
    fmt::print("\n{}", profile_table(report));
    reports.push_back(std::move(report));
  }
  if (stem.empty()) return;
  StagedFile json(stem + ".json");
  TextOutput out(json.path(), stem + ".json");
  out.write(profile_json(reports));
  out.close();
  StagedFile picture(stem + ".png");
  profile_picture(reports).write_png(picture.path(), stem + ".png");
  json.commit();
  picture.commit();
}

}  // namespace tools
