#include "ultrasound/flags.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include <array>
#include <charconv>
#include <utility>

namespace tools {
namespace {

constexpr const char* kUsage =
    R"(Runs a job file, or a k-Wave input file as kspaceFirstOrder-OMP and -CUDA do.

Usage: keel ultrasound JOB.json -o OUT.h5 [options]
       keel ultrasound -i IN.h5 -o OUT.h5 [options]      (or keel-kspace, with the same options)

Outputs of a k-Wave file (--p_raw if none is given):
  -p, --p_raw   -u, --u_raw   --u_non_staggered_raw      time series at the sensors
  --p_rms  --p_max  --p_min   --u_rms  --u_max  --u_min  statistics at the sensors
  --p_max_all  --p_min_all    --u_max_all  --u_min_all   extremes over the whole grid
  --p_final  --u_final                                   the last field
  -s N                  first recorded step, from 1
  -c N                  deflate level, 0 to 9
  --copy_sensor_mask    copy the sensor mask to the output

Devices (a GPU if there is one, else the CPU):
  --devices LIST        such as cpu, cuda, or cuda:0,cuda:1
  -g N                  the same as --devices cuda:N
  -t N                  CPU threads; by default OMP_NUM_THREADS, else all
  --executor NAME       auto, fused, cufft, simd or portable
  --transport NAME      between devices: auto, host, swap, hybrid or kernel
  --mpi                 span the ranks of mpirun

Checkpoints (stop with status 0; the same command goes on):
  --checkpoint_file FILE
  --checkpoint_interval S     stop after S seconds of stepping
  --checkpoint_timesteps N    stop after N steps

Seeing and steering:
  --watch               serve a page from which to see and steer the run
  --watch-port N        its port; by default a free one
  --replay LOG          make the changes of a steered run's log again
  --profile             report each kernel's time and efficiency
  --profile-out STEM    also write the report to STEM.json and STEM.png

Other:
  --no_dispersion       leave out the dispersion of power-law absorption
  --benchmark N         take N steps, whatever the file says
  -r N                  report progress every N percent
  --verbose N           0, 1 or 2
  -h, --help, --version
)";

constexpr std::array kRecords{"p_raw",     "p_rms",     "p_max",     "p_min",   "p_max_all",
                              "p_min_all", "p_final",   "u_raw",     "u_rms",   "u_max",
                              "u_min",     "u_max_all", "u_min_all", "u_final", "u_non_staggered_raw"};

enum Code {
  kRecord = 256,
  kVerbose,
  kBenchmark,
  kCopyMask,
  kCheckpointFile,
  kCheckpointInterval,
  kCheckpointSteps,
  kVersion,
  kDevices,
  kExecutor,
  kTransport,
  kMpi,
  kNoDispersion,
  kWatch,
  kWatchPort,
  kReplay,
  kProfile,
  kProfileOut,
};

std::vector<option> long_options() {
  std::vector<option> options{{"verbose", required_argument, nullptr, kVerbose},
                              {"benchmark", required_argument, nullptr, kBenchmark},
                              {"copy_sensor_mask", no_argument, nullptr, kCopyMask},
                              {"checkpoint_file", required_argument, nullptr, kCheckpointFile},
                              {"checkpoint_interval", required_argument, nullptr, kCheckpointInterval},
                              {"checkpoint_timesteps", required_argument, nullptr, kCheckpointSteps},
                              {"help", no_argument, nullptr, 'h'},
                              {"version", no_argument, nullptr, kVersion},
                              {"devices", required_argument, nullptr, kDevices},
                              {"executor", required_argument, nullptr, kExecutor},
                              {"transport", required_argument, nullptr, kTransport},
                              {"mpi", no_argument, nullptr, kMpi},
                              {"no_dispersion", no_argument, nullptr, kNoDispersion},
                              {"watch", no_argument, nullptr, kWatch},
                              {"watch-port", required_argument, nullptr, kWatchPort},
                              {"replay", required_argument, nullptr, kReplay},
                              {"profile", no_argument, nullptr, kProfile},
                              {"profile-out", required_argument, nullptr, kProfileOut}};
  // Distinct codes, or getopt would take an ambiguous abbreviation for the first that it fits.
  for (int i = 0; i < std::ssize(kRecords); ++i)
    options.push_back({kRecords[i], no_argument, nullptr, 2 * kRecord + i});
  options.push_back({});
  return options;
}

int64_t number(const char* flag, int64_t least, int64_t most = INT32_MAX) {
  const std::string_view text = optarg;
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && end == text.end() && value >= least && value <= most) return value;
  keel::refuse(fmt::format("{} is {}; expected a whole number from {} to {}", flag, text, least, most));
}

