// Runs the passes as cuFFT transforms with pointwise kernels between them, for grids that the fused kernels
// do not take. Real rows are transformed in place, in the memory of their spectra.
#include "cost.hpp"
#include "cuda/executors.hpp"
#include "cuda/quad.hpp"
#include "step/stages.hpp"

#include <keel/fft/cufft_slabs.hpp>
#include <keel/for_each.hpp>

namespace ultrasound {
namespace {

template <class Stage>
struct ApplyStage {
  Model m;
  Fields f;
  Spectra s;
  int first_spectrum;
  int copy;
  Index first_row;

  KEEL_INLINE void operator()(Index item) const {
    const StageShape shape = Stage::shape(m);
    const int quads = m.pitch() / 4;
    const Point point = Point::of(m, f.first_plane, first_row + item / quads, item % quads * 4);
    const auto real = [&](int i) {
      return reinterpret_cast<float*>(s.slab[first_spectrum + copy + i] +
                                      Index{point.row} * m.spectrum_pitch()) +
             point.x;
    };
    Quad in[kMaxStageInputs] = {};
    Quad out[kMaxStageOutputs] = {};
    KEEL_UNROLL
    for (int i = 0; i < kMaxStageInputs; ++i) {
      if (i >= shape.inputs) continue;
      const Quad value = Quad::load(real(i));
      in[i] = Quad::of([&](int lane) { return point.x + lane < m.length[0] ? value.v[lane] : 0; });
    }
    Stage::apply(m, f, copy, point, in, out);
    KEEL_UNROLL
    for (int i = 0; i < kMaxStageOutputs; ++i) {
      if (i < shape.outputs) out[i].store(real(i));
    }
  }
};

/// Applies terms to a block of planes by columns.
struct ApplyTerms {
  Model m;
  Spectra s;
  Terms terms;
  Complex* spectra[3];
  Index stride;
  Interval columns;

  KEEL_INLINE void operator()(Index item) const {
    const Index k = item / columns.size();
    const Index at = k * stride + item % columns.size();
    for (int i = 0; i < terms.count; ++i) {
      const Term& term = terms.term[i];
      if (term.from == term.to && term.radial == kFlat && term.factor == nullptr) continue;
      const Column column(m, s, term, columns.begin + item % columns.size());
      const float radial = radial_factor(term.radial, term, column.theta2 + s.theta2[2][k], m.halvings);
      const Complex factor = term.factor != nullptr && term.axis == 2 ? term.factor[k] : column.factor;
      spectra[term.to][at] = times(spectra[term.from][at] * radial, factor);
    }
  }
};

class CufftExecutor final : public Executor {
 public:
  CufftExecutor(const keel::Part& part, keel::Workspace& memory, const Workload& work)
      : part_(part),
        m_(work.model),
        s_(work.spectra),
        transforms_(part, memory, work.slabs, m_.length[2],
                    {m_.length[0], m_.length[1], m_.spectrum_pitch(), true}) {}

  const char* name() const override { return "cufft"; }

  void run_planes(const PlanePass& pass, const Fields& fields, Interval planes) override {
    if (planes.size() == 0) return;
    const StageShape shape = shape_of(pass.stage, m_);
    const auto start = [&](int spectrum) { return s_.slab[spectrum] + planes.begin * s_.slab_stride; };
    if (pass.inverse.count > 0 && pass.inverse.term[0].factor != nullptr) {
      const Interval plane{0, s_.slab_stride};
      // Only the first chain has factors.
      const keel::Timed timed = timed_as(part_, [&] {
        return terms_cost({2, {pass.inverse.term[0], pass.inverse.term[1]}}, planes.size() * plane.size());
      });
      keel::for_each(part_, planes.size() * plane.size(),
                     ApplyTerms{m_, s_, pass.inverse, {start(0), start(1), start(2)}, s_.slab_stride, plane});
    }
    for (int copy = 0; copy < shape.copies; ++copy) {
      for (int i = 0; i < shape.inputs; ++i)
        transform_planes(start(pass.first_spectrum + copy + i), planes.size(), true);
      visit_stage(pass.stage, [&](auto stage) {
        const keel::Timed timed =
            timed_as(part_, [&] { return stage_cost(m_, pass.stage, copy, fields, planes); });
        keel::for_each(part_, planes.size() * m_.length[1] * (m_.pitch() / 4),
                       ApplyStage<decltype(stage)>{m_, fields, s_, pass.first_spectrum, copy,
                                                   planes.begin * m_.length[1]});
      });
      for (int i = 0; i < shape.outputs; ++i)
        transform_planes(start(pass.first_spectrum + copy + i), planes.size(), false);
    }
  }

  void run_columns(const Terms& terms, Interval columns) override {
    if (columns.size() == 0) return;
    const auto start = [&](int spectrum) { return s_.columns[spectrum] + (columns.begin - s_.first_column); };
    for (int i = 0; i < terms.count; ++i) {
      if (terms.starts_chain(i)) transform_columns(start(terms.term[i].from), columns.size(), false);
    }
    {
      const Index points = m_.length[2] * columns.size();
      const keel::Timed timed = timed_as(part_, [&] { return terms_cost(terms, points); });
      keel::for_each(part_, points,
                     ApplyTerms{m_, s_, terms, {start(0), start(1), start(2)}, s_.column_stride, columns});
    }
    for (int i = 0; i < terms.count; ++i) transform_columns(start(terms.term[i].to), columns.size(), true);
  }

 private:
  void transform_planes(Complex* first, Index count, bool inverse) const {
    const keel::Timed timed =
        keel::fft::timed_transforms(part_, true, count, Index{m_.length[0]} * m_.length[1], true);
    transforms_.planes(first, count, inverse);
  }

  void transform_columns(Complex* first, Index count, bool inverse) const {
    const keel::Timed timed = keel::fft::timed_transforms(part_, false, count, m_.length[2], false);
    transforms_.columns(first, count, inverse);
  }

  keel::Part part_;
  Model m_;
  Spectra s_;
  keel::fft::CufftSlabs transforms_;
};

}  // namespace

std::unique_ptr<Executor> make_cufft_executor(const keel::Part& part, keel::Workspace& memory,
                                              const Workload& work) {
  return std::make_unique<CufftExecutor>(part, memory, work);
}

}  // namespace ultrasound
