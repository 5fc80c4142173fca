#include "bench/command_line.hpp"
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
  add_run_flags(*demo, placement);
  demo->callback([&] { tools::demo(placement, picture); });

  CLI::App& bench = tools::add_bench_command(app, placement);
  tools::add_fem_commands(app, bench, placement);
  tools::add_domains_commands(app, bench, placement);
  tools::add_particles_commands(app, bench, placement);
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
