#include "core/os.hpp"

#include <keel/plugin.h>
#include <keel/error.hpp>
#include <keel/kernel.hpp>

#include <dlfcn.h>
#include <sys/mman.h>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>

#include <charconv>
#include <cstdlib>
#include <fstream>

namespace keel::os {
namespace {

/// The rest of the first line that starts with `key`, without the separator; empty if there is none.
std::string field(const char* path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const size_t start = line.find_first_not_of(" \t:", key.size());
    if (line.starts_with(key) && start != std::string::npos) return line.substr(start);
  }
  return "";
}

size_t number(const std::string& text, size_t otherwise) {
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

}  // namespace

std::string environment(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

std::string processor_name() {
  const std::string name = field("/proc/cpuinfo", "model name");
  return name.empty() ? "CPU" : name;
}

size_t free_memory() {
  const size_t machine = number(field("/proc/meminfo", "MemAvailable"), SIZE_MAX / 1024) * 1024;
  const size_t limit = number(field("/sys/fs/cgroup/memory.max", ""), SIZE_MAX);
  const size_t held = number(field("/sys/fs/cgroup/memory.stat", "anon "), 0);
  return smaller(machine, limit - smaller(held, limit));
}

void* allocate(size_t bytes) {
  // Passes along a grid's slow axes touch a new small page with every element.
  constexpr size_t huge_page = size_t{2} << 20;
  const size_t alignment = bytes >= huge_page ? huge_page : size_t{KEEL_ALIGNMENT};
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0) return nullptr;
  if (alignment == huge_page) madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return memory;
}

std::filesystem::path module_directory() {
  return std::filesystem::canonical(boost::dll::this_line_location()).parent_path() / "keel";
}

void* load_symbol(const std::filesystem::path& module, const char* symbol) {
  namespace mode = boost::dll::load_mode;
  try {
    boost::dll::shared_library library(module, mode::rtld_now | mode::rtld_local);
    void* address = &library.get<char>(symbol);
    // A reference that is never dropped: schemas, and exceptions in flight, point into the module.
    dlopen(module.c_str(), RTLD_NOW | RTLD_NOLOAD);
    return address;
  } catch (const std::exception& error) {
    throw Error(KEEL_ERROR_UNAVAILABLE, "cannot load " + module.string() + ": " + error.what());
  }
}

}  // namespace keel::os
