// A module must have no undefined symbol, so this makes it need the scans and sorts.
#include <keel/algorithms.hpp>

void scan(const keel::Part& part, const keel::Buffer<int>& values) {
  keel::exclusive_scan(part, values.data(), values.size());
}
