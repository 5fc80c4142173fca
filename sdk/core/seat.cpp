#include "core/seat.hpp"

#include "core/text.hpp"

#include <keel/error.hpp>

namespace keel {

std::string device_name(keel_device device) {
  return device.type == KEEL_DEVICE_CPU ? "cpu" : "cuda:" + std::to_string(device.id);
}

Seat::Seat(std::unique_ptr<Device> device, PoolSettings pool)
    : device_(std::move(device)),
      name_(device_name(device_->id())),
      description_(device_->description()),
      streams_{device_->make_stream(), device_->make_stream()},
      pool_(std::move(pool)) {}

Seat::~Seat() {
  while (!blocks_.empty()) release(blocks_.begin()->first);
}

void Seat::synchronize() const {
  for (const auto& stream : streams_) stream->synchronize();
}

void* Seat::allocate(size_t bytes, bool queued) {
  if (bytes == 0) return nullptr;
  const auto too_much = [&](const char* limit, size_t left) {
    return Error(KEEL_ERROR_MEMORY, "cannot allocate " + byte_text(static_cast<double>(bytes)) + " on " +
                                        name_ + ": " + limit + " " + byte_text(static_cast<double>(left)) +
                                        " left");
  };
  const size_t size = round_up<size_t>(bytes, KEEL_ALIGNMENT);
  if (size < bytes || size > budget_left()) throw too_much("the budget has", budget_left());
  void* memory = pool_.allocate ? pool_.allocate(device_->id(), size)
                 : queued       ? device_->allocate_on(stream(), size)
                                : device_->allocate(size);
  if (memory == nullptr) {
    throw too_much(pool_.allocate ? "the host's allocator refused, with" : "the device has",
                   device_->free_bytes());
  }
  blocks_[memory] = {size, queued && !pool_.allocate};
  counters_.used += size;
  counters_.peak = larger(counters_.peak, counters_.used);
  ++counters_.allocations;
  if (reinterpret_cast<uintptr_t>(memory) % KEEL_ALIGNMENT != 0) {
    release(memory);
    refuse("the host's allocator returned memory that is not aligned to 256 bytes");
  }
  if (pool_.poison) {
    stream().fill(memory, 0xff, size);
    stream().synchronize();
  }
  return memory;
}

void Seat::release(void* memory) noexcept {
  const auto block = blocks_.find(memory);
  if (block == blocks_.end()) return;
  const size_t bytes = block->second.bytes;
  const bool queued = block->second.queued;
  // A lost device fails to synchronise, and its memory must go all the same.
  status_of([](const char*) {}, [&] { queued ? device_->release_on(stream(), memory) : synchronize(); });
  if (pool_.release) {
    pool_.release(device_->id(), memory, bytes);
  } else if (!queued) {
    device_->release(memory);
  }
  counters_.used -= bytes;
  blocks_.erase(block);
}

void Seat::trim() noexcept {
  status_of([](const char*) {}, [&] { synchronize(); });
  device_->trim(2 * counters_.used);
}

std::shared_ptr<char> Seat::allocate_scoped(size_t bytes) {
  return {static_cast<char*>(allocate(bytes)), [this](char* memory) { release(memory); }};
}

}  // namespace keel
