// The coefficients that the step needs, made on the device from the medium's inputs.
#pragma once

#include "problem.hpp"

namespace ultrasound {

class Medium {
 public:
  Medium(const keel::Part& part, keel::Workspace& memory, const Problem& problem);

  /// `scratch` has room for two slabs of a field.
  void load(float* scratch);
  void describe(Fields& fields) const;

 private:
  struct Coefficient {
    float* values = nullptr;
    float uniform = 0;
    Map map() const { return {values, uniform}; }
  };

  template <class Formula>
  void derive(Coefficient& result, const std::string& input, int staggered_axis, Map other, Formula formula,
              float* scratch);

  void translate_labels(const std::string& input, float* labels, Index count);

  keel::Part part_;
  const Problem& problem_;
  Coefficient c0_;
  Coefficient rho0_;
  std::array<Coefficient, 3> mobility_;
  Coefficient nonlinearity_;
  Coefficient tau_;
  float* by_label_ = nullptr;
  int* missing_label_ = nullptr;
  std::array<const float*, 3> pml_{};
  std::array<const float*, 3> staggered_pml_{};
};

}  // namespace ultrasound
