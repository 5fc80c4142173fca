// The ways in which bytes get from one device of a process to another.
#pragma once

#include "core/seat.hpp"

namespace keel {

enum class Transport {
  host,    ///< Through pinned host memory, in pipelined chunks.
  swap,    ///< A copy engine writes straight into the receiver's spare buffer.
  hybrid,  ///< Both of those at once.
  kernel,  ///< The receiver's threads read the sender's memory, packing as they go.
};

inline constexpr std::array kTransportNames{"host", "swap", "hybrid", "kernel"};

struct RouteChoice {
  Transport transport = Transport::host;
  /// The part of a hybrid transfer that goes through the host.
  double staged_share = 0.25;
};

/// One direction between two seats. Only the receiving seat's thread uses it.
class Route {
 public:
  Route(Seat& from, Seat& to, RouteChoice choice) : from_(from), to_(to), choice_(choice) {}

  /// Queues a copy that starts after `ready` and after the work on `stream`, one of the receiver's.
  /// Later work on `stream` follows it.
  void move(Block to, Block from, const EventPtr& ready, Stream& stream);

 private:
  /// Returns the point at which the copy is complete.
  EventPtr stage(Block to, Block from, const EventPtr& ready, const EventPtr& room);

  struct Stage {
    std::shared_ptr<char> memory;
    EventPtr emptied;
  };

  Seat& from_;
  Seat& to_;
  RouteChoice choice_;
  std::array<Stage, 2> stages_;
  size_t turn_ = 0;
  // After the stages, so that the streams have drained before their memory goes.
  std::unique_ptr<Stream> outward_;
  std::unique_ptr<Stream> inward_;
};

/// Sends a pattern through pool memory by each transport that `wanted` allows ("auto" allows all), and takes
/// the fastest by which it arrives whole. Between unlike back ends the only transport is `host`.
RouteChoice choose_route(Seat& from, Seat& to, const std::string& wanted);

}  // namespace keel
