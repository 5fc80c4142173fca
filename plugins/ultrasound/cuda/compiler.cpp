#include "cuda/compiler.hpp"

#include <keel/disk_cache.hpp>
#include <keel/error.hpp>

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <future>

namespace ultrasound::fused {
namespace {

struct Header {
  const char* name;
  const char* text;
};

constexpr Header kHeaders[] = {
#include "embedded_headers.inc"
};

std::string source(const KernelShape& shape, int resident_blocks, const char* launch,
                   const std::string& body) {
  const auto numbers = std::bit_cast<std::array<int, sizeof shape / sizeof(int)>>(shape);
  return fmt::format(R"(#include "cuda/kernels.hpp"
using namespace ultrasound;
using namespace ultrasound::fused;
struct Config {{
  KEEL_INLINE static constexpr KernelShape get() {{ return {{{}}}; }}
}};
extern "C" __global__ __launch_bounds__({}, {}) void {}(const __grid_constant__ {} launch) {{
  extern __shared__ Complex tile[];
  {}(launch, blockIdx.x, tile);
}}
)",
                     fmt::join(numbers, ","), shape.threads, resident_blocks, kKernelName, launch, body);
}

void check(nvrtcResult result, const std::string& log = "") {
  if (result == NVRTC_SUCCESS) return;
  throw keel::Error(KEEL_ERROR_SOLVER,
                    fmt::format("NVRTC failed with {}; option `executor` = cufft does without it. {}",
                                nvrtcGetErrorString(result), log));
}

std::string run_nvrtc(const std::string& text, const std::vector<const char*>& options) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const Header& header : kHeaders) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, text.c_str(), "pass.cu", static_cast<int>(names.size()), texts.data(),
                           names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  };
  const nvrtcResult result = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  check(result, fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  return fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN);
}

}  // namespace

std::string plane_source(const KernelShape& shape, int stage, int resident_blocks) {
  static constexpr std::array<const char*, kStageKinds> names{"Velocity", "Density", "Pressure", "Load",
                                                              "Store"};
  return source(shape, resident_blocks, "PlaneLaunch",
                fmt::format("plane_block<Config, {}Stage>", names.at(stage)));
}

std::string column_source(const KernelShape& shape, int radial, int resident_blocks) {
  return source(shape, resident_blocks, "ColumnLaunch", fmt::format("column_block<Config, {}>", radial));
}

bool can_compile_for(int architecture) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(nvrtcGetSupportedArchs(known.data()));
  return architecture >= 70 && std::count(known.begin(), known.end(), architecture) > 0;
}

std::vector<std::string> compile(const std::vector<std::string>& sources, int architecture,
                                 const std::string& cache_dir) {
  const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
  const std::vector<const char*> options{target.c_str(), "--std=c++20", "--device-as-default-execution-space",
                                         "--ftz=true"};
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  std::string headers;
  for (const Header& header : kHeaders) headers += header.text;
  const std::string common = fmt::format("NVRTC {}.{} {} headers {}\n", major, minor, fmt::join(options, " "),
                                         std::hash<std::string>{}(headers));

  std::vector<std::future<std::string>> jobs;
  jobs.reserve(sources.size());
  for (const std::string& text : sources) {
    jobs.push_back(std::async(std::launch::async, [&] {
      return keel::cached(cache_dir, common + text, [&] { return run_nvrtc(text, options); });
    }));
  }
  std::vector<std::string> binaries;
  binaries.reserve(jobs.size());
  for (auto& job : jobs) binaries.push_back(job.get());
  return binaries;
}

}  // namespace ultrasound::fused
