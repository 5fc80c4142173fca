#include "mirror.hpp"

#include "run_kernel.hpp"

#include <keel/fft/plan.hpp>

namespace ultrasound {
namespace {

using keel::fft::times;

struct Unfold {
  Mirror::Lines lines;
  Interval columns;
  Terms terms;
  Symmetry symmetry;

  KEEL_INLINE void operator()(Index item) const {
    const Index j = item / columns.size();
    const Index column = columns.begin + item % columns.size();
    const Index length = Index{2} * lines.points;
    const auto at = [&](int spectrum, Index row) -> Complex& {
      return lines.unfolded[spectrum][row * lines.stride + column];
    };
    const auto staggered = [&](int spectrum, Complex value, float sign) {
      at(spectrum, j) = times(value, lines.half_bin[j]);
      at(spectrum, length - 1 - j) = times<true>(value * sign, lines.half_bin[j + 1]);
    };
    for (int i = 0; i < terms.count; ++i) {
      const int from = terms.term[i].from;
      if (!terms.starts_chain(i) || from == 2) continue;
      const Complex value = lines.folded[from][j * lines.stride + column];
      if (from == 1 && symmetry != Symmetry::even) {
        staggered(1, value, -1);
        if (symmetry == Symmetry::divergence)
          staggered(2, value * (1 / ((static_cast<float>(j) + 0.5F) * lines.spacing)), 1);
      } else {
        at(from, j) = times(value, lines.half_bin[j]);
        at(from, j > 0 ? length - j : lines.points) =
            j > 0 ? times<true>(value, lines.half_bin[j]) : Complex{};
      }
    }
  }
};

struct Fold {
  Mirror::Lines lines;
  Interval columns;
  Terms terms;

  KEEL_INLINE void operator()(Index item) const {
    const Index j = item / columns.size();
    const Index at = j * lines.stride + columns.begin + item % columns.size();
    for (int i = 0; i < terms.count; ++i) {
      const int to = terms.term[i].to;
      const Complex value = times<true>(lines.unfolded[to][at], lines.half_bin[j]);
      Complex& result = lines.folded[keel::smaller(to, 1)][at];
      result = to == 2 ? result + value : value;
    }
  }
};

}  // namespace

Mirror::Mirror(const keel::Part& part, keel::Workspace& memory, const Axis& radial, const Spectra& folded,
               const Spectra& unfolded)
    : part_(part),
      first_column_(folded.first_column),
      lines_{{}, {}, folded.column_stride, radial.length, static_cast<float>(radial.spacing), nullptr} {
  std::copy_n(folded.columns, 3, lines_.folded);
  std::copy_n(unfolded.columns, 3, lines_.unfolded);
  std::vector<Complex> half_bin(radial.length + 1);
  for (int j = 0; j <= radial.length; ++j)
    half_bin[j] = keel::fft::rounded(keel::fft::unit_root(j / 4.0 / radial.length));
  lines_.half_bin = memory.keep(half_bin);
}

void Mirror::unfold(const Terms& terms, Symmetry symmetry, Interval columns) const {
  // Spectrum 2 is made from spectrum 1, and folded into it again.
  const double read = std::min(terms.chains(), 2);
  run_kernel(part_, "unfold radius", lines_.points * columns.size(),
             {8 * (read + 2 * terms.chains()), 12.0 * terms.chains()},
             Unfold{lines_, {columns.begin - first_column_, columns.end - first_column_}, terms, symmetry});
}

void Mirror::fold(const Terms& terms, Interval columns) const {
  run_kernel(part_, "fold radius", lines_.points * columns.size(),
             {8.0 * (terms.count + std::min(terms.count, 2)), 6.0 * terms.count},
             Fold{lines_, {columns.begin - first_column_, columns.end - first_column_}, terms});
}

}  // namespace ultrasound
