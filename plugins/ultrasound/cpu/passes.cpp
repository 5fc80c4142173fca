#include "cpu/passes.hpp"

#include "step/stages.hpp"

#include <type_traits>

namespace ultrasound::cpu {
namespace {

using keel::fft::LinePlan;
using keel::fft::Lines;
using keel::fft::transform;
using keel::fft::Work;

constexpr int kW = keel::simd::kWidth;
constexpr int kRows = 2 * kW;
using V = keel::simd::Floats<kW>;
using C = keel::fft::Complexes<kW>;

/// A factor for each line of a tile, arranged for SIMD: both lanes of a complex number hold the same value.
struct TileFactors {
  float theta2[2 * kColumnTile];
  float re[2 * kColumnTile];
  float im[2 * kColumnTile];

  TileFactors(const Machine& machine, const Term& term, Index first_column, int lines) {
    for (Index line = 0; line < lines; ++line) {
      const Column column(machine.model, machine.spectra, term, first_column + line);
      theta2[2 * line] = theta2[2 * line + 1] = column.theta2;
      re[2 * line] = re[2 * line + 1] = column.factor.re;
      im[2 * line] = -column.factor.im;
      im[2 * line + 1] = column.factor.im;
    }
  }

  KEEL_INLINE C applied_to(C value, Index line) const {
    return {value.f * V::load(re + 2 * line) + swap_pairs(value.f) * V::load(im + 2 * line)};
  }
};

void transform_across_rows(const Machine& machine, const Term& term, Index plane, bool inverse,
                           const Work& work) {
  const int pitch = machine.model.spectrum_pitch();
  const LinePlan& plan = machine.plans[1];
  for (int kx = 0; kx < pitch; kx += kPlaneTile) {
    const int lines = keel::smaller(kPlaneTile, pitch - kx);
    const Index start = plane * machine.spectra.slab_stride + kx;
    Lines from{machine.spectra.slab[term.from] + start, pitch};
    const Lines to{machine.spectra.slab[term.to] + start, pitch};
    if (term.factor != nullptr && term.axis == 1) {
      keel::fft::scale_lines<kW>(from, to, lines, term.factor, plan.length);
      from = to;
    } else if (term.factor != nullptr) {
      const TileFactors factors(machine, term, kx, lines);
      for (int ky = 0; ky < plan.length; ++ky) {
        for (int line = 0; line < lines; line += C::count)
          factors.applied_to(C::load(from[ky] + line), line).store(to[ky] + line);
      }
      from = to;
    }
    (inverse ? transform<kW, true> : transform<kW, false>)(plan, from, to, lines, work);
  }
}

/// Calls `visit` with `flag` as a constant.
template <class Visit>
KEEL_INLINE void with_constant(bool flag, Visit visit) {
  flag ? visit(std::true_type{}) : visit(std::false_type{});
}

/// Applies a stage to the points of a row from `point` up to `end`, whose real values start at `place`.
template <class Stage>
KEEL_INLINE void apply_run(const Model& m, const Fields& f, int copy, Point point, int end, float* place) {
  const StageShape shape = Stage::shape(m);
  const Index tile = Index{kRows} * m.pitch();
  for (; point.x < end; point.advance(kW), place += kW) {
    V in[kMaxStageInputs] = {};
    V out[kMaxStageOutputs] = {};
    KEEL_UNROLL
    for (int i = 0; i < kMaxStageInputs; ++i) {
      if (i < shape.inputs) in[i] = V::load(place + i * tile);
    }
    Stage::apply(m, f, copy, point, in, out);
    KEEL_UNROLL
    for (int i = 0; i < kMaxStageOutputs; ++i) {
      if (i < shape.outputs) out[i].store(place + i * tile);
    }
  }
}

/// Applies a stage to the real rows of a tile, in place. Left to run time, the stage's many decisions would
/// cost more than its arithmetic. So `Known` makes constants of the commonest models, and each run of points
/// within a row gets code for its own layers.
template <class Stage, class Known>
[[gnu::noinline]] void apply_known(const Model& given, const Fields& fields, int copy, int first_row,
                                   int rows, float* reals) {
  // Copies, so that the compiler knows that the stores leave them alone.
  const Model m = Known::imposed_on(given);
  const Fields f = fields;
  for (int row = first_row; row < first_row + rows; ++row, reals += m.pitch()) {
    Point point = Point::of(m, f.first_plane, row, 0);
    if constexpr (std::is_same_v<Stage, DensityStage> || std::is_same_v<Stage, PressureStage>) {
      with_constant(point.split[1] || point.split[2], [&](auto row_in_layer) KEEL_LAMBDA {
        if (!row_in_layer) point.split[1] = point.split[2] = false;
        for (int end = 0, start = 0; start < m.pitch(); start = end) {
          end = start < m.layer[0].low    ? m.layer[0].low
                : start < m.layer[0].high ? m.layer[0].high
                                          : m.pitch();
          with_constant(m.layer[0].contains(start), [&](auto in_layer) KEEL_LAMBDA {
            Point first = point;
            first.advance(start);
            first.split[0] = in_layer;
            if (start > 0) first.in_layer[0] += m.layer[0].low - m.layer[0].high;
            apply_run<Stage>(m, f, copy, first, end, reals + start);
          });
        }
      });
    } else {
      apply_run<Stage>(m, f, copy, point, m.pitch(), reals);
    }
  }
}

/// Each of its arguments is 0 or 1 for a constant, or -1 to leave that to run time.
template <int Varying, int Extras>
struct KnownModel {
  KEEL_INLINE static Model imposed_on(Model m) {
    if (Varying >= 0)
      m.varying_speed = m.varying_density = m.varying_nonlinearity = m.varying_absorption = Varying;
    if (Extras == 0)
      m.pressure_source = m.velocity_source = m.pressure_statistics = m.velocity_statistics = 0;
    return m;
  }
};

template <class Stage>
void apply_stage(const Model& m, const Fields& f, int copy, int first_row, int rows, float* reals) {
  const auto all_are = [&](int varying) KEEL_LAMBDA {
    return m.varying_speed == varying && m.varying_density == varying &&
           (m.nonlinear == 0 || m.varying_nonlinearity == varying) &&
           (m.absorption == kLossless || m.varying_absorption == varying);
  };
  const bool extras = std::is_same_v<Stage, VelocityStage>
                          ? f.velocity_source[copy].field != nullptr || m.velocity_statistics != 0
                          : (std::is_same_v<Stage, DensityStage> && f.pressure_source.field != nullptr) ||
                                (m.pressure_statistics != 0 &&
                                 (std::is_same_v<Stage, PressureStage> || m.absorption_terms() == 0));
  const auto apply = extras       ? apply_known<Stage, KnownModel<-1, -1>>
                     : all_are(1) ? apply_known<Stage, KnownModel<1, 0>>
                     : all_are(0) ? apply_known<Stage, KnownModel<0, 0>>
                                  : apply_known<Stage, KnownModel<-1, 0>>;
  apply(m, f, copy, first_row, rows, reals);
}

/// Runs a stage on at most kRows rows, which lie in one plane or, in 2D, are consecutive planes.
template <class Stage>
void run_rows(const PlaneJob& job, int copy, int first_row, int rows, const Work& scratch) {
  const Model& m = job.machine.model;
  const Spectra& s = job.machine.spectra;
  const LinePlan& plan = job.machine.plans[0];
  const StageShape shape = Stage::shape(m);
  const Index tile = Index{kRows} * m.pitch();
  auto* const reals = reinterpret_cast<float*>(scratch.memory);
  const Work work = scratch.after(kMaxStageInputs * tile / 2);
  const Point first = Point::of(m, job.fields.first_plane, first_row, 0);
  const Index row_stride = m.dimensions == 3 ? m.spectrum_pitch() : s.slab_stride;
  const auto spectrum = [&](int i) KEEL_LAMBDA {
    return Lines{s.slab[job.pass.first_spectrum + copy + i] +
                     (first.z - job.fields.first_plane) * s.slab_stride + first.y * row_stride,
                 row_stride};
  };

  // The fields of the next rows, and the spectra of these rows in the next item.
  work.ahead.clear();
  Stage::each_stream(m, job.fields, copy, [&](const float* field) KEEL_LAMBDA {
    if (field != nullptr) work.ahead.add(field + first.at + tile, tile * Index{sizeof(float)});
  });
  for (int i = 0; i < shape.inputs; ++i) {
    work.ahead.add(spectrum(i).data + (m.dimensions == 3 ? s.slab_stride : kRows * row_stride),
                   kRows * row_stride * Index{sizeof(Complex)});
  }

  for (int i = 0; i < shape.inputs; ++i)
    keel::fft::inverse_rows<kW>(plan, spectrum(i), rows, reals + i * tile, work);
  apply_stage<Stage>(m, job.fields, copy, first_row, rows, reals);
  for (int i = 0; i < shape.outputs; ++i)
    keel::fft::forward_rows<kW>(plan, reals + i * tile, rows, spectrum(i), work);
}

template <class Stage>
void run_plane_items(const PlaneJob& job, Interval items, const Work& scratch) {
  const Model& m = job.machine.model;
  const StageShape shape = Stage::shape(m);
  const Index planes_per_item = m.dimensions == 3 ? 1 : kRowsPerItem;
  for (Index item = items.begin; item < items.end; ++item) {
    const Index plane = job.planes.begin + item * planes_per_item;
    const auto end_row =
        static_cast<int>(keel::smaller(plane + planes_per_item, job.planes.end) * m.length[1]);
    for (int i = 0; i < job.pass.inverse.count; ++i)
      transform_across_rows(job.machine, job.pass.inverse.term[i], plane, true, scratch);
    for (int copy = 0; copy < shape.copies; ++copy) {
      for (auto row = static_cast<int>(plane * m.length[1]); row < end_row; row += kRows) {
        run_rows<Stage>(job, copy, row, keel::smaller(kRows, end_row - row), scratch);
      }
      for (int i = 0; i < shape.outputs && m.dimensions == 3; ++i) {
        const int spectrum = job.pass.first_spectrum + copy + i;
        transform_across_rows(job.machine, {spectrum, spectrum, nullptr, 0, kFlat, 0, 1}, plane, false,
                              scratch);
      }
    }
  }
}

template <int Kind, bool Halved = true>
void apply_term(const Machine& machine, const Term& given, Index first_column, int lines, Lines from,
                Lines to) {
  const Term term = given;
  const int halvings = Halved ? machine.model.halvings : 0;
  const int length = machine.model.length[2];
  const TileFactors factors(machine, term, first_column, lines);
  V radials[kColumnTile / C::count];
  // Frequencies k and -k share their radial factor.
  for (int k = 0, last = length - machine.model.axisymmetric; 2 * k <= last; ++k) {
    const int mirror = last - k < length ? last - k : 0;
    // Both lanes of a complex number need the same factor, so the odd lanes compute that of the next k.
    const V theta2 = V::pairs(machine.spectra.theta2[2] + k);
    const auto multiply = [&](auto by_factor) KEEL_LAMBDA {
      for (Index line = 0; line < lines; line += C::count) {
        V& both = radials[line / C::count];
        if (k % 2 == 0)
          both = radial_factor(Kind, term, V::load(factors.theta2 + 2 * line) + theta2, halvings);
        const V radial = even_lanes(both);
        both = swap_pairs(both);
        const C low = by_factor(C{C::load(from[k] + line).f * radial}, line, 0);
        const C high = by_factor(C{C::load(from[mirror] + line).f * radial}, line, 1);
        low.store(to[k] + line);
        high.store(to[mirror] + line);
      }
    };
    if (term.factor == nullptr || Kind == kCosine || Kind == kPower) {
      multiply([](C value, Index, int) KEEL_LAMBDA { return value; });
    } else if (term.axis == 2) {
      const Complex along[] = {term.factor[k], term.factor[mirror]};
      multiply([&](C value, Index, int side) KEEL_LAMBDA { return times(value, along[side]); });
    } else {
      multiply([&](C value, Index line, int) KEEL_LAMBDA { return factors.applied_to(value, line); });
    }
  }
}

}  // namespace

template <keel::simd::Isa Set>
void run_planes(const PlaneJob& job, Interval items, int worker) {
  [[maybe_unused]] const keel::simd::FlushDenormals flush;
  keel::simd::PrefetchQueue ahead;
  const Work scratch{job.machine.scratch + worker * job.machine.scratch_size, ahead};
  visit_stage(job.pass.stage, [&](auto stage) { run_plane_items<decltype(stage)>(job, items, scratch); });
}

template <keel::simd::Isa Set>
void run_columns(const ColumnJob& job, Interval items, int worker) {
  [[maybe_unused]] const keel::simd::FlushDenormals flush;
  const Machine& machine = job.machine;
  const Spectra& s = machine.spectra;
  const LinePlan& plan = machine.plans[2];
  const Lines spectrum{machine.scratch + worker * machine.scratch_size, kColumnTile};
  const Lines product{spectrum[plan.length], kColumnTile};
  keel::simd::PrefetchQueue ahead;
  const Work work{product[plan.length], ahead};
  for (Index item = items.begin; item < items.end; ++item) {
    const Index column = job.columns.begin + item * job.tile;
    const auto lines = static_cast<int>(keel::smaller<Index>(job.tile, job.columns.end - column));
    const auto stored = [&](int index) KEEL_LAMBDA {
      return Lines{s.columns[index] + (column - s.first_column), s.column_stride};
    };
    for (int i = 0; i < job.terms.count; ++i) {
      const Term& term = job.terms.term[i];
      if (job.terms.starts_chain(i)) {
        // The next chain of this tile, or else the first of the next.
        int next = i + 1;
        while (next < job.terms.count && !job.terms.starts_chain(next)) ++next;
        ahead.clear();
        ahead.add(stored(job.terms.term[next % job.terms.count].from).data +
                      (next < job.terms.count ? 0 : job.tile),
                  job.tile * Index{sizeof(Complex)}, plan.length, s.column_stride * Index{sizeof(Complex)});
        transform<kW, false>(plan, stored(term.from), spectrum, lines, work);
      }
      const Lines result = term.to == term.from ? spectrum : product;
      const auto apply = term.radial == kSinc
                             ? (machine.model.halvings > 0 ? apply_term<kSinc> : apply_term<kSinc, false>)
                         : term.radial == kCosine ? apply_term<kCosine>
                         : term.radial == kPower  ? apply_term<kPower>
                                                  : apply_term<kFlat>;
      apply(machine, term, column, lines, spectrum, result);
      transform<kW, true>(plan, result, stored(term.to), lines, work);
    }
  }
}

template void run_planes<keel::simd::kIsa>(const PlaneJob& job, Interval items, int worker);
template void run_columns<keel::simd::kIsa>(const ColumnJob& job, Interval items, int worker);

}  // namespace ultrasound::cpu
