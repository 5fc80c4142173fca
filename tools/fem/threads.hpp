#pragma once

#include "io/system.hpp"

#include <algorithm>
#include <future>
#include <thread>

namespace tools {

/// How many threads to read or write with, if there is enough work for `most`.
inline size_t threads_for(size_t most) {
  return std::clamp<size_t>(most, 1, std::max(1U, std::thread::hardware_concurrency()));
}

/// Starts `parse(path, the file's text)` on a thread of its own, so that a GPU can start up meanwhile.
template <class Parse>
auto read_ahead(const std::string& path, Parse parse) {
  return std::async(std::launch::async, [path, parse] {
    const auto [bytes, size] = map_file(path);
    return parse(path, {bytes.get(), size});
  });
}

}  // namespace tools
