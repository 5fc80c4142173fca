#include "core/os.hpp"

#include <keel/plugin.h>
#include <keel/error.hpp>
#include <keel/kernel.hpp>

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <boost/dll/runtime_symbol_info.hpp>

#include <cfenv>
#include <charconv>
#include <cstdlib>
#include <cstring>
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

/// The system's loader maps what a module's headers promise, and dies of SIGBUS if the file ends before that.
void require_whole(const std::filesystem::path& module) {
  if (!is_regular_file(module)) throw std::runtime_error("there is no such file");
  std::ifstream file(module, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category());
  const auto read = [&](auto& record) {
    return !file.read(reinterpret_cast<char*>(&record), sizeof record).fail();
  };
  ElfW(Ehdr) header{};
  if (!read(header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_phentsize != sizeof(ElfW(Phdr)))
    throw std::runtime_error("it is not a shared library for this kind of machine");
  const uintmax_t size = file_size(module);
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (int i = 0; i < header.e_phnum; ++i) {
    ElfW(Phdr) segment{};
    if (!read(segment) ||
        (segment.p_filesz > 0 && (segment.p_offset > size || segment.p_filesz > size - segment.p_offset)))
      throw std::runtime_error("it is cut short, at " + std::to_string(size) +
                               " bytes; copy or build it again");
  }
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
  try {
    require_whole(module);
    // A module linked with -ffast-math changes the floating-point mode as it loads.
    std::fenv_t mode;
    std::fegetenv(&mode);
    // It is never closed: schemas, and exceptions in flight, point into it.
    void* const library = dlopen(module.c_str(), RTLD_NOW | RTLD_LOCAL);
    std::fesetenv(&mode);
    if (library == nullptr) throw std::runtime_error(dlerror());
    void* const address = dlsym(library, symbol);
    if (address == nullptr) throw std::runtime_error(std::string("it does not export ") + symbol);
    return address;
  } catch (const std::exception& error) {
    throw Error(KEEL_ERROR_UNAVAILABLE, "cannot load " + module.string() + ": " + error.what());
  }
}

}  // namespace keel::os
