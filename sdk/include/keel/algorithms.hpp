// Scans and sorts on a part's device, queued on its compute stream. Link them with keel_add_plugin's
// ALGORITHMS.
#pragma once

#include <keel/buffer.hpp>

namespace keel {

/// Replaces each element by the sum of those before it. `T` is int or Index.
template <class T>
void exclusive_scan(const Part& part, T* data, Index count);

/// Sorts pairs by the lowest `bits` bits of their keys, keeping equal keys in order. The buffers may come
/// back holding other memory. `Key` is uint32_t or uint64_t.
template <class Key>
void sort_pairs(const Part& part, Buffer<Key>& keys, Buffer<uint32_t>& values, int bits);

}  // namespace keel
