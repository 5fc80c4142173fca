#include "ultrasound/results.hpp"

namespace tools {
namespace {

void write_rows(const Destination& destination, const std::vector<float>& values, keel::Interval rows) {
  const int64_t pitch = std::ssize(values) / rows.size();
  const float* next = values.data();
  for (const auto& [path, dataset, axis] : destination) {
    if (dataset.size() == 0) continue;
    dataset.write(next, axis == kWhole ? std::nullopt : std::optional(hdf5::Slice{axis, rows}), pitch);
    next += dataset.size() / (axis == kWhole ? 1 : dataset.shape()[axis]);
  }
}

int64_t row_size(keel::api::Shape shape) {
  shape[0] = 1;
  return keel::api::element_count(shape);
}

void read_rows(const Session& session, const keel::api::Solver& solver, const std::string& name,
               keel::Interval rows, std::vector<float>& values) {
  session.together([&] { values.resize(session.leads() ? rows.size() * row_size(solver.shape(name)) : 0); });
  solver.read_rows(name, rows, values.data());
}

}  // namespace

bool is_series(const keel::api::Solver& solver, const std::string& output) {
  const auto items = solver.items();
  return std::any_of(items.begin(), items.end(), [&](const keel_item* item) {
    return output == item->name && std::string_view(item->form).starts_with("(recorded steps");
  });
}

void write_output(const Session& session, const keel::api::Solver& solver, const std::string& name,
                  const Destination& destination, const std::function<float(float)>& convert) {
  const keel::api::Shape shape = solver.shape(name);
  const int64_t block = shape.size() == 1 ? shape[0] : block_rows(row_size(shape));
  std::vector<float> values;
  for (int64_t row = 0; row < shape[0]; row += block) {
    const keel::Interval rows{row, std::min(row + block, shape[0])};
    read_rows(session, solver, name, rows, values);
    std::transform(values.begin(), values.end(), values.begin(), convert);
    session.together([&] { write_rows(destination, values, rows); });
  }
}

void SeriesWriter::drain() {
  const keel::Interval rows{next_row_, series_.empty() ? next_row_ : solver_.shape(series_[0].name)[0]};
  if (rows.size() == 0) return;
  for (Series& series : series_) read_rows(session_, solver_, series.name, rows, series.filling);
  wait();
  for (Series& series : series_) std::swap(series.filling, series.writing);
  writing_ = std::async(std::launch::async, [this, rows] {
    for (const Series& series : series_) write_rows(series.destination, series.writing, rows);
  });
  next_row_ = rows.end;
}

void SeriesWriter::wait() {
  session_.together([&] {
    if (writing_.valid()) writing_.get();
  });
}

void SeriesWriter::finish() {
  wait();
  series_.clear();
}

}  // namespace tools
