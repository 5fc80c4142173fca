// Reads and writes arrays wherever they live: on the host, or on any of a context's devices.
#pragma once

#include "core/seat.hpp"

namespace keel {

/// A caller's tensor, checked, with its axes in C order and complex elements as pairs.
View checked_view(const keel_tensor& tensor, bool fortran_order, const std::string& name);

class Arrays {
 public:
  Arrays(const Seats& seats, int threads);

  /// Throws unless the view is in host memory or on one of the devices.
  void require_reachable(const View& view, const std::string& name) const;
  /// Blocks. The shapes must fit. `near` is the seat whose thread is calling, or any seat between calls.
  void copy(const View& to, const View& from, Seat& near);
  Extremes survey(const View& values);

 private:
  Seat& seat_of(keel_device device, Seat& near) const;
  void convert(const View& to, const View& from, Seat& near);

  const Seats& seats_;
  std::unique_ptr<Device> host_;
  std::unique_ptr<Stream> host_stream_;
  /// Parts copy at the same time, and may all need the seat on which a caller's array lies.
  std::recursive_mutex mutex_;
};

}  // namespace keel
