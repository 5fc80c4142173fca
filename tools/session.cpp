#include "session.hpp"

#include "io/system.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace tools {
namespace {

struct AlreadyReported {};

}  // namespace

int Placement::wanted_threads() const {
  const char* const given = std::getenv("OMP_NUM_THREADS");
  return threads == 0 && given != nullptr ? std::max(0, std::atoi(given)) : threads;
}

Placement Placement::quickest(bool small) const {
  Placement chosen = *this;
  if (small && devices.empty() && !mpi) chosen.devices = "cpu";
  return chosen;
}

void Session::run(const Placement& placement, const std::function<void(Session&)>& body) {
  if (placement.mpi && (placement.oversight.watch || !placement.oversight.replay.empty())) {
    keel::refuse(
        "--watch and --replay steer a run within one process; leave out --mpi, and list several devices "
        "with --devices");
  }
  Session session;
  session.oversight_ = placement.oversight;
  const void* communicator = nullptr;
  if (placement.mpi) {
    if (!exists(module_path("command-mpi.so")))
      throw std::runtime_error(
          "--mpi needs Keel's MPI modules (the package keel-mpi), which are not installed");
    session.mpi_ =
        static_cast<const MpiModule*>(load_symbol(module_path("command-mpi.so"), "keel_command_mpi"));
    std::tie(session.rank_, communicator) = session.mpi_->start();
  }
  const auto finish = [&] {
    session.context_.reset();
    if (session.mpi_ != nullptr) session.mpi_->stop();
  };
  try {
    session.open_context(placement, communicator);
    body(session);
  } catch (const std::exception&) {
    // The message goes out first: mpirun ends every rank as soon as one exits with a failure.
    if (session.leads()) exit_status_of([]() -> int { throw; });
    finish();
    throw AlreadyReported();
  }
  finish();
}

void Session::open_context(const Placement& placement, const void* communicator) {
  keel_context_config config = keel::api::Context::on(placement.devices.c_str());
  config.transport = placement.transport.c_str();
  config.plugin_path = placement.plugin_path.c_str();
  config.threads = placement.wanted_threads();
  config.mpi_comm = communicator;
  verbosity_ = leads() ? placement.verbosity : 0;
  config.log_data = &verbosity_;
  config.log = [](void* verbosity, int32_t level, const char* message) {
    if (level == KEEL_LOG_WARNING) {
      std::fprintf(stderr, "keel: warning: %s\n", message);
    } else if (level - KEEL_LOG_WARNING <= *static_cast<int*>(verbosity)) {
      std::puts(message);
    }
  };
  context_ = std::make_unique<keel::api::Context>(config);
}

void Session::together(const std::function<void()>& work) const {
  if (mpi_ == nullptr) return work();
  std::string failure;
  keel::status_of([&](const char* message) { failure = message; }, work);
  failure = mpi_->first_failure(failure);
  if (!failure.empty()) throw std::runtime_error(failure);
}

bool Session::leader_says(bool answer) const {
  return mpi_ == nullptr ? answer : !mpi_->first_failure(leads() && answer ? "yes" : "").empty();
}

std::string Session::device_summary() const {
  std::string text;
  for (const keel_device_info& device : context().devices()) {
    const std::string threads =
        device.device.type == KEEL_DEVICE_CPU ? fmt::format(", threads: {}", device.threads) : "";
    text += fmt::format("{}{} ({}{})", text.empty() ? "" : ", ", device.name, device.description, threads);
  }
  return text;
}

int exit_status_of(const std::function<int()>& command) {
  int status = 1;
  const auto report = [](const char* message) { std::fprintf(stderr, "keel: error: %s\n", message); };
  keel::status_of(report, [&] {
    try {
      status = command();
    } catch (const AlreadyReported&) {
    }
  });
  return status;
}

}  // namespace tools
