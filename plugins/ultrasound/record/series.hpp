// A time series at some channels, of which the latest rows are kept in a ring.
#pragma once

#include "record/channels.hpp"

namespace ultrasound {

/// Which steps are recorded, and how many rows of each series are kept.
struct Recording {
  Index first_step;
  Index history;
};

class Series {
 public:
  /// Adds output `name` to the catalogue, and the rows kept to the state.
  Series(const keel::Part& part, keel::Workspace& memory, const Channels& channels, Recording recording,
         const std::string& name, Catalogue& catalogue);
  Series(const Series&) = delete;
  Series& operator=(const Series&) = delete;

  /// Where this part's values of a recorded step go.
  float* row_of(Index step) const { return ring_row(step - recording_.first_step); }
  void reset() { first_row_ = 0; }

 private:
  float* ring_row(Index row) const { return ring_ + row % recording_.history * channels_.own_count(); }
  Index recorded() const { return std::max<Index>(0, step_ - recording_.first_step); }
  Index first_kept() const { return std::max(first_row_, recorded() - recording_.history); }
  keel::Piece read(Interval rows) const;
  void restore(const keel::SavedRows& rows);

  keel::Part part_;
  const Channels& channels_;
  Recording recording_;
  std::string name_;
  const Index& step_;
  float* ring_;
  /// A restored state may have kept fewer rows than the ring holds.
  Index first_row_ = 0;
};

}  // namespace ultrasound
