// Starts MPI for `--mpi`. It is a module of its own, so that the command runs where there is no MPI.
#include "session.hpp"

#include <mpi.h>

namespace {

MPI_Comm world = MPI_COMM_NULL;

std::pair<int, const void*> start() {
  int threading = 0;
  int rank = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
  world = MPI_COMM_WORLD;
  MPI_Comm_rank(world, &rank);
  return {rank, &world};
}

std::string first_failure(const std::string& message) {
  int rank = 0;
  MPI_Comm_rank(world, &rank);
  int failed = message.empty() ? INT32_MAX : rank;
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, world);
  if (failed == INT32_MAX) return "";
  std::string text = message;
  text.resize(4096);
  MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, failed, world);
  return text.substr(0, text.find('\0'));
}

void stop() { MPI_Finalize(); }

}  // namespace

extern "C" KEEL_EXPORT const tools::MpiModule keel_command_mpi{start, first_failure, stop};
