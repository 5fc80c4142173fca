// A list of devices, possibly across ranks, that runs solvers together.
#pragma once

#include "core/arrays.hpp"
#include "core/crew.hpp"
#include "core/registry.hpp"
#include "core/speeds.hpp"
#include "exchange/exchange.hpp"

#include <map>
#include <optional>

namespace keel {

struct ContextOptions {
  std::string devices;
  std::string plugin_path;
  std::optional<std::string> cache_dir;
  std::string transport = "auto";
  int threads = 0;
  unsigned check_seed = 0;
  PoolSettings pool;
  std::function<void(int, const char*)> log;
  const void* mpi_comm = nullptr;
  const int32_t* mpi_comm_fortran = nullptr;
};

class Context {
 public:
  explicit Context(ContextOptions options);

  /// This process's devices, which are parts `first_part()` onwards.
  const Seats& seats() const { return seats_; }
  int first_part() const { return first_part_; }
  /// One for each part, on all ranks.
  const std::vector<double>& shares() const { return shares_; }
  const std::string& reason() const { return reason_; }
  const std::string& cache_dir() const { return cache_dir_; }
  int rank() const { return network_ ? network_->rank() : 0; }

  bool spans_ranks() const { return shares_.size() > seats_.size(); }
  /// Held for each call on the context or its solvers, so that steering threads can tell when it is idle.
  const std::shared_ptr<std::recursive_mutex>& turn() const { return turn_; }

  Arrays& arrays() { return *arrays_; }
  Exchange& exchange() { return *exchange_; }
  const Registry& registry();
  /// Of one of this process's devices; measured at the first call.
  const Roofline& roofline(int seat);
  void log(int level, const std::string& message) const;

  /// Collective. Runs `body`; if it throws on any rank, the same error is thrown on all.
  void together(const std::function<void()>& body);
  /// Collective. Runs `body(seat)` for all seats at once, with their devices current, and waits for their
  /// streams. If one throws, the others are woken, and that error is thrown on all ranks.
  void on_each_seat(const std::function<void(int)>& body);
  /// Gives pool memory back, at once or as soon as no other part can be reading it.
  void release(Seat& seat, void* memory);

  /// Collective: every rank's `values`, in the order of the ranks.
  template <class T>
  std::vector<T> all_gather(const std::vector<T>& values) {
    if (!network_) return values;
    std::string bytes;
    for (const std::string& some :
         network_->all_gather({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)})) {
      bytes += some;
    }
    std::vector<T> all(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(all.data()), bytes.size());
    return all;
  }
  /// Collective: every rank's bytes on rank 0, and nothing on the others or within one process.
  std::vector<std::string> gather(const std::string& bytes);

  /// Collective: gives every rank the bytes of rank 0.
  void broadcast(void* data, size_t bytes);

 private:
  void open_network();
  void place_parts(const std::vector<double>& given_shares);

  ContextOptions options_;
  std::string cache_dir_;
  std::string reason_;
  Seats seats_;
  std::unique_ptr<Network> network_;
  int first_part_ = 0;
  std::vector<double> shares_;
  std::optional<Arrays> arrays_;
  std::optional<Exchange> exchange_;
  std::optional<Registry> registry_;
  std::map<int, Roofline> rooflines_;
  std::shared_ptr<std::recursive_mutex> turn_ = std::make_shared<std::recursive_mutex>();
  std::mutex mutex_;
  std::vector<std::pair<Seat*, void*>> late_releases_;
  Crew crew_;
};

}  // namespace keel
