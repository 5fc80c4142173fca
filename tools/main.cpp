#include "commands.hpp"
#include "domains/command_line.hpp"
#include "fem/command_line.hpp"
#include "particles/command_line.hpp"
#include "placement_flags.hpp"
#include "run/command_line.hpp"
#include "view/command_line.hpp"

namespace {

/// CLI11 would take 010 for octal.
void read_integers_as_decimal(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    if (option->get_type_name().find("INT") == std::string::npos) continue;
    option->transform([](std::string text) {
      return text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
    });
  }
  for (CLI::App* inner : command.get_subcommands({})) read_integers_as_decimal(*inner);
}

int run(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "ultrasound")
    return tools::ultrasound_command(argc - 1, argv + 1);

  CLI::App app("Keel: GPU and CPU solvers behind one C API.", "keel");
  app.set_version_flag("--version", std::string("Keel ") + keel_version());
  app.require_subcommand(0, 1);
  tools::Placement placement;

  app.add_subcommand("ultrasound", "Run a job or a k-Wave input file; see keel ultrasound --help");
  app.add_subcommand("devices", "List the devices, and say which is the default")
      ->callback(tools::list_devices);

  std::string picture = "keel-demo.png";
  CLI::App* demo = app.add_subcommand("demo", "Simulate a focused source and draw its field");
  demo->add_option("-o,--output", picture, "The PNG to write")->capture_default_str();
  add_placement(*demo, placement);
  demo->callback([&] { tools::demo(placement, picture); });

  CLI::App* bench = app.add_subcommand("bench", "Time a solver")->require_subcommand(1);
  tools::UltrasoundBench ultrasound;
  CLI::App* timed =
      bench->add_subcommand("ultrasound", "Time the ultrasound step, beside k-Wave if given its path");
  timed->add_option(
      "cases", ultrasound.cases,
      "Such as 256x256x256 or 512x512:plain; scenarios are full, plain, array, plane and envelope");
  timed->add_option("--peer", ultrasound.peer, "A k-Wave binary to run on the same files");
  timed->add_option("--executor", ultrasound.executor, "auto, fused, cufft, simd or portable");
  timed->add_option("--seconds", ultrasound.seconds, "How long to time each case for")
      ->check(CLI::Range(0.001, 3600.0));
  add_placement(*timed, placement);
  timed->callback([&] { tools::bench_ultrasound(placement, ultrasound); });

  tools::add_fem_commands(app, *bench, placement);

  CLI::App* refire = bench->add_subcommand("refire", "Time a new transmit beside the run that follows it");
  add_placement(*refire, placement);
  refire->callback([&] { tools::bench_refire(placement); });

  std::string grid;
  CLI::App* exchange =
      bench->add_subcommand("exchange", "Time the transports, and predict steps on several GPUs");
  exchange->add_option("--grid", grid, "The grid to predict for, such as 512x512x512");
  exchange->add_flag("--mpi", placement.mpi, "Time the link between the ranks of mpirun instead");
  add_placement(*exchange, placement);
  exchange->callback([&] { tools::bench_exchange(placement, grid); });

  tools::add_domains_commands(app, *bench, placement);
  tools::add_particles_commands(app, *bench, placement);
  tools::add_run_commands(app, placement);
  tools::add_view_commands(app, placement);

  read_integers_as_decimal(app);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::CallForHelp();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return tools::exit_status_of([&] { return run(argc, argv); });
}
