#include "ultrasound/result_file.hpp"

#include <fmt/format.h>

namespace tools {
namespace {

constexpr std::array kPhases{"data_loading", "pre-processing", "simulation", "post-processing"};

std::string fingerprint_text(uint64_t fingerprint) { return fmt::format("{:016x}", fingerprint); }

}  // namespace

ResultFile::ResultFile(const std::string& path, const std::vector<std::string>& inputs)
    : path_(path), staged_(path, inputs), file_(hdf5::File::create(staged_.path(), path)) {}

void ResultFile::continue_earlier(uint64_t fingerprint, int64_t steps_done) {
  const std::string advice =
      "; put back the output that goes with the checkpoint, or delete the checkpoint to start afresh";
  if (!std::filesystem::exists(path_))
    keel::refuse("there is a checkpoint, but no output " + path_ + " to continue" + advice);
  earlier_ = hdf5::File::open(path_);
  if (earlier_->attribute("keel_fingerprint") != fingerprint_text(fingerprint) ||
      earlier_->dataset("t_index").read_all<int64_t>().at(0) < steps_done) {
    keel::refuse(path_ + " is not the output of the run that the checkpoint continues" + advice);
  }
}

void ResultFile::copy_earlier(const Destination& destination, int64_t rows) const {
  for (const Target& target : destination) {
    const hdf5::Dataset source = earlier_->dataset(target.path);
    if (source.shape() != target.dataset.shape())
      keel::refuse("dataset `" + target.path + "` of " + path_ +
                   " has changed its shape since the checkpoint");
    const int64_t row_size = source.size() / source.shape()[target.axis];
    std::vector<float> values;
    for (int64_t row = 0, block = block_rows(row_size); row < rows; row += block) {
      const hdf5::Slice slice{target.axis, {row, std::min(rows, row + block)}};
      values.resize(slice.range.size() * row_size);
      source.read(values.data(), slice);
      target.dataset.write(values.data(), slice);
    }
  }
}

void ResultFile::commit(Timings timings, uint64_t fingerprint, const Session& session, bool durable) {
  int threads = 0;
  for (const keel_device_info& device : session.context().devices()) threads += device.threads;
  const size_t megabytes = peak_memory_bytes() >> 20;
  file_->set_attribute("keel_fingerprint", fingerprint_text(fingerprint));
  file_->set_attribute("host_names",
                       fmt::format("{} ({})", host_name(), session.context().devices()[0].description));
  file_->set_attribute("number_of_cpu_cores", std::to_string(threads));
  file_->set_attribute("total_memory_in_use", fmt::format("{} MB", megabytes));
  file_->set_attribute("peak_core_memory_in_use", fmt::format("{} MB", megabytes / threads));
  double total = 0;
  for (size_t phase = 0; phase < kPhases.size(); ++phase) {
    const std::string name = fmt::format("{}_phase_execution_time", kPhases[phase]);
    if (earlier_) timings[phase] += std::atof(earlier_->attribute(name).value_or("").c_str());
    file_->set_attribute(name, fmt::format("{:8.2f}s", timings[phase]));
    total += timings[phase];
  }
  file_->set_attribute("total_execution_time", fmt::format("{:8.2f}s", total));
  file_->flush();
  file_.reset();
  staged_.commit(durable);
}

}  // namespace tools
