// Pairs the parts' sends with their receives, within a process and across ranks.
#pragma once

#include "exchange/network.hpp"
#include "exchange/route.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>

namespace keel {

class Exchange {
 public:
  /// `seats` are parts `first` onwards, of `parts` in all. `network` is null within one process.
  Exchange(const Seats& seats, int first, int parts, Network* network, const std::string& transport,
           const std::function<void(const std::string&)>& log);

  /// See `keel_host::exchange` and `keel_host::all_reduce`. Each part calls from its own thread.
  void run(int self, int stream, std::span<const keel_transfer> sends,
           std::span<const keel_transfer> receives);
  void all_reduce(int self, int stream, void* data, size_t count, keel_dtype dtype, int operation);

  /// Wakes every part that is waiting for another, here and on other ranks, with `Abandoned`.
  void abandon();
  /// While this holds, a part's memory may still be read by another that has not noticed yet.
  bool abandoned() const { return abandoned_; }
  /// Once no part is running any more.
  void recover();

 private:
  struct Offer {
    Block block;
    EventPtr ready;
  };

  /// One direction between two parts. The receiver takes offers, copies, and answers with receipts.
  struct Link {
    std::unique_ptr<Route> route;
    std::deque<Offer> offers;
    std::deque<EventPtr> receipts;
  };

  bool is_local(int part) const { return part >= first_ && part < first_ + static_cast<int>(seats_.size()); }
  Link& link(int from, int to) { return links_[(from - first_) * seats_.size() + (to - first_)]; }
  Block checked_block(const keel_transfer& transfer) const;
  void receive(int self, const keel_transfer& transfer, Stream& stream);

  template <class T>
  void post(std::deque<T>& box, T letter);
  template <class T>
  T take(std::deque<T>& box);

  const Seats& seats_;
  int first_;
  int parts_;
  Network* network_;
  std::vector<std::array<std::shared_ptr<char>, 2>> operands_;
  std::vector<Link> links_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace keel
