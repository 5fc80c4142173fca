#include "record/series.hpp"

namespace ultrasound {

Series::Series(const keel::Part& part, keel::Workspace& memory, const Channels& channels, Recording recording,
               const std::string& name, Catalogue& catalogue)
    : part_(part),
      channels_(channels),
      recording_(recording),
      name_(name),
      step_(catalogue.step()),
      ring_(memory.take<float>(recording.history * channels.own_count())) {
  catalogue.add(name, {[this] {
                         return Catalogue::Shape{recorded(), channels_.count()};
                       },
                       [this](Interval rows) { return read(rows); }});
  catalogue.add_state(name + "_series",
                      {[this] {
                         return Catalogue::Shape{recorded() - first_kept(), channels_.count()};
                       },
                       [this](Interval rows) {
                         const keel::Piece piece = read({rows.begin + first_kept(), rows.end + first_kept()});
                         return keel::Piece{piece.view, rows.begin, piece.next - first_kept()};
                       },
                       [this](const keel::SavedRows& rows) { restore(rows); }});
}

keel::Piece Series::read(Interval rows) const {
  if (rows.begin < first_kept()) {
    keel::refuse("row " + std::to_string(rows.begin) + " of output `" + name_ +
                 "` is gone: option `record_history` keeps rows from " + std::to_string(first_kept()) +
                 " on");
  }
  const keel::View view = channels_.assemble(
      ring_row(rows.begin), std::min(rows.size(), recording_.history - rows.begin % recording_.history));
  return {view, rows.begin, rows.begin + view.shape[0]};
}

void Series::restore(const keel::SavedRows& rows) {
  first_row_ = recorded() - rows.total;
  const Index first = first_row_ + rows.first;
  const auto* const values = reinterpret_cast<const float*>(rows.view.data);
  std::vector<float> run;
  for (Index row = std::max(first, first_kept()), start = row, end = first + rows.view.shape[0]; row < end;) {
    const std::vector<float> own = channels_.own_values(values + (row - first) * channels_.count());
    run.insert(run.end(), own.begin(), own.end());
    if (++row < end && row % recording_.history != 0) continue;
    part_.upload(ring_row(start), run);
    run.clear();
    start = row;
  }
}

}  // namespace ultrasound
