#include "core/device_list.hpp"

#include "core/os.hpp"
#include "core/text.hpp"
#include "cpu/cpu_device.hpp"
#include "cpu/late_queues.hpp"

#include <keel/error.hpp>

#include <algorithm>

namespace keel {
namespace {

constexpr size_t kMaxDevices = 64;

/// Plain `cuda` has no index.
constexpr int kAnyGpu = -1;

std::unique_ptr<Device> open_gpu(int index, int turn) {
  const auto module = os::module_directory() / "backend-cuda.so";
  if (!exists(module))
    throw Error(KEEL_ERROR_UNAVAILABLE, "Keel's CUDA modules (the package keel-cuda) are not installed");
  const auto* backend = static_cast<const CudaBackend*>(os::load_symbol(module, "keel_cuda_backend"));
  const int count = backend->count();
  if (count == 0 || index >= count) {
    throw Error(KEEL_ERROR_UNAVAILABLE,
                "this machine has " + std::to_string(count) + " GPU(s), numbered from 0");
  }
  return backend->open(index == kAnyGpu ? turn % count : index);
}

std::unique_ptr<Device> open_named_gpu(const std::string& name, int turn) {
  const int index = name.starts_with("cuda:") ? parse_number<int>(name.substr(5)).value_or(kAnyGpu) : kAnyGpu;
  if (name != "cuda" && index < 0) {
    refuse("device `" + name + "` is unknown; expected cpu, cuda or cuda:N, separated by commas");
  }
  try {
    return open_gpu(index, turn);
  } catch (const Error& error) {
    throw Error(KEEL_ERROR_UNAVAILABLE, "device `" + name + "` is not available: " + error.what());
  }
}

/// Takes the shares off the entries.
std::vector<double> take_shares(std::vector<std::string>& entries) {
  std::vector<double> shares;
  for (std::string& entry : entries) {
    const std::vector<std::string> words = split(entry, '*');
    if (words.size() == 1) continue;
    const double share = parse_number<double>(words[1]).value_or(0);
    if (words.size() > 2 || !(share >= 1e-6 && share <= 1e6)) {
      refuse("device `" + entry + "` has a bad share; expected a number from 1e-6 to 1e6, as in cuda:0*4");
    }
    shares.push_back(share);
    entry = words[0];
  }
  if (!shares.empty() && shares.size() != entries.size())
    refuse("give a share for every device, or for none");
  return shares;
}

}  // namespace

DeviceList open_devices(const std::string& list, int threads, int turn, unsigned check_seed,
                        const PoolSettings& pool) {
  DeviceList result{{}, {}, "asked for"};
  const auto add = [&](std::unique_ptr<Device> device) {
    result.seats.push_back(std::make_unique<Seat>(std::move(device), pool));
  };
  if (list.empty()) {
    try {
      add(open_gpu(kAnyGpu, turn));
      result.reason = "a GPU is the default";
      return result;
    } catch (const Error& error) {
      result.reason = std::string("no GPU is usable: ") + error.what();
    }
  }

  std::string lower = list.empty() ? "cpu" : list;
  for (char& letter : lower)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  std::vector<std::string> entries = split(lower, ',');
  if (entries.size() > kMaxDevices) {
    refuse("the device list has " + std::to_string(entries.size()) + " entries; expected at most 64");
  }
  result.shares = take_shares(entries);
  const auto cpus = static_cast<int>(std::count(entries.begin(), entries.end(), "cpu"));
  const auto late = check_seed != 0 ? std::make_shared<LateQueues>(check_seed) : nullptr;
  for (const std::string& entry : entries) {
    add(entry == "cpu" ? open_cpu(std::max(1, threads / cpus), late) : open_named_gpu(entry, turn));
  }
  return result;
}

}  // namespace keel
