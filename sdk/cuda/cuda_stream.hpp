// Streams and events of the CUDA back end.
#pragma once

#include "core/device.hpp"

namespace keel {

std::unique_ptr<Stream> make_cuda_stream(int device);

/// The work queued so far on a cudaStream_t of `device`.
EventPtr mark_cuda_stream(int device, void* stream);

}  // namespace keel
