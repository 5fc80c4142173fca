// The flags of `keel bench`. Each solver family adds its own benchmarks to the command returned.
#pragma once

#include "commands.hpp"
#include "io/system.hpp"
#include "placement_flags.hpp"

namespace tools {

/// One that fails, as for lack of memory, does not keep the rest from running.
inline void run_every_benchmark(CLI::App& bench) {
  std::string failed;
  for (CLI::App* one : bench.get_subcommands({})) {
    std::printf("\n== keel bench %s\n", one->get_name().c_str());
    std::fflush(stdout);
    const auto run = [&] {
      one->parse(std::vector<std::string>{});
      return 0;
    };
    if (exit_status_of(run) != 0) failed += " " + one->get_name();
  }
  if (!failed.empty()) throw std::runtime_error("these benchmarks failed:" + failed);
}

inline CLI::App& add_bench_command(CLI::App& app, Placement& placement) {
  CLI::App& bench = *app.add_subcommand("bench", "Run every benchmark, or the one named");
  add_placement(*bench.require_subcommand(0, 1), placement);
  bench.callback([&bench] {
    if (bench.get_subcommands().empty()) run_every_benchmark(bench);
  });
  const auto add = [&](const char* name, const char* help, std::function<void()> run) {
    CLI::App* command = bench.add_subcommand(name, help)->callback(std::move(run));
    add_placement(*command, placement);
    return command;
  };

  const auto step = std::make_shared<UltrasoundBench>();
  CLI::App* ultrasound = add("ultrasound", "Time the ultrasound step, beside k-Wave if given its path",
                             [step, &placement] { bench_ultrasound(placement, *step); });
  ultrasound->add_option(
      "cases", step->cases,
      "Such as 256x256x256 or 512x512:plain; scenarios are full, plain, array, plane and envelope");
  for (CLI::App* command : {ultrasound, &bench})
    command->add_option("--peer", step->peer, "A k-Wave binary to run on the same files");
  ultrasound->add_option("--executor", step->executor, "auto, fused, cufft, simd or portable");
  ultrasound->add_option("--seconds", step->seconds, "How long to time each case for")
      ->check(CLI::Range(0.001, 3600.0));

  add("refire", "Time a new transmit beside the run that follows it",
      [&placement] { bench_refire(placement); });

  const auto grid = std::make_shared<std::string>();
  CLI::App* exchange = add("exchange", "Time the transports, and predict steps on several GPUs",
                           [grid, &placement] { bench_exchange(placement, *grid); });
  exchange->add_option("--grid", *grid, "The grid to predict for, such as 512x512x512");
  exchange->add_flag("--mpi", placement.mpi, "Time the link between the ranks of mpirun instead");

  const auto sizes = std::make_shared<std::vector<std::string>>();
  add("commands", "Time whole commands, with start-up, reading and writing",
      [sizes, &placement] { bench_commands(placement, *sizes); })
      ->add_option("sizes", *sizes, "By default small, and large on a GPU or medium on a CPU")
      ->check(CLI::IsMember({"small", "medium", "large"}));

  // These need Fortran and an HTTP client, and are built with the tests.
  for (const auto& [name, help] :
       {std::pair{"calls", "Time calls and whole features through C and through Fortran"},
        std::pair{"watch", "Time a run with and without --watch"}}) {
    const std::string program = this_program().parent_path() / (std::string("keel-bench-") + name);
    if (std::filesystem::exists(program))
      add(name, help, [program, &placement] { bench_program(placement, program); });
  }
  return bench;
}

}  // namespace tools