void take(Flags& flags, int code) {
  switch (code) {
    case 'i': flags.input = optarg; break;
    case 'o': flags.output = optarg; break;
    case 'p': flags.records.insert("p_raw"); break;
    case 'u': flags.records.insert("u_raw"); break;
    case 's': flags.first_recorded = number("-s", 1); break;
    case 't': flags.placement.threads = static_cast<int>(number("-t", 1)); break;
    case 'g': flags.placement.devices = fmt::format("cuda:{}", number("-g", 0)); break;
    case 'c': flags.deflate = static_cast<int>(number("-c", 0, 9)); break;
    case 'r': flags.progress_percent = static_cast<int>(number("-r", 1, 100)); break;
    case kVerbose: flags.placement.verbosity = static_cast<int>(number("--verbose", 0, 2)); break;
    case kBenchmark: flags.steps = number("--benchmark", 1); break;
    case kCopyMask: flags.copy_sensor_mask = true; break;
    case kCheckpointFile: flags.checkpoint_file = optarg; break;
    case kCheckpointInterval: flags.checkpoint_seconds = number("--checkpoint_interval", 1); break;
    case kCheckpointSteps: flags.checkpoint_steps = number("--checkpoint_timesteps", 1); break;
    case kDevices: flags.placement.devices = optarg; break;
    case kExecutor: flags.executor = optarg; break;
    case kTransport: flags.placement.transport = optarg; break;
    case kMpi: flags.placement.mpi = true; break;
    case kNoDispersion: flags.no_dispersion = true; break;
    case kWatch: flags.placement.oversight.watch = true; break;
    case kWatchPort:
      flags.placement.oversight.port = static_cast<int>(number("--watch-port", 1, 65535));
      break;
    case kReplay: flags.placement.oversight.replay = optarg; break;
    case kProfile: flags.placement.oversight.profile = true; break;
    case kProfileOut: flags.placement.oversight.profile_stem = optarg; break;
    default: flags.records.insert(kRecords.at(code - 2 * kRecord));
  }
}

}  // namespace

std::optional<Flags> parse_flags(int argc, char** argv) {
  const std::vector<option> options = long_options();
  Flags flags;
  optind = 0;
  for (int code = 0; (code = getopt_long(argc, argv, ":i:o:pus:t:g:c:r:h", options.data(), nullptr)) != -1;) {
    if (code == 'h' || code == kVersion) {
      fmt::print("{}", code == 'h' ? kUsage : fmt::format("Keel {}\n", keel_version()));
      return std::nullopt;
    }
    if (code == '?' || code == ':') {
      const std::string word =
          optopt > 0 && optopt < kRecord ? fmt::format("-{:c}", optopt) : argv[optind - 1];
      keel::refuse(fmt::format("option {} {}; see --help", word,
                               code == ':' ? "needs a value" : "is unknown or ambiguous"));
    }
    take(flags, code);
  }
  // k-Wave ignores stray words, and some front ends pass empty ones.
  for (int i = optind; i < argc && flags.input.empty(); ++i) {
    if (*argv[i] != '\0' && !std::exchange(flags.job, argv[i]).empty())
      keel::refuse("give one job file at a time");
  }
  if (flags.input.empty() && flags.job.empty())
    keel::refuse("no input; give a job file, or a k-Wave file with -i, or see --help");
  if (!flags.job.empty() && (!flags.records.empty() || flags.first_recorded != 1 || flags.steps ||
                             flags.copy_sensor_mask || flags.no_dispersion)) {
    keel::refuse("a job file says itself what to simulate and record; leave out k-Wave's flags for that");
  }
  if (flags.output.empty()) keel::refuse("no output file; give one with -o, or see --help");
  if (flags.checkpoint_file.empty() == (flags.checkpoint_seconds || flags.checkpoint_steps)) {
    keel::refuse(
        "--checkpoint_file goes with --checkpoint_interval or --checkpoint_timesteps, and they with it");
  }
  if (flags.placement.oversight.port != 0 && !flags.placement.oversight.watch)
    keel::refuse("--watch-port requires --watch");
  if (flags.records.empty()) flags.records.insert("p_raw");
  return flags;
}

std::vector<std::string> output_names(const Flags& flags, int dimensions) {
  std::vector<std::string> names;
  for (std::string record : flags.records) {
    if (record.ends_with("_raw")) record.resize(record.size() - 4);
    if (record[0] == 'p') names.push_back(record);
    for (int c = 0; c < dimensions && record[0] == 'u'; ++c)
      names.push_back(fmt::format("u{}{}", "xyz"[c], record.substr(1)));
  }
  return names;
}

}  // namespace tools
