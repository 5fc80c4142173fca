#include "core/context.hpp"

#include "core/device_list.hpp"
#include "core/os.hpp"

#include "core/text.hpp"
#include "cpu/cpu_device.hpp"

#include <algorithm>
#include <cmath>

#include <utility>

namespace keel {
namespace {

std::string default_cache_dir() {
  const std::string cache = os::environment("XDG_CACHE_HOME");
  const std::string home = os::environment("HOME");
  return cache.starts_with('/') ? cache + "/keel" : home.starts_with('/') ? home + "/.cache/keel" : "";
}

/// How one part, or one rank, fared.
struct Outcome {
  keel_status status = KEEL_OK;
  bool abandoned = false;
  std::string message;

  static Outcome of(const std::function<void()>& body) {
    Outcome outcome;
    outcome.status = status_of([&](const char* message) { outcome.message = message; }, body);
    outcome.abandoned = outcome.status != KEEL_OK && outcome.message == Abandoned().what();
    return outcome;
  }

  /// Throws the loss of a device, or else the first failure that is not merely the effect of another.
  static void throw_first(const std::vector<Outcome>& outcomes) {
    for (const Outcome& outcome : outcomes) {
      if (outcome.status == KEEL_ERROR_DEVICE_LOST) throw Error(outcome.status, outcome.message);
    }
    for (const bool abandoned : {false, true}) {
      for (const Outcome& outcome : outcomes) {
        if (outcome.status != KEEL_OK && outcome.abandoned == abandoned)
          throw Error(outcome.status, outcome.message);
      }
    }
  }
};

struct PartReport {
  PartPlace place;
  size_t hardware;
  double share;
};

}  // namespace

Context::Context(ContextOptions options)
    : options_(std::move(options)), cache_dir_(options_.cache_dir.value_or(default_cache_dir())) {
  open_network();
  std::vector<double> given_shares;
  together([&] {
    const auto& names = kTransportNames;
    if (options_.transport != "auto" && std::count(names.begin(), names.end(), options_.transport) == 0) {
      refuse("transport is " + options_.transport + "; expected one of: auto, host, swap, hybrid, kernel");
    }
    if (options_.threads < 0)
      refuse("threads is " + std::to_string(options_.threads) + "; expected at least 1");
    const int fair = std::max(1, usable_processors() / (network_ ? network_->machine_size() : 1));
    const int threads = options_.threads > 0 ? std::min(options_.threads, usable_processors()) : fair;
    DeviceList list = open_devices(options_.devices, threads, network_ ? network_->machine_rank() : 0,
                                   options_.check_seed, options_.pool);
    seats_ = std::move(list.seats);
    given_shares = std::move(list.shares);
    reason_ = std::move(list.reason);
    arrays_.emplace(seats_, threads);
    crew_.hire(static_cast<int>(seats_.size()));
  });
  for (const auto& seat : seats_) {
    log(KEEL_LOG_INFO, "device " + seat->name() + ", " + seat->description() + " (" + reason_ + ")");
  }
  place_parts(given_shares);
  together([&] {
    exchange_.emplace(seats_, first_part_, static_cast<int>(shares_.size()), network_.get(),
                      options_.transport, [&](const std::string& message) { log(KEEL_LOG_INFO, message); });
  });
  for (const auto& seat : seats_) {
    seat->set_counters({seat->counters().used, seat->counters().used, 0});
    seat->trim();
  }
}

void Context::open_network() {
  if (options_.mpi_comm == nullptr && options_.mpi_comm_fortran == nullptr) return;
  const auto path = os::module_directory() / "network-mpi.so";
  if (!exists(path))
    throw Error(KEEL_ERROR_UNAVAILABLE, "Keel's MPI modules (the package keel-mpi) are not installed");
  const auto* module = static_cast<const NetworkModule*>(os::load_symbol(path, "keel_mpi_network"));
  network_ = module->open(options_.mpi_comm, options_.mpi_comm_fortran);
}

void Context::place_parts(const std::vector<double>& given_shares) {
  std::vector<PartReport> mine;
  for (size_t i = 0; i < seats_.size(); ++i) {
    const Device& device = seats_[i]->device();
    const size_t hardware =
        std::hash<std::string>{}(seats_[i]->description() + std::to_string(device.threads()));
    mine.push_back({{rank(), device.id()}, hardware, given_shares.empty() ? 0 : given_shares[i]});
  }
  std::vector<PartReport> parts = all_gather(mine);
  const auto given =
      std::count_if(parts.begin(), parts.end(), [](const auto& part) { return part.share > 0; });
  const bool alike = std::all_of(parts.begin(), parts.end(),
                                 [&](const auto& part) { return part.hardware == parts[0].hardware; });
  if (given > 0 && given < std::ssize(parts)) refuse("give shares on every rank, or on none");
  if (given == 0 && !alike) {
    together([&] {
      for (size_t i = 0; i < seats_.size(); ++i) {
        const keel_device id = mine[i].place.device;
        const auto listings = std::count_if(mine.begin(), mine.end(),
                                            [&](const auto& part) { return same(part.place.device, id); });
        mine[i].share = measured_share(*seats_[i], cache_dir_) /
                        static_cast<double>(id.type == KEEL_DEVICE_CPU ? 1 : listings);
        log(KEEL_LOG_INFO, "share of " + seats_[i]->name() +
                               " by measured speed: " + std::to_string(std::lround(mine[i].share)));
      }
    });
    parts = all_gather(mine);
  }

  std::vector<PartPlace> places;
  for (const PartReport& part : parts) {
    places.push_back(part.place);
    shares_.push_back(part.share > 0 ? part.share : 1);
    first_part_ += part.place.rank < rank() ? 1 : 0;
  }
  if (!network_) return;
  std::vector<Device*> devices;
  for (const auto& seat : seats_) devices.push_back(&seat->device());
  const auto load = [](const char* module, const char* symbol) {
    return os::load_symbol(os::module_directory() / module, symbol);
  };
  log(KEEL_LOG_INFO, "transport between ranks: " + network_->connect(places, devices, load));
}

const Registry& Context::registry() {
  if (!registry_) {
    registry_.emplace(options_.plugin_path,
                      [&](const std::string& problem) { log(KEEL_LOG_WARNING, problem); });
  }
  return *registry_;
}

const Roofline& Context::roofline(int seat) {
  if (!rooflines_.contains(seat)) rooflines_[seat] = measured_roofline(*seats_[seat]);
  return rooflines_[seat];
}

void Context::log(int level, const std::string& message) const {
  if (options_.log) options_.log(level, message.c_str());
}

std::vector<std::string> Context::gather(const std::string& bytes) {
  return network_ ? network_->gather(bytes) : std::vector<std::string>{};
}

void Context::broadcast(void* data, size_t bytes) {
  auto* const memory = static_cast<char*>(data);
  if (network_) network_->all_gather({memory, rank() == 0 ? bytes : 0})[0].copy(memory, bytes);
}

void Context::together(const std::function<void()>& body) {
  if (!network_) return body();
  const Outcome mine = Outcome::of(body);
  if (mine.status != KEEL_OK) network_->raise_alarm();
  std::vector<Outcome> outcomes;
  for (const std::string& report :
       network_->all_gather(mine.status == KEEL_OK ? "" : std::to_string(mine.status) + " " + mine.message)) {
    if (report.empty()) continue;
    const size_t gap = report.find(' ');
    outcomes.push_back(
        Outcome::of([&] { throw Error(std::stoi(report.substr(0, gap)), report.substr(gap + 1)); }));
  }
  if (!outcomes.empty()) network_->recover();
  Outcome::throw_first(outcomes);
}

void Context::on_each_seat(const std::function<void(int)>& body) {
  together([&] {
    std::vector<Outcome> outcomes(seats_.size());
    const auto run = [&](int index) {
      outcomes[index] = Outcome::of([&] {
        const DeviceScope scope = seats_[index]->device().enter();
        body(index);
        seats_[index]->synchronize();
      });
      if (outcomes[index].status != KEEL_OK) exchange_->abandon();
    };
    crew_.run(std::cref(run));
    if (!exchange_->abandoned()) return;
    for (const auto& seat : seats_) outcomes.push_back(Outcome::of([&] { seat->synchronize(); }));
    exchange_->recover();
    for (const auto& [seat, memory] : std::exchange(late_releases_, {})) seat->release(memory);
    Outcome::throw_first(outcomes);
  });
}

void Context::release(Seat& seat, void* memory) {
  if (!exchange_->abandoned()) return seat.release(memory);
  const std::lock_guard lock(mutex_);
  late_releases_.emplace_back(&seat, memory);
}

}  // namespace keel
