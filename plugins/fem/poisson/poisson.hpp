// The solver from a mesh to its solution.
#pragma once

#include "poisson/assembly.hpp"
#include "schema.hpp"
#include "system.hpp"

#include <map>

namespace fem {

class Poisson {
 public:
  static constexpr const char* name = "poisson";
  static constexpr const char* help =
      "Solves -div(k grad u) + c u = f in double precision, on linear triangles or tetrahedra.";
  static std::span<const keel::Item> schema() { return poisson_schema(); }

  Poisson(const Part& part, keel::Workspace& memory);
  void load();
  void update(const std::string& input);

  void reset() { system_.reset(); }
  Index steps() const { return system_.steps(); }
  Index advance(Index steps);
  std::string shortfall() const { return system_.shortfall(); }
  std::vector<Index> shape(const std::string& output) const;
  keel::Piece read(const std::string& output, Interval rows);

 private:
  void keep(const std::string& input);
  Coefficient coefficient(const std::string& input, double otherwise) const;
  Terms terms() const;
  /// Assembles what is due.
  void assemble();

  Buffer<double> system_output(const std::string& output) const;

  Part part_;
  System system_;
  std::unique_ptr<Mesh> mesh_;
  Buffer<int> regions_;
  Buffer<Index> row_starts_;
  Index entries_ = 0;
  /// The inputs that assembly reads.
  std::map<std::string, Buffer<double>> lists_;
  std::map<std::string, double> single_values_;
  /// Replacing an input only marks these, so that several changes cost one assembly and need to agree only
  /// together.
  bool matrix_due_ = true;
  bool load_due_ = true;
  bool guess_due_ = true;
  double offset_ = 0;
  Buffer<double> output_;
};

}  // namespace fem
