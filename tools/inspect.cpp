// The commands that say what there is: `devices`, `plugins` and `describe`.
#include "commands.hpp"

#include <fmt/format.h>

#include <cfloat>

namespace tools {
namespace {

void print_device(const keel_device_info& device) {
  const std::string threads =
      device.device.type == KEEL_DEVICE_CPU ? fmt::format(", {} threads", device.threads) : "";
  fmt::print("{:8}{}{}, {:.1f} GiB free\n", device.name, device.description, threads,
             static_cast<double>(device.available_bytes) / (1 << 30));
}

std::string values_of(const keel_item& item) {
  std::string text = item.type == KEEL_TYPE_CHOICE ? "" : item.type == KEEL_TYPE_INT ? "integer" : "real";
  const auto add = [&](const std::string& more) { text += (text.empty() ? "" : "; ") + more; };
  if (*item.form != '\0') add(item.form);
  const bool ranged = item.role != KEEL_ROLE_OUTPUT && item.type != KEEL_TYPE_CHOICE;
  if (ranged && item.minimum > -FLT_MAX)
    add(fmt::format("{} {:g}", (item.flags & KEEL_ITEM_ABOVE_MINIMUM) != 0 ? "above" : "at least",
                    item.minimum));
  if (ranged && item.maximum < FLT_MAX) add(fmt::format("at most {:g}", item.maximum));
  if (*item.fallback != '\0') add(fmt::format("default {}", item.fallback));
  if ((item.flags & KEEL_ITEM_REQUIRED) != 0) add("required");
  if ((item.flags & KEEL_ITEM_LIVE) != 0) add("live");
  if ((item.flags & KEEL_ITEM_RESIZABLE) != 0) add("may change shape");
  if ((item.flags & KEEL_ITEM_RESTARTS) != 0) add("restarts the run");
  if ((item.flags & KEEL_ITEM_ON_REQUEST) != 0) add("on request");
  for (size_t bar = 0; (bar = text.find('|')) != std::string::npos;) text.replace(bar, 1, ", ");
  return text;
}

/// Text that stays within a cell of a Markdown table.
std::string cell(std::string_view text) {
  std::string escaped;
  for (const char letter : text)
    escaped += letter == '|' ? "\\|" : std::string(1, letter == '\n' ? ' ' : letter);
  return escaped;
}

void print_row(const keel_item& item) {
  fmt::print("| `{}` | {} | {} | {} |\n", item.name, cell(item.unit), cell(values_of(item)), cell(item.help));
}

void print_flag(const keel_item& item) {
  fmt::print("  --{} {}={}  [{}{}{}]\n      {}\n", item.role == KEEL_ROLE_OUTPUT ? "out" : "set", item.name,
             item.role == KEEL_ROLE_OPTION  ? "VALUE"
             : item.role == KEEL_ROLE_INPUT ? "ARRAY"
                                            : "FILE.npy",
             item.unit, *item.unit != '\0' ? "; " : "", values_of(item), item.help);
}

Placement on_cpu(const std::string& plugin_path) {
  Placement placement{"cpu"};
  placement.plugin_path = plugin_path;
  return placement;
}

}  // namespace

int gpu_count() {
  for (int count = 0;; ++count) {
    try {
      const keel::api::Context context(fmt::format("cuda:{}", count).c_str());
    } catch (const keel::Error&) {
      return count;
    }
  }
}

void list_devices() {
  print_device(keel::api::Context("cpu").devices()[0]);
  for (int index = 0, count = gpu_count(); index < count; ++index)
    print_device(keel::api::Context(fmt::format("cuda:{}", index).c_str()).devices()[0]);
  const keel::api::Context chosen;
  fmt::print("default: {} ({})\n", chosen.devices()[0].name, chosen.devices()[0].reason);
}

void list_plugins(const std::string& plugin_path) {
  Session::run(on_cpu(plugin_path), [](const Session& session) {
    for (const keel_solver_info& solver : session.context().solvers()) {
      fmt::print("{:15} {}\n{:15} {}; {}\n", solver.name, solver.help, "",
                 solver.has_cuda != 0 ? "CPU and CUDA" : "CPU only", solver.path);
    }
  });
}

void describe_solver(const std::string& plugin_path, const std::string& name, bool markdown) {
  Session::run(on_cpu(plugin_path), [&](const Session& session) {
    const keel::api::Solver solver(session.context(), name);
    for (const keel_solver_info& info : session.context().solvers()) {
      if (name == info.name) fmt::print("{}Solver `{}`\n\n{}\n", markdown ? "# " : "", name, info.help);
    }
    for (const auto& [role, title] : {std::pair{KEEL_ROLE_OPTION, "Options"},
                                      {KEEL_ROLE_INPUT, "Inputs"},
                                      {KEEL_ROLE_OUTPUT, "Outputs"}}) {
      if (markdown) fmt::print("\n## {}\n\n| Name | Unit | Values | Meaning |\n|---|---|---|---|\n", title);
      if (!markdown) fmt::print("\n{}:\n", title);
      for (const keel_item* item : solver.items()) {
        if (item->role == role) (markdown ? print_row : print_flag)(*item);
      }
    }
  });
}

}  // namespace tools
