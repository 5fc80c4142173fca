// Points, boxes and the distances between them, in open or periodic space.
// A bound on a box takes the same rounded steps as the distance between two points, and each step is
// monotonic. So a bound holds to the last bit, and no search needs a margin.
#pragma once

#include <keel/kernel.hpp>

#include <climits>
#include <cmath>
#include <limits>

namespace keel::particles {

template <class Real>
inline constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
template <class Real>
inline constexpr Real kLargest = std::numeric_limits<Real>::max();
/// The largest coordinate for which every squared distance is finite.
template <class Real>
inline constexpr Real kFarthest = sizeof(Real) == 4 ? 1e18 : 1e150;

/// Each is one instruction on either back end. `b` may be NaN, and is then ignored.
template <class Real>
KEEL_INLINE Real least(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) return fminf(a, b);
#endif
  return smaller(a, b);
}
template <class Real>
KEEL_INLINE Real greatest(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) return fmaxf(a, b);
#endif
  return larger(a, b);
}

/// Never fused with an addition, so that every back end rounds alike.
template <class Real>
KEEL_INLINE Real square(Real a) {
#ifdef __CUDA_ARCH__
  return sizeof(Real) == 4 ? __fmul_rn(a, a) : static_cast<Real>(__dmul_rn(a, a));
#else
  return a * a;
#endif
}

/// In two dimensions, the last coordinate is 0.
template <class Real>
struct Point {
  Real x[3];

  KEEL_INLINE Real& operator[](int axis) { return x[axis]; }
  KEEL_INLINE const Real& operator[](int axis) const { return x[axis]; }
  KEEL_INLINE bool sound() const {
    return std::abs(x[0]) <= kFarthest<Real> && std::abs(x[1]) <= kFarthest<Real> &&
           std::abs(x[2]) <= kFarthest<Real>;
  }
  KEEL_INLINE Real squared() const { return square(x[0]) + square(x[1]) + square(x[2]); }
};

/// The bounds of some particles, their lowest id, and their number.
template <class Real>
struct Box {
  Point<Real> low{kInfinity<Real>, kInfinity<Real>, kInfinity<Real>};
  Point<Real> high{-kInfinity<Real>, -kInfinity<Real>, -kInfinity<Real>};
  int first_id = INT_MAX;
  int count = 0;

  KEEL_INLINE static Box of(const Point<Real>& point, int id = INT_MAX) { return {point, point, id, 1}; }

  KEEL_INLINE void add(const Box& other) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = least(low[axis], other.low[axis]);
      high[axis] = greatest(high[axis], other.high[axis]);
    }
    first_id = smaller(first_id, other.first_id);
    count += other.count;
  }

  KEEL_INLINE Real side(int axis) const { return high[axis] - low[axis]; }
  KEEL_INLINE Real longest_side() const { return greatest(greatest(side(0), side(1)), side(2)); }
  KEEL_INLINE int longest_axis() const { return side(0) == longest_side() ? 0 : side(1) >= side(2) ? 1 : 2; }
  KEEL_INLINE Real girth() const { return side(0) + side(1) + side(2); }
  KEEL_INLINE Point<Real> centre() const {
    return {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2};
  }
};

/// Numbers that are joined like boxes, but by addition.
template <class Real, int Count>
struct Sums {
  Real values[Count] = {};

  KEEL_INLINE void add(const Sums& other) {
    for (int i = 0; i < Count; ++i) values[i] += other.values[i];
  }
};

/// The nearest of some items.
template <class Real>
struct Nearest {
  Real distance = kInfinity<Real>;
  int index = INT_MAX;

  KEEL_INLINE void add(const Nearest& other) {
    if (other.distance < distance) *this = other;
  }
};

/// The distances are squared, and take points that have been wrapped. Where `Wraps` is false they ignore the
/// periods, so that a hot loop can test `periodic` once.
template <class Real>
struct Space {
  int dimensions = 3;
  bool periodic = false;
  /// Infinite along an open axis.
  Point<Real> period{kInfinity<Real>, kInfinity<Real>, kInfinity<Real>};

  void set_period(int axis, Real length) {
    period[axis] = length;
    periodic = true;
  }

  /// For the efficiency report: what the coordinates of `count` points take in an input.
  double bytes(Index count) const { return static_cast<double>(count) * dimensions * sizeof(Real); }

