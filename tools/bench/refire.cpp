// `keel bench refire`: what a new transmit costs beside the run that follows it.
#include "commands.hpp"
#include "io/system.hpp"

#include <fmt/format.h>

namespace tools {

void bench_refire(const Placement& placement) {
  constexpr int elements = 128;
  constexpr int samples = 200;
  constexpr int transmits = 1000;
  Session::run(placement, [&](const Session& session) {
    const std::vector<double> centre{1e-3, 5.35e-3, 5.35e-3};
    const std::vector<float> signals(size_t{samples} * elements, 1);
    std::vector<double> focus{8e-3, 5e-3, 5e-3};
    keel::api::Solver solver(session.context(), "ultrasound");
    // With its absorbing layer, the grid is 128 points each way.
    solver.set("Nx", 108)
        .set("Ny", 108)
        .set("Nz", 108)
        .set("dx", 1e-4)
        .set("Nt", 1000)
        .set("c0", 1540)
        .set("rho0", 1000);
    solver.set("array", "linear")
        .set("array_elements", elements)
        .set("array_pitch", 8e-5)
        .set("element_height", 4e-3);
    solver.lend("element_position", centre).set("signal_rate", 4e7).request("p_elements");
    const auto refire = [&] {
      solver.lend("focus", focus).lend("element_signal", signals, {samples, elements});
    };
    refire();
    solver.prepare().advance(2).reset();

    Stopwatch clock;
    solver.run();
    const double run = clock.lap();
    const uint64_t pool = session.context().devices()[0].used_bytes;
    const size_t process = peak_memory_bytes();
    for (int transmit = 0; transmit < transmits; ++transmit) {
      focus[1] += 1e-6;
      refire();
      solver.reset();
    }
    const double each = clock.lap() / transmits;
    fmt::print(
        "{}: 128^3 points, {} elements\n1000 steps: {:.4g} ms\nnew focus, new signals and reset: {:.3g} ms, "
        "{:.2g}% of that\n",
        session.device_summary(), elements, 1e3 * run, 1e3 * each, 100 * each / run);
    fmt::print("over {} transmits, the pool grew by {} bytes and the process's peak by {}\n", transmits,
               session.context().devices()[0].used_bytes - pool, peak_memory_bytes() - process);
  });
}

}  // namespace tools
