#pragma once

#include "fem/scanner.hpp"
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

/// What `read(scanner)` gives for each run of the remaining lines, on several threads.
template <class Read>
auto read_in_pieces(const Scanner& text, const Read& read) {
  constexpr size_t least_bytes = size_t{1} << 20;
  const std::string_view body = text.rest();
  const size_t count = threads_for(body.size() / least_bytes);
  std::vector<std::future<decltype(read(text))>> readers;
  for (size_t piece = 1, begin = 0; piece <= count; ++piece) {
    const size_t end = std::min(body.size(), body.find('\n', body.size() * piece / count));
    readers.push_back(
        std::async(std::launch::async, read, text.part(text.position() + begin, text.position() + end)));
    begin = end;
  }
  std::vector<decltype(read(text))> pieces;
  pieces.reserve(count);
  for (auto& reader : readers) pieces.push_back(reader.get());
  return pieces;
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
