#include "timed_pass.hpp"

#include <keel/algorithms.hpp>
#include <keel/for_each.hpp>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

namespace keel {
namespace {

namespace cub = CUB_NS_QUALIFIER;

/// CUB's calls are made twice: to ask for memory, and to work in it.
template <class Call>
void with_scratch(const Part& part, const char* action, Call call) {
  size_t bytes = 0;
  check_cuda(call(nullptr, bytes), action);
  const Buffer<char> scratch(part, static_cast<Index>(bytes));
  check_cuda(call(scratch.data(), bytes), action);
}

}  // namespace

template <class T>
void exclusive_scan(const Part& part, T* data, Index count) {
  if (count == 0) return;
  const Timed timed = timed_pass(part, "scan", count, sizeof(T));
  with_scratch(part, "scan", [&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, data, data, count, cuda_stream(part));
  });
}

template <class Key>
void sort_pairs(const Part& part, Buffer<Key>& keys, Buffer<uint32_t>& values, int bits) {
  if (keys.size() < 2 || bits == 0) return;
  if (keys.size() > UINT32_MAX)
    refuse("cannot sort " + std::to_string(keys.size()) + " items on one device; the limit is 2^32 - 1");
  const Timed timed = timed_pass(part, "sort", keys.size(), sizeof(Key) + sizeof(uint32_t));
  Buffer<Key> other_keys(part, keys.size());
  Buffer<uint32_t> other_values(part, keys.size());
  cub::DoubleBuffer<Key> key_pair(keys.data(), other_keys.data());
  cub::DoubleBuffer<uint32_t> value_pair(values.data(), other_values.data());
  with_scratch(part, "sort", [&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, key_pair, value_pair,
                                           static_cast<uint32_t>(keys.size()), 0, bits, cuda_stream(part));
  });
  if (key_pair.selector != 0) keys.swap(other_keys);
  if (value_pair.selector != 0) values.swap(other_values);
}

template void exclusive_scan(const Part&, int*, Index);
template void exclusive_scan(const Part&, Index*, Index);
template void sort_pairs(const Part&, Buffer<uint32_t>&, Buffer<uint32_t>&, int);
template void sort_pairs(const Part&, Buffer<uint64_t>&, Buffer<uint32_t>&, int);

}  // namespace keel
