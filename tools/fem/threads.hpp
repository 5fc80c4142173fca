#pragma once

#include "io/system.hpp"

#include <algorithm>
#include <future>
#include <thread>

namespace tools {

/// What the command was told by -t or OMP_NUM_THREADS, or 0. It is set before any file is read.
inline size_t file_threads = 0;

/// How many threads to read or write with, if there is enough work for `most`.
inline size_t threads_for(size_t most) {
  if (file_threads > 0) most = std::min(most, file_threads);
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
