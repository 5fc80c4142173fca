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
  void update(const std::string& item);

  void reset() { system_.reset(); }
  Index steps() const { return system_.steps(); }
  Index advance(Index steps);
  std::string shortfall() const { return system_.shortfall(); }
  std::vector<Index> shape(const std::string& output) const;
  keel::Piece read(const std::string& output, Interval rows);

 private:
  /// An input that assembly reads.
  struct Kept {
    /// Empty if there is one value.
    Buffer<double> list;
    /// Of the range of the values.
    double nearest_zero = 0;
  };
  /// Each needs those before it too.
  enum class Due { nothing, guess, load, matrix };

  void keep(const std::string& input);
  /// Takes in a change at once, or refuses it and keeps the run.
  void steer(const std::string& input, Due due);
  Coefficient coefficient(const std::string& input, double otherwise) const;
  Terms terms() const;
  /// Assembles what is due.
  void assemble();

  Buffer<double> system_output(const std::string& output) const;

  Part part_;
  System system_;
  std::unique_ptr<Mesh> mesh_;
  Buffer<int> regions_;
  Pattern pattern_;
  std::map<std::string, Kept> kept_;
  /// A host's replacing an input only marks this, so that several changes cost one assembly and need to agree
  /// only together.
  Due due_ = Due::matrix;
  Buffer<double> output_;
};

}  // namespace fem
