// What the core needs from the optional module that joins the ranks of a parallel job.
#pragma once

#include "core/device.hpp"

#include <keel/error.hpp>

#include <functional>
#include <span>

namespace keel {

/// Thrown in a part that was waiting for another that failed. That other failure is the one to report.
struct Abandoned : Error {
  Abandoned() : Error(KEEL_ERROR_SOLVER, "another device failed") {}
};

/// A block going to, or coming from, a part on another rank.
struct RemoteBlock {
  int peer;
  Block block;
};

/// Where a part lives.
struct PartPlace {
  int rank;
  keel_device device;
};

/// The address of a symbol in one of Keel's own modules. Throws if that cannot be loaded.
using ModuleLoader = void* (*)(const char* module, const char* symbol);

class Network {
 public:
  virtual ~Network() = default;
  virtual int rank() const = 0;
  /// This rank's number among those on its machine, and their count.
  virtual int machine_rank() const = 0;
  virtual int machine_size() const = 0;

  /// Collective, between the parts' calls: every rank's bytes, on every rank or on rank 0 alone.
  virtual std::vector<std::string> all_gather(const std::string& bytes) = 0;
  virtual std::vector<std::string> gather(const std::string& bytes) = 0;

  /// Collective. `devices` are those of this rank's parts. Returns the name of the transport.
  virtual std::string connect(const std::vector<PartPlace>& parts, const std::vector<Device*>& devices,
                              ModuleLoader load) = 0;
  /// Moves one part's blocks, after the work on `stream`, and blocks until done.
  /// Throws `Abandoned` once any rank has raised the alarm.
  virtual void transfer(int self, Stream& stream, std::span<const RemoteBlock> sends,
                        std::span<const RemoteBlock> receives) = 0;
  virtual void raise_alarm() = 0;
  /// Collective, after a failure: drops every message that is still under way.
  virtual void recover() = 0;
};

/// What the MPI module exports, as `keel_mpi_network`. One of the two handles is given.
struct NetworkModule {
  std::unique_ptr<Network> (*open)(const void* comm, const int32_t* fortran_comm);
};

}  // namespace keel
