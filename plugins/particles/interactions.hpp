// The physics that is summed over pairs, as functors for `for_each_neighbor`.
#pragma once

#include "task.hpp"

#include <keel/particles/neighbors.hpp>

#include <numbers>

namespace particles {

using namespace keel::particles;

/// The sum of m W(r, h), with the cubic spline or Wendland's C2 kernel. Both reach to 2 h.
template <class Real>
struct Density {
  Density(const Task& task, Rows numbering, const Real* by_slot, Real uniform, Real* results)
      : rows(numbering),
        masses(by_slot),
        densities(results),
        wendland(task.wendland),
        inverse_h(2 / task.radius) {
    const double cubic = task.dimensions == 3 ? 1 : 10. / 7;
    const double c2 = task.dimensions == 3 ? 21. / 16 : 7. / 4;
    scale = (masses != nullptr ? 1 : uniform) * (wendland ? c2 : cubic) / std::numbers::pi *
            std::pow(2 / task.radius, task.dimensions);
  }

  KEEL_INLINE Real start(const Particle<Real>& /*query*/) const { return 0; }

  KEEL_INLINE void add(Real& sum, const Neighbor<Real>& neighbor) const {
    const Real q = std::sqrt(neighbor.squared) * inverse_h;
    const Real outer = greatest<Real>(0, 1 - q / 2);
    const Real inner = greatest<Real>(0, 1 - q);
    const Real cube = outer * outer * outer;
    const Real weight = wendland ? cube * outer * (2 * q + 1) : 2 * cube - inner * inner * inner;
    sum += masses != nullptr ? weight * masses[neighbor.slot] : weight;
  }

  KEEL_INLINE void finish(Real sum, const Particle<Real>& query) const {
    densities[rows.row_of(query.id)] = static_cast<Real>(sum * scale);
  }

  Rows rows;
  const Real* masses;
  Real* densities;
  bool wendland;
  Real inverse_h;
  double scale;
};

/// The potential 4 epsilon ((sigma / r)^12 - (sigma / r)^6), shifted to be 0 at the cutoff. Each particle of
/// a pair takes half of its energy and half of its virial.
template <class Real>
struct LennardJones {
  struct Sum {
    Point<Real> force;
    Real energy;
    Real virial;
    int id;
  };

  LennardJones(const Task& task, Rows numbering, bool own_particles, Real* results)
      : rows(numbering),
        own(own_particles),
        sums(results),
        epsilon(task.epsilon),
        sigma_squared(task.sigma * task.sigma) {
    const double sixth = std::pow(task.sigma / task.radius, 6);
    shift = static_cast<Real>(sixth * (sixth - 1));
  }

  KEEL_INLINE Sum start(const Particle<Real>& query) const { return {{}, 0, 0, own ? query.id : kNobody}; }

  KEEL_INLINE void add(Sum& sum, const Neighbor<Real>& neighbor) const {
    if (neighbor.id == sum.id) return;
    const Real inverse = 1 / neighbor.squared;
    const Real second = sigma_squared * inverse;
    const Real sixth = second * second * second;
    const Real virial = sixth * (2 * sixth - 1);
    for (int axis = 0; axis < 3; ++axis) sum.force[axis] += virial * (inverse * neighbor.offset[axis]);
    sum.energy += sixth * (sixth - 1) - shift;
    sum.virial += virial;
  }

  KEEL_INLINE void finish(const Sum& sum, const Particle<Real>& query) const {
    Real* const row = sums + rows.row_of(query.id) * kForceWidth;
    for (int axis = 0; axis < 3; ++axis) row[axis] = 24 * epsilon * sum.force[axis];
    row[3] = 2 * epsilon * sum.energy;
    row[4] = 12 * epsilon * sum.virial;
  }

  Rows rows;
  /// Whether the queries are the forest's particles, and so meet themselves.
  bool own;
  Real* sums;
  Real epsilon;
  Real sigma_squared;
  Real shift;
};

}  // namespace particles
