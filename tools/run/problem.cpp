#include "run/problem.hpp"

#include "io/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace tools {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr const char* blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Numbers with commas between them, in rows with semicolons between them. Nothing, if the text is not that.
template <class T>
std::optional<Problem::Array> parse_list(const std::string& name, std::string_view text) {
  const auto numbers = std::make_shared<std::vector<T>>();
  keel::Index rows = 0;
  keel::Index width = 0;
  for (size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find_first_of(",;", start), text.size());
    std::string_view word = trimmed(text.substr(start, end - start));
    if (word.starts_with('+')) word.remove_prefix(1);
    const auto [stop, error] = std::from_chars(word.begin(), word.end(), numbers->emplace_back());
    if (error != std::errc() || stop != word.end()) return std::nullopt;
    if (end < text.size() && text[end] == ',') continue;
    if (++rows == 1) width = std::ssize(*numbers);
    if (std::ssize(*numbers) != rows * width) {
      keel::refuse(fmt::format("row {} of input `{}` has length {}; expected {}, like the first", rows, name,
                               std::ssize(*numbers) - (rows - 1) * width, width));
    }
    // A last semicolon starts no row, so that "1,2,3;" is a table of one.
    if (end + 1 == text.size()) break;
  }
  const bool table = text.find(';') != std::string_view::npos;
  return Problem::Array{table ? keel::View::of(numbers->data(), keel::kHost, {rows, width})
                              : keel::View::of(numbers->data(), keel::kHost, {width}),
                        numbers};
}

}  // namespace

std::pair<std::string, std::string> name_and_value(const std::string& text) {
  const size_t sign = std::min(text.find('='), text.size());
  return {std::string(trimmed(text.substr(0, sign))),
          std::string(trimmed(text.substr(std::min(sign + 1, text.size()))))};
}

const keel_item* settable(const keel::api::Solver& solver, const std::string& name) {
  for (const keel_item* item : solver.items()) {
    if (item->role != KEEL_ROLE_OUTPUT && name == item->name) return item;
  }
  return nullptr;
}

std::string plugin_path_entry(const std::string& path) {
  constexpr std::string_view cuda_suffix = ".cuda.so";
  std::error_code error;
  if (!std::filesystem::exists(path, error))
    keel::refuse("there is no " + path + "; expected a plugin's NAME.cpu.so, or a folder of plugins");
  std::string entry = std::filesystem::absolute(path);
  if (entry.find(':') != std::string::npos)
    keel::refuse("plugin path " + entry + " has a colon; expected none");
  if (!entry.ends_with(cuda_suffix)) return entry;
  return plugin_path_entry(entry.substr(0, entry.size() - cuda_suffix.size()) + ".cpu.so");
}

Problem::Problem(const keel::api::Solver& solver, const RunTask& task) {
  for (const std::string& setting : task.settings) {
    const auto [name, text] = name_and_value(setting);
    if (text.empty()) keel::refuse("--set is `" + setting + "`; expected NAME=VALUE");
    values.erase(name);
    arrays.erase(name);
    const keel_item* item = settable(solver, name);
    const bool input = item != nullptr && item->role == KEEL_ROLE_INPUT;
    const auto reals = input ? parse_list<double>(name, text) : std::nullopt;
    std::error_code error;
    if (!input || (reals && reals->view.rank == 1 && reals->view.size() == 1)) {
      values[name] = text.substr(text.starts_with('+') ? 1 : 0);
    } else if (reals) {
      const auto list = item->type == KEEL_TYPE_INT ? parse_list<int64_t>(name, text) : reals;
      if (!list) keel::refuse(fmt::format("input `{}` is {}; expected whole numbers", name, text));
      arrays[name] = *list;
    } else if (text.ends_with(".npy") || std::filesystem::exists(text, error)) {
      const auto file = std::make_shared<NpyArray>(text, true);
      arrays[name] = {file->view(), file};
      files.push_back(text);
    } else {
      keel::refuse(
          fmt::format("input `{}` is {}; expected an NPY file, a number, a list such as 1,2.5,3 or rows such "
                      "as '1,2;3,4'",
                      name, text));
    }
  }
  const keel_item* steps = settable(solver, "steps");
  if (task.steps && steps != nullptr && steps->role == KEEL_ROLE_OPTION)
    values.emplace("steps", std::to_string(*task.steps));
  for (const std::string& output : task.outputs) outputs.push_back(name_and_value(output).first);
}

void Problem::give_to(keel::api::Solver& solver) const {
  for (const auto& [name, text] : values) solver.set(name, text);
  for (const auto& [name, array] : arrays) solver.lend(name, array.view.tensor());
  for (const std::string& name : outputs) solver.request(name);
}

}  // namespace tools
