// `keel bench exchange`: times each transport, fits a model to it, and predicts steps on several GPUs.
#include "bench/step_time.hpp"
#include "commands.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace tools {
namespace {

constexpr std::array<int64_t, 6> kBytes{64, 4 << 10, 64 << 10, 1 << 20, 8 << 20, 64 << 20};

/// seconds = latency + bytes / bandwidth
struct Link {
  std::string name;
  double latency;
  double bandwidth;

  double seconds(double bytes) const { return latency + bytes / bandwidth; }
};

/// Least squares on the relative error, so that small and large blocks count alike.
Link fit(const std::string& name, const std::vector<double>& seconds) {
  double aa = 0;
  double ab = 0;
  double bb = 0;
  double a_sum = 0;
  double b_sum = 0;
  for (size_t i = 0; i < seconds.size(); ++i) {
    const double a = 1 / seconds[i];
    const double b = static_cast<double>(kBytes[i]) / seconds[i];
    aa += a * a, ab += a * b, bb += b * b, a_sum += a, b_sum += b;
  }
  return {name, (a_sum * bb - b_sum * ab) / (aa * bb - ab * ab),
          (aa * bb - ab * ab) / (b_sum * aa - a_sum * ab)};
}

double time_ring(const Session& session, int64_t bytes) {
  std::optional<keel::api::Solver> ring;
  session.together([&] { ring.emplace(session.context(), "exchange_ring"); });
  const int64_t steps = std::clamp<int64_t>((256 << 20) / bytes, 4, 200);
  ring->set("words", bytes / 4).prepare().advance(steps + 1);
  double best = HUGE_VAL;
  for (int round = 0; round < 3; ++round) {
    const Stopwatch clock;
    ring->advance(steps);
    best = std::min(best, clock.seconds() / static_cast<double>(steps));
  }
  const std::vector<float> origins = ring->read("origin");
  session.together([&] {
    for (int64_t part = 0; part < std::ssize(origins) && session.leads(); ++part) {
      if ((std::llround(origins[part]) + ring->steps_left().begin) % std::ssize(origins) != part)
        throw std::runtime_error("a block went astray");
    }
  });
  return best;
}

Link measure(const Session& session, const std::string& name) {
  std::vector<double> seconds;
  seconds.reserve(kBytes.size());
  for (const int64_t bytes : kBytes) seconds.push_back(time_ring(session, bytes));
  Link link = fit(name, seconds);
  if (!session.leads()) return link;
  fmt::print("{:<10}", name);
  for (size_t i = 0; i < seconds.size(); ++i)
    fmt::print(" {:>8.1f} {:>7.3g}", seconds[i] * 1e6, static_cast<double>(kBytes[i]) / seconds[i] / 1e9);
  fmt::print("   {:.1f} us + bytes / {:.4g} GB/s\n", link.latency * 1e6, link.bandwidth / 1e9);
  return link;
}

void print_header(const std::string& devices) {
  fmt::print(
      "Measured on {}\nEach device sends a block to the next at once: microseconds, and GB/s for each "
      "device.\n{:<10}",
      devices, "transport");
  for (const int64_t bytes : kBytes)
    fmt::print(" {:>16}", bytes < 1024 ? fmt::format("{} B", bytes) : fmt::format("{} KiB", bytes >> 10));
  fmt::print("   fitted model\n");
}

/// A full-physics step transposes 13 spectra in 6 exchanges. Each goes in chunks, of which all but one
/// overlap the computation.
double predicted_step(const kwave::Shape& grid, double one_device, int devices, const Link& link) {
  const double spectrum = 4.0 * static_cast<double>(grid[0] * grid[1] * (grid[2] + 2));
  const double block = spectrum / devices / devices;
  const double chunks = std::clamp(std::floor(block / (16 << 20)), 2.0, 4.0);
  const double talking = (devices - 1) * (6 * chunks * link.latency + 13 * block / link.bandwidth);
  const double computing = one_device / devices;
  return std::max(talking, computing) + std::min(talking, computing) / chunks;
}

void predict(const Link& best, Placement placement, const std::string& grid) {
  placement.devices = placement.devices.substr(0, placement.devices.find_first_of(",*"));
  Session::run(placement, [&](const Session& session) {
    const bench::UltrasoundCase problem(
        grid.empty() ? (placement.devices == "cpu" ? "128x128x128" : "512x512x512") : grid);
    const ScratchDirectory scratch;
    const double step = bench::time_step(session, problem, scratch / "input.h5", {}).milliseconds;
    fmt::print("\nFull physics on {} x {} x {} points takes {:.4g} ms a step on {}, measured.\n",
               problem.grid[2], problem.grid[1], problem.grid[0], step, session.device_summary());
    fmt::print(
        "PREDICTIONS, not measurements, in ms a step. Each link adds its nominal latency to that of "
        "transport `{}`,\n"
        "and has its nominal bandwidth, or that transport's if that is less.\n{:<32} {:>9} {:>9} {:>9}\n",
        best.name, "link", "2 devices", "4", "8");
    for (const Link& nominal : {Link{"NVLink 4, 360 GB/s", 2e-6, 360e9},
                                {"PCIe 5 x16, 50 GB/s", 3e-6, 50e9},
                                {"InfiniBand NDR, 45 GB/s", 5e-6, 45e9}}) {
      const Link link{"", nominal.latency + best.latency, std::min(nominal.bandwidth, best.bandwidth)};
      fmt::print("{:<32}", nominal.name);
      for (const int devices : {2, 4, 8})
        fmt::print(" {:>9.3g}", 1e3 * predicted_step(problem.grid, step / 1e3, devices, link));
      fmt::print("\n");
    }
  });
}

/// Every GPU, or else the default device twice.
std::string default_devices() {
  const int gpus = gpu_count();
  if (gpus == 0) return "cpu,cpu";
  std::string list = "cuda:0";
  for (int index = 1; index < std::max(2, gpus); ++index) list += fmt::format(",cuda:{}", index % gpus);
  return list;
}

}  // namespace

void bench_exchange(Placement placement, const std::string& grid) {
  placement.plugin_path = module_path("bench");
  if (placement.mpi) {
    return Session::run(placement, [](const Session& session) {
      if (session.leads()) print_header("ranks with " + session.device_summary());
      measure(session, "ranks");
    });
  }
  if (placement.devices.empty()) placement.devices = default_devices();
  if (keel::api::Context(placement.devices.c_str()).devices().size() < 2)
    keel::refuse("an exchange needs two devices or more, such as cuda:0,cuda:1");
  print_header(placement.devices);
  std::optional<Link> best;
  for (const char* transport : {"host", "swap", "hybrid", "kernel"}) {
    if (placement.transport != "auto" && placement.transport != transport) continue;
    Placement forced = placement;
    forced.transport = transport;
    // A transport that does not work here says so, and the others go on.
    exit_status_of([&] {
      Session::run(forced, [&](const Session& session) {
        const Link link = measure(session, transport);
        if (!best || link.seconds(kBytes.back()) < best->seconds(kBytes.back())) best = link;
      });
      return 0;
    });
  }
  if (!best) throw std::runtime_error("transport " + placement.transport + " could not be measured");
  predict(*best, placement, grid);
}

}  // namespace tools
