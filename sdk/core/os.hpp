// Everything that the core asks of the operating system.
#pragma once

#include <filesystem>
#include <string>

namespace keel::os {

/// Empty if unset.
std::string environment(const char* name);
std::string processor_name();
/// What this process could still take without swapping, within its control group's limit.
size_t free_memory();
/// Null if there is no room. Free with `std::free`.
void* allocate(size_t bytes);

/// The directory that holds Keel's modules, beside the library.
std::filesystem::path module_directory();
/// Loads a module with immediate binding, for good, and returns the address of `symbol` in it.
void* load_symbol(const std::filesystem::path& module, const char* symbol);

}  // namespace keel::os