  /// The image of a point within half a period of 0. It is exact, as one within [0, period] would not be.
  KEEL_INLINE Point<Real> wrap(Point<Real> point) const {
    if (!periodic) return point;
    KEEL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (period[axis] == kInfinity<Real>) continue;
      if (std::abs(point[axis]) > period[axis]) point[axis] = std::fmod(point[axis], period[axis]);
      if (2 * std::abs(point[axis]) > period[axis]) point[axis] -= std::copysign(period[axis], point[axis]);
    }
    return point;
  }

  /// From the nearest image of `from` to `to`.
  KEEL_INLINE Point<Real> offset(const Point<Real>& to, const Point<Real>& from) const {
    Point<Real> step{to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    if (!periodic) return step;
    for (int axis = 0; axis < 3; ++axis) {
      if (2 * std::abs(step[axis]) > period[axis]) step[axis] -= std::copysign(period[axis], step[axis]);
    }
    return step;
  }

  /// The same without its signs, and without asking whether the space is periodic.
  KEEL_INLINE Point<Real> wrapped(const Point<Real>& a, const Point<Real>& b) const {
    Point<Real> step;
    for (int axis = 0; axis < 3; ++axis)
      step[axis] = least(std::abs(a[axis] - b[axis]), period[axis] - std::abs(a[axis] - b[axis]));
    return step;
  }

  template <bool Wraps = true>
  KEEL_INLINE Real distance(const Point<Real>& a, const Point<Real>& b) const {
    return (Wraps && periodic ? wrapped(a, b) : Point<Real>{a[0] - b[0], a[1] - b[1], a[2] - b[2]}).squared();
  }

  /// False if nothing across a periodic face is within the squared `reach` of the box.
  KEEL_INLINE bool may_wrap(const Box<Real>& box, Real reach) const {
    if (!periodic) return false;
    const Box<Real> everything{{-period[0] / 2, -period[1] / 2, -period[2] / 2},
                               {period[0] / 2, period[1] / 2, period[2] / 2}};
    bool near = false;
    for (int axis = 0; axis < 3; ++axis)
      near |= period[axis] < kInfinity<Real> && square(period[axis] - span(box, everything, axis)) <= reach;
    return near;
  }

  /// No two points of the boxes are nearer than this. Infinite if either is empty.
  template <bool Wraps = true>
  KEEL_INLINE Real gap(const Box<Real>& a, const Box<Real>& b) const {
    Point<Real> step;
    for (int axis = 0; axis < 3; ++axis)
      step[axis] = greatest(Real{0}, greatest(a.low[axis] - b.high[axis], b.low[axis] - a.high[axis]));
    if (Wraps && periodic) {
      for (int axis = 0; axis < 3; ++axis) step[axis] = least(step[axis], period[axis] - span(a, b, axis));
    }
    return step.squared();
  }

  /// No two points of the boxes are farther apart than this.
  KEEL_INLINE Real span(const Box<Real>& a, const Box<Real>& b) const {
    Point<Real> step;
    for (int axis = 0; axis < 3; ++axis) step[axis] = least(span(a, b, axis), period[axis] / 2);
    return step.squared();
  }

 private:
  KEEL_INLINE static Real span(const Box<Real>& a, const Box<Real>& b, int axis) {
    return greatest(a.high[axis] - b.low[axis], b.high[axis] - a.low[axis]);
  }
};

/// The largest squared distance whose rounded root is at most `radius`.
template <class Real>
Real squared_limit(double radius) {
  const auto within = static_cast<Real>(smaller<double>(radius, 4 * kFarthest<Real>));
  Real limit = within * within;
  // A host may have denormal numbers flushed to zero, and these loops would then try them all.
  if (limit < std::numeric_limits<Real>::min()) return limit;
  while (std::sqrt(limit) > within) limit = std::nextafter(limit, Real{0});
  while (std::sqrt(std::nextafter(limit, kLargest<Real>)) <= within)
    limit = std::nextafter(limit, kLargest<Real>);
  return limit;
}

/// At least `squared_limit(distance)`, finite, and quick to compute.
template <class Real>
KEEL_INLINE Real squared_ceiling(Real distance) {
  using Limits = std::numeric_limits<Real>;
  constexpr Real margin = 1 + 4 * Limits::epsilon();
  constexpr Real tiny = Limits::min();
  return least(kLargest<Real>, distance * distance * margin + tiny);
}

}  // namespace keel::particles
