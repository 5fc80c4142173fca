// Checks the tables that a plugin module offers, before anything relies on them.
#pragma once

#include <keel/plugin.h>
#include <keel/error.hpp>

#include <algorithm>
#include <set>
#include <span>
#include <tuple>
#include <vector>

namespace keel::detail {

struct SolverClasses : std::span<const keel_solver_class* const> {
  /// Whether a refusal by `update` has changed nothing. Headers without `host_size` asked that only for
  /// resizable inputs.
  bool refuse_cleanly;
};

inline constexpr std::string_view kCpuSuffix = ".cpu.so";

/// Empty unless the module is named NAME.cpu.so.
inline std::string cuda_path(const std::string& module) {
  return module.ends_with(kCpuSuffix) ? module.substr(0, module.size() - kCpuSuffix.size()) + ".cuda.so" : "";
}

/// A plugin's items are as large as its own headers made them.
inline std::vector<const keel_item*> items_of(const keel_solver_class& solver) {
  std::vector<const keel_item*> items(solver.item_count);
  const auto* bytes = reinterpret_cast<const char*>(solver.items);
  for (size_t i = 0; i < items.size(); ++i)
    items[i] = reinterpret_cast<const keel_item*>(bytes + i * solver.items->struct_size);
  return items;
}

/// Empty if there is nothing wrong.
inline std::string fault_of(const keel_item& item) {
  if (item.unit == nullptr || item.form == nullptr || item.fallback == nullptr || item.help == nullptr)
    return "has a NULL string; expected \"\" for none";
  if (item.role < KEEL_ROLE_OPTION || item.role > KEEL_ROLE_OUTPUT)
    return "has role " + std::to_string(item.role) + "; expected one of KEEL_ROLE_*";
  if (item.role == KEEL_ROLE_OUTPUT) return "";
  const bool option = item.role == KEEL_ROLE_OPTION;
  if (item.type == KEEL_TYPE_CHOICE && option)
    return *item.form == '\0' ? "is a choice with no values in `form`" : "";
  if (item.type != KEEL_TYPE_INT && item.type != KEEL_TYPE_REAL)
    return "has type " + std::to_string(item.type) +
           "; expected KEEL_TYPE_INT or _REAL, or for an option _CHOICE";
  if (item.minimum <= item.maximum) return "";
  return "has minimum " + number_text(item.minimum) + " and maximum " + number_text(item.maximum) +
         ", which no value meets";
}

inline std::string schema_fault(const keel_solver_class& solver) {
  constexpr size_t most_items = 10'000;
  constexpr size_t first_item_size = offsetof(keel_item, help) + sizeof(const char*);
  if (solver.item_count > most_items || (solver.item_count > 0 && solver.items == nullptr))
    return "has " + std::to_string(solver.item_count) + " items; expected an array of at most 10000";
  std::set<std::pair<bool, std::string_view>> seen;
  for (const keel_item* item : items_of(solver)) {
    const std::string place = "item " + std::to_string(seen.size() + 1);
    if (item->struct_size != solver.items->struct_size || item->struct_size < first_item_size ||
        item->struct_size > 4096 || item->struct_size % alignof(keel_item) != 0) {
      return "has struct_size " + std::to_string(item->struct_size) + " in " + place +
             "; expected sizeof(keel_item)";
    }
    if (item->name == nullptr || *item->name == '\0') return "has no name for " + place;
    const std::string fault = seen.emplace(item->role == KEEL_ROLE_OUTPUT, item->name).second
                                  ? fault_of(*item)
                                  : "is declared twice";
    if (!fault.empty()) return std::string("has a malformed schema: `") + item->name + "` " + fault;
  }
  return "";
}

inline std::string fault_of(const keel_solver_class& solver) {
  for (const auto& [present, member] : {std::pair{solver.help != nullptr, "help"},
                                        {solver.estimate != nullptr, "estimate"},
                                        {solver.prepare != nullptr, "prepare"},
                                        {solver.advance != nullptr, "advance"},
                                        {solver.reset != nullptr, "reset"},
                                        {solver.output_shape != nullptr, "output_shape"},
                                        {solver.read != nullptr, "read"},
                                        {solver.destroy != nullptr, "destroy"}}) {
    if (!present) return std::string("has NULL for `") + member + "`, which every solver needs";
  }
  return schema_fault(solver);
}

/// The solvers of the module at `path`, given the address of its `keel_plugin_entry`.
inline SolverClasses checked_solvers(void* entry, const std::string& path) {
  const auto reject = [&](const std::string& fault) { throw Error(KEEL_ERROR_UNAVAILABLE, path + fault); };
  const keel_plugin* plugin = nullptr;
  std::string failure = " offers no plugin: keel_plugin_entry returned NULL";
  status_of([&](const char* message) { failure = std::string(" threw from keel_plugin_entry: ") + message; },
            [&] { plugin = reinterpret_cast<decltype(&keel_plugin_entry)>(entry)(); });
  if (plugin == nullptr) throw Error(KEEL_ERROR_UNAVAILABLE, path + failure);
  const std::string cure = "; use a newer Keel, or build the plugin with this one's headers";
  if (plugin->abi != KEEL_PLUGIN_ABI) {
    reject(" has plugin ABI " + std::to_string(plugin->abi) + ", and this Keel has " +
           std::to_string(KEEL_PLUGIN_ABI) +
           (plugin->abi > KEEL_PLUGIN_ABI ? cure : "; expected KEEL_PLUGIN_ABI"));
  }
  if (plugin->struct_size < offsetof(keel_plugin, host_size))
    reject(" has struct_size " + std::to_string(plugin->struct_size) + "; expected sizeof(keel_plugin)");
  const bool has_host_size = plugin->struct_size > offsetof(keel_plugin, host_size);
  if (has_host_size && plugin->host_size > sizeof(keel_host)) {
    reject(" needs services that this Keel lacks (host_size " + std::to_string(plugin->host_size) +
           ", above " + std::to_string(sizeof(keel_host)) + ")" + cure);
  }
  if (plugin->solver_count > 1000 || (plugin->solver_count > 0 && plugin->solvers == nullptr))
    reject(" has " + std::to_string(plugin->solver_count) + " solvers; expected an array of at most 1000");

  const SolverClasses solvers{{plugin->solvers, plugin->solver_count}, has_host_size};
  std::set<std::string_view> names;
  for (const keel_solver_class* solver : solvers) {
    if (solver == nullptr || solver->struct_size < sizeof *solver || solver->name == nullptr ||
        *solver->name == '\0')
      throw Error(KEEL_ERROR_UNAVAILABLE, path + " has a solver table without its struct_size or its name");
    const std::string fault = names.insert(solver->name).second ? fault_of(*solver) : "is offered twice";
    if (!fault.empty()) reject(std::string(": solver `") + solver->name + "` " + fault);
  }
  return solvers;
}

/// The same solver among `others`, those of the CUDA module at `path`. Keel checks values against one schema
/// for both, and parts of both work together.
inline const keel_solver_class& twin_of(const keel_solver_class& solver, SolverClasses others,
                                        const std::string& path) {
  const std::string name = solver.name;
  const auto twin = std::ranges::find_if(others, [&](const auto* other) { return name == other->name; });
  if (twin == others.end())
    throw Error(KEEL_ERROR_UNAVAILABLE, path + " does not offer solver `" + name + "`; use device `cpu`");
  const auto meaning = [](const keel_item* item) {
    return std::tuple(std::string_view(item->name), item->role, item->type, item->flags,
                      std::string_view(item->type == KEEL_TYPE_CHOICE ? item->form : ""),
                      std::string_view(item->fallback), item->minimum, item->maximum);
  };
  const auto calls = [](const keel_solver_class& table) {
    return std::tuple(table.update == nullptr, table.state_name == nullptr, table.restore == nullptr);
  };
  const std::vector<const keel_item*> ours = items_of(solver);
  const std::vector<const keel_item*> theirs = items_of(**twin);
  const auto [mine, other] = std::ranges::mismatch(ours, theirs, {}, meaning, meaning);
  const keel_item* item = mine != ours.end() ? *mine : other != theirs.end() ? *other : nullptr;
  if (item == nullptr && calls(solver) == calls(**twin)) return **twin;
  throw Error(KEEL_ERROR_UNAVAILABLE,
              path + " differs from its CPU module in " +
                  (item != nullptr ? "`" + std::string(item->name) + "`" : "the optional calls") +
                  " of solver `" + name + "`; build both from one source");
}

}  // namespace keel::detail
