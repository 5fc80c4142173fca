// The options that both solvers share.
#pragma once

#include "algebra/peers.hpp"

namespace fem {

struct Settings {
  explicit Settings(const Part& part)
      : method(part.choice("method")),
        tolerance(part.real("tolerance")),
        imbalance(part.real("imbalance")),
        reorder(part.choice("reorder")),
        sum(part.choice("sum")),
        loop(part.choice("loop")),
        base(static_cast<int>(part.integer("index_base"))) {
    if (part.is_set("max_iterations")) max_iterations = part.integer("max_iterations");
    if (part.is_set("omega")) omega = part.real("omega");
    if (method != "jacobi" && (omega || sum != "butterfly" || loop != "auto"))
      keel::refuse("options `omega`, `sum` and `loop` belong to the method jacobi, and the method is " +
                   method);
  }

  /// Roughly what a part holds at its peak, once the whole matrix has been handed over.
  double expected_bytes(const Part& part, double rows, double entries) const {
    const double share = static_cast<double>(part.divide(1 << 20)[part.index()].size()) / (1 << 20);
    return (1 << 20) + share * (method == "amg" ? 22 * entries + 120 * rows : 11 * entries + 64 * rows);
  }

  std::string method;
  double tolerance;
  double imbalance;
  std::string reorder;
  std::string sum;
  std::string loop;
  int base;
  std::optional<Index> max_iterations;
  std::optional<double> omega;
};

}  // namespace fem
