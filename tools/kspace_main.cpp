// keel-kspace: stands in for k-Wave's binaries.
#include "commands.hpp"

int main(int argc, char** argv) {
  return tools::exit_status_of([&] { return tools::ultrasound_command(argc, argv); });
}
