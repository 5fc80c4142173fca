// Smoothed-aggregation multigrid, as a preconditioner: one V-cycle in single precision.
#pragma once

#include "algebra/matrix.hpp"
#include "multigrid/aggregation.hpp"

#include <memory>
#include <optional>

namespace fem {

class Hierarchy {
 public:
  /// Collective. `finest` has both precisions, and must outlive this. If it is `floating`, constants are its
  /// null space. `aggregates` are those of each level: any that are there are used, and the rest are added.
  Hierarchy(const Matrix& finest, bool floating, const Summation& sums, std::vector<Aggregates>& aggregates);

  float* input() const { return levels_.front().b.data(); }
  const float* output() const { return levels_.front().x(); }
  /// A vector that is free between the use of one cycle's output and the next cycle.
  double* spare() const { return levels_.front().pair.data(); }
  /// Collective: queues a cycle, and leaves input . output in `dot`, on the device.
  void queue_cycle(const Summation& sums, double* dot) const;

  /// The rows and the entries of each level, over all parts.
  const std::vector<Index>& sizes() const { return sizes_; }

  struct Level {
    const Matrix* matrix;
    bool finest;
    /// The smoother is x += (gain - slope A) r.
    float gain = 0;
    float slope = 0;
    /// To and from the next level.
    Sliced restriction{};
    Sliced prolongation{};
    /// If the next level is the first to lie on one part: the rows that each part makes of it, and room for
    /// its own.
    std::vector<Index> gathered_counts{};
    Buffer<float> parcel{};
    Buffer<float> b{};
    /// x and r.
    Buffer<double> pair{};

    float* x() const { return reinterpret_cast<float*>(pair.data()); }
    float* r() const { return x() + pair.size(); }
  };

 private:
  std::vector<std::unique_ptr<Matrix>> coarse_;
  std::vector<Level> levels_;
  /// Of the last level, unless that is only smoothed.
  std::optional<Sliced> inverse_;
  std::vector<Index> sizes_;
};

}  // namespace fem
