// The solver for a host's own matrix.
#pragma once

#include "schema.hpp"
#include "system.hpp"

namespace fem {

class Sparse {
 public:
  static constexpr const char* name = "sparse";
  static constexpr const char* help =
      "Solves A x = b in double precision, for a matrix in compressed rows (CSR).";
  static std::span<const keel::Item> schema() { return sparse_schema(); }

  Sparse(const Part& part, keel::Workspace& memory);
  void load();
  void update(const std::string& item);
  void reset() { system_.reset(); }
  Index steps() const { return system_.steps(); }
  Index advance(Index steps) { return system_.advance(steps); }
  std::string shortfall() const { return system_.shortfall(); }
  std::vector<Index> shape(const std::string& output) const;
  keel::Piece read(const std::string& output, Interval rows);

 private:
  Part part_;
  System system_;
  Index rows_;
  Buffer<double> output_;
};

}  // namespace fem
