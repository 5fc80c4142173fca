#include "exchange/exchange.hpp"

#include <map>

namespace keel {
namespace {

/// How much of each part's array an all-reduce gathers at once.
constexpr size_t kOperandBytes = size_t{16} << 10;

}  // namespace

Exchange::Exchange(const Seats& seats, int first, int parts, Network* network, const std::string& transport,
                   const std::function<void(const std::string&)>& log)
    : seats_(seats), first_(first), parts_(parts), network_(network), links_(seats.size() * seats.size()) {
  std::map<std::string, RouteChoice> chosen;
  for (size_t from = 0; from < seats.size(); ++from) {
    for (size_t to = 0; to < seats.size(); ++to) {
      RouteChoice choice{Transport::kernel};
      if (from != to) {
        const std::string pair = seats[from]->name() + " to " + seats[to]->name();
        if (!chosen.contains(pair)) {
          chosen[pair] = choose_route(*seats[from], *seats[to], transport);
          log("transport from " + pair + ": " + kTransportNames[static_cast<size_t>(chosen[pair].transport)]);
        }
        choice = chosen[pair];
      }
      links_[from * seats.size() + to].route = std::make_unique<Route>(*seats[from], *seats[to], choice);
    }
  }
  for (size_t seat = 0; seat < seats.size() && parts > 1; ++seat) {
    // One for each stream.
    const size_t bytes = parts * kOperandBytes;
    operands_.push_back({seats[seat]->allocate_scoped(bytes), seats[seat]->allocate_scoped(bytes)});
  }
}

template <class T>
void Exchange::post(std::deque<T>& box, T letter) {
  const std::lock_guard lock(mutex_);
  box.push_back(std::move(letter));
  posted_.notify_all();
}

template <class T>
T Exchange::take(std::deque<T>& box) {
  std::unique_lock lock(mutex_);
  posted_.wait(lock, [&] { return abandoned_ || !box.empty(); });
  if (abandoned_) throw Abandoned();
  T letter = std::move(box.front());
  box.pop_front();
  return letter;
}

Block Exchange::checked_block(const keel_transfer& transfer) const {
  if (transfer.peer < 0 || transfer.peer >= parts_) {
    refuse("a transfer names part " + std::to_string(transfer.peer) + " of " + std::to_string(parts_));
  }
  if (transfer.data == nullptr || transfer.rows == 0 || transfer.row_bytes == 0 ||
      (transfer.rows > 1 && transfer.pitch < transfer.row_bytes)) {
    refuse("a transfer is empty, or its rows overlap");
  }
  return {static_cast<char*>(transfer.data), transfer.row_bytes, transfer.rows,
          transfer.rows > 1 ? transfer.pitch : transfer.row_bytes};
}

void Exchange::receive(int self, const keel_transfer& transfer, Stream& stream) {
  const Block target = checked_block(transfer);
  Link& from = link(transfer.peer, self);
  const Offer offer = take(from.offers);
  if (offer.block.rows != target.rows || offer.block.row_bytes != target.row_bytes) {
    const auto text = [](Block block) {
      return std::to_string(block.rows) + " x " + std::to_string(block.row_bytes);
    };
    throw Error(KEEL_ERROR_SOLVER, "part " + std::to_string(transfer.peer) + " sent " + text(offer.block) +
                                       " bytes where part " + std::to_string(self) + " expected " +
                                       text(target));
  }
  from.route->move(target, offer.block, offer.ready, stream);
}

void Exchange::run(int self, int stream_index, std::span<const keel_transfer> sends,
                   std::span<const keel_transfer> receives) try {
  Stream& stream = seats_[self - first_]->stream(stream_index);
  std::vector<RemoteBlock> outgoing;
  std::vector<RemoteBlock> incoming;
  const EventPtr ready = sends.empty() ? nullptr : stream.mark();
  for (const keel_transfer& send : sends) {
    const Block block = checked_block(send);
    if (is_local(send.peer)) {
      post(link(self, send.peer).offers, {block, ready});
    } else {
      outgoing.push_back({send.peer, block});
    }
  }
  for (const keel_transfer& transfer : receives) {
    if (is_local(transfer.peer)) {
      receive(self, transfer, stream);
    } else {
      incoming.push_back({transfer.peer, checked_block(transfer)});
    }
  }
  const EventPtr received = receives.size() > incoming.size() ? stream.mark() : nullptr;
  for (const keel_transfer& transfer : receives) {
    if (is_local(transfer.peer)) post(link(transfer.peer, self).receipts, received);
  }
  if (!outgoing.empty() || !incoming.empty()) network_->transfer(self, stream, outgoing, incoming);
  for (const keel_transfer& send : sends) {
    if (is_local(send.peer)) stream.wait(take(link(self, send.peer).receipts));
  }
} catch (...) {
  abandon();
  throw;
}

void Exchange::all_reduce(int self, int stream, void* data, size_t count, keel_dtype dtype, int operation) {
  const bool known =
      same(dtype, dtype_of<float>()) || same(dtype, dtype_of<double>()) || same(dtype, dtype_of<int64_t>());
  if (!known || operation < KEEL_REDUCE_SUM || operation > KEEL_REDUCE_MAX) {
    refuse("all_reduce takes the sum, minimum or maximum of float32, float64 or int64");
  }
  if (parts_ == 1) return;
  const size_t element = dtype.bits / 8;
  char* const operands = operands_[self - first_].at(stream).get();
  for (size_t done = 0; done < count * element; done += kOperandBytes) {
    const size_t bytes = smaller(kOperandBytes, count * element - done);
    char* const piece = static_cast<char*>(data) + done;
    std::vector<keel_transfer> sends;
    std::vector<keel_transfer> receives;
    for (int peer = 0; peer < parts_; ++peer) {
      sends.push_back({peer, piece, bytes, 1, bytes});
      receives.push_back({peer, operands + peer * bytes, bytes, 1, bytes});
    }
    run(self, stream, sends, receives);
    seats_[self - first_]->stream(stream).reduce(
        {piece, operands, static_cast<Index>(bytes / element), parts_, dtype, operation});
  }
}

void Exchange::abandon() {
  {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    posted_.notify_all();
  }
  if (network_ != nullptr) network_->raise_alarm();
}

void Exchange::recover() {
  for (Link& link : links_) {
    link.offers.clear();
    link.receipts.clear();
  }
  abandoned_ = false;
}

}  // namespace keel
