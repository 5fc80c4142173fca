// Results that are slow to make and safe to lose, kept in the context's cache directory.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

namespace keel {

/// The text stored under `key`, or else `make()`, which is then stored. An entry holds its whole key and a
/// checksum, and is written under a temporary name and renamed. So a cache that is corrupt, read-only or
/// shared between processes costs only the time of `make`. An empty `directory` turns caching off.
template <class Make>
std::string cached(const std::filesystem::path& directory, const std::string& key, Make make) {
  if (directory.empty()) return make();
  const auto digest = [](const std::string& text) { return std::to_string(std::hash<std::string>{}(text)); };
  const std::filesystem::path path = directory / digest(key);

  std::ostringstream stored;
  stored << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string entry = stored.str();
  const size_t line_end = entry.find('\n', key.size());
  if (entry.starts_with(key) && line_end != std::string::npos) {
    std::string value = entry.substr(line_end + 1);
    if (entry.substr(key.size(), line_end - key.size()) == digest(value)) return value;
  }

  std::string value = make();
  std::error_code ignored;
  std::filesystem::create_directories(directory, ignored);
  const std::string temporary = path.string() + ".new" + std::to_string(std::random_device{}());
  std::ofstream(temporary, std::ios::binary) << key << digest(value) << '\n' << value;
  std::filesystem::rename(temporary, path, ignored);
  std::filesystem::remove(temporary, ignored);
  return value;
}

}  // namespace keel
