// The fused kernels. `prepare` compiles them with NVRTC for one `KernelShape`, given as `Config::get()`.
#pragma once

#include "cuda/quad.hpp"
#include "cuda/tile.hpp"
#include "step/spectral.hpp"
#include "step/stages.hpp"

namespace ultrasound::fused {

/// Every member is an int, as in `Model`.
struct KernelShape {
  Model model;
  int threads;
  /// Along axis 2 in a column kernel, and along axis 1 in a plane kernel.
  TileShape columns;
  /// A line is a pair of rows.
  TileShape rows;
  /// Whether some of the planes of a column lie outside the slab.
  int divided;
  /// If it does not, blocks of the next launch that waited beside its own would only slow the step.
  int fills_gpu;
};

template <class Config>
struct ColumnShape {
  KEEL_INLINE static constexpr TileShape get() { return Config::get().columns; }
};

template <class Config>
struct RowShape {
  KEEL_INLINE static constexpr TileShape get() { return Config::get().rows; }
};

/// Calls `body(term)` for the terms of one chain.
template <class Body>
KEEL_INLINE void each_in_chain(const Terms& terms, int chain, Body body) {
  int i = 0;
  for (int found = -1; (found += terms.starts_chain(i) ? 1 : 0) < chain;) ++i;
  for (;; barrier()) {
    body(terms.term[i]);
    if (++i == terms.count || terms.starts_chain(i)) break;
  }
}

/// The lines of a tile of columns that lie before the end of its range.
struct UsedColumns {
  unsigned first;
  unsigned end;
  KEEL_INLINE bool operator()(unsigned line) const { return first + line < end; }
};

template <class Config>
using ColumnTile = Tile<ColumnShape<Config>, Config::get().threads, 1, UsedColumns>;

struct ColumnLaunch {
  Spectra spectra;
  Terms terms;
  LinePlan plan;
  Interval columns;
  unsigned chains;
};

/// One tile of columns, for one chain of terms, all of them of kind `Kind`.
template <class Config, int Kind>
KEEL_INLINE void column_block(const ColumnLaunch& launch, unsigned block, Complex* memory) {
  constexpr Model m = Config::get().model;
  constexpr bool divided = Config::get().divided;
  constexpr Index stride = Index{m.length[1]} * m.spectrum_pitch();
  const Spectra& s = launch.spectra;
  const auto first =
      static_cast<unsigned>(launch.columns.begin) + block / launch.chains * ColumnTile<Config>::kLines;
  const ColumnTile<Config> tile{memory, launch.plan, {first, static_cast<unsigned>(launch.columns.end)}};
  const auto own_first = static_cast<int>(s.planes.begin);
  const auto address = [&](int spectrum, Element z) {
    Complex* const own =
        z.in(s.slab[spectrum] + (first + z.line) - (divided ? own_first * stride : 0), stride);
    if (!divided) return own;
    const auto far_stride = static_cast<int>(s.column_stride);
    Complex* const far = z.in(s.columns[spectrum] + (first + z.line - s.first_column), far_stride);
    return z.base + (z.offset - own_first) < static_cast<unsigned>(s.planes.size()) ? own : far;
  };
  follow_previous_launch(Config::get().fills_gpu != 0);
  each_in_chain(launch.terms, block % launch.chains, [&](const Term& given) {
    const Term term = given;
    const bool along = term.factor != nullptr && term.axis == 2;
    tile.filter([&](Element z) { return load_shared(address(term.from, z)); },
                [&](Element k, Complex value) {
                  const Column column(m, s, term, first + k.line);
                  value = value * radial_factor(Kind, term, column.theta2 + *k.in(s.theta2[2]), m.halvings);
                  if (Kind == kCosine || Kind == kPower) return value;
                  return times(value, along ? *k.in(term.factor) : column.factor);
                },
                [&](Element z, Complex value) { *address(term.to, z) = value; });
  });
}

enum Role { kInverseColumns, kRows, kForwardColumns, kRoles };

/// A plane pass is one launch. Its planes go in groups, and its blocks in rounds: round r has the inverse
/// columns of group r, the rows of group r - lag, and the forward columns of group r - 2 lag. The lag is long
/// enough that a block seldom waits for those it depends on, and short enough that their results are still in
/// the L2 cache, which saves a third of the step's memory traffic.
struct PlaneLaunch {
  Spectra spectra;
  PlanePass pass;
  Fields fields;
  LinePlan row_plan;
  LinePlan column_plan;
  int first_plane;
  int planes;
  int group_planes;
  int groups;
  int lag;
  /// Blocks in one group for each role, and the tiles that one spectrum of a group has.
  unsigned blocks[kRoles];
  unsigned column_tiles;
  unsigned row_tiles;
  /// For each group, the blocks that have finished in the first two roles. A launch counts in one array,
  /// and clears the other for the next launch.
  unsigned* finished;
  unsigned* next_finished;
  /// 0 if the roles run as three launches, and nothing is counted.
  int counters;

  KEEL_INLINE unsigned round_size() const { return blocks[0] + blocks[1] + blocks[2]; }
  KEEL_INLINE unsigned block_count() const { return round_size() * (groups + 2 * lag); }
};

/// Transforms one tile of columns along axis 1. The group's planes lie side by side.
template <class Config, bool Inverse>
KEEL_INLINE void across_rows(const PlaneLaunch& launch, const Term& term, Interval planes, unsigned tile,
                             Complex* memory) {
  constexpr Model m = Config::get().model;
  constexpr unsigned pitch = m.spectrum_pitch();
  const unsigned first = tile * ColumnTile<Config>::kLines;
  const auto address = [&](int spectrum, Element y) {
    const unsigned column = first + y.line;
    return y.in(launch.spectra.slab[spectrum] +
                    (planes.begin + column / pitch) * (Index{m.length[1]} * pitch) + column % pitch,
                pitch);
  };
  ColumnTile<Config>{memory, launch.column_plan, {first, static_cast<unsigned>(planes.size()) * pitch}}
      .template transform<Inverse>(
          [&](Element y) {
            const Complex value = load_shared(address(term.from, y));
            if (term.factor == nullptr) return value;
            return times(value, term.axis == 1 ? *y.in(term.factor) : term.factor[(first + y.line) % pitch]);
          },
          [&](Element y, Complex value) { *address(term.to, y) = value; });
}

/// A tile of rows, from `rows.begin`, going through one copy of a stage.
/// Two real rows travel as the real and the imaginary part of one complex line.
template <class Config, class Stage>
struct RowBlock {
  static constexpr int kThreads = Config::get().threads;
  static constexpr int kInputs = Stage::shape(Config::get().model).inputs;
  static constexpr int kOutputs = Stage::shape(Config::get().model).outputs;
  using Rows = Tile<RowShape<Config>, kThreads>;
  static constexpr unsigned kPairs = Rows::kLines;
  static constexpr unsigned kLength = Rows::kLength;
  static constexpr unsigned kSpectrumSteps = Config::get().model.spectrum_pitch() / 2;

  const PlaneLaunch& launch;
  Rows tile;
  int copy;
  int first_row;
  unsigned rows;

  KEEL_INLINE void run() const {
    if constexpr (kInputs > 0) {
      unpack();
      barrier();
      // The spectra that the stage does not replace are spent.
      KEEL_UNROLL
      for (int set = kOutputs; set < kInputs; ++set)
        discard<kThreads>(spectrum(set * kPairs, 0, 0), spectrum(set * kPairs, rows, 0));
      Tile<RowShape<Config>, kThreads, kInputs>{tile.memory, tile.plan}.inverse_in_place();
      barrier();
    }
    apply();
    if constexpr (kOutputs > 0) {
      barrier();
      Tile<RowShape<Config>, kThreads, kOutputs>{tile.memory, tile.plan}.forward_in_place();
      barrier();
      pack();
    }
  }

 private:
  /// Two frequencies of one row of a line's pair.
  KEEL_INLINE ComplexPair* spectrum(unsigned line, unsigned row, unsigned step) const {
    const auto start = [&](int set) {
      return settled(
          reinterpret_cast<ComplexPair*>(launch.spectra.slab[launch.pass.first_spectrum + copy + set]) +
          Index{first_row} * kSpectrumSteps);
    };
    constexpr int sets = keel::larger(kInputs, kOutputs);
    return (sets == 1 || line < kPairs       ? start(0)
            : sets == 2 || line < 2 * kPairs ? start(1)
                                             : start(2)) +
           (row * kSpectrumSteps + step);
  }

  KEEL_INLINE void unpack() const {
    struct Halves {
      ComplexPair row[2];
    };
    each_fetched<kThreads, kInputs * kPairs * kSpectrumSteps, 5>(
        Every{},
        [&](unsigned item) {
          const unsigned line = item / kSpectrumSteps;
          const auto row = [&](unsigned i) {
            return load_shared(
                spectrum(line, keel::smaller(line % kPairs * 2 + i, rows - 1), item % kSpectrumSteps));
          };
          return Halves{{row(0), row(1)}};
        },
        [&](unsigned item, const Halves& held) {
          const unsigned line = item / kSpectrumSteps;
          KEEL_UNROLL
          for (unsigned i = 0; i < 2; ++i) {
            const unsigned k = item % kSpectrumSteps * 2 + i;
            const Complex a = held.row[0].value[i];
            const Complex b = turned(held.row[1].value[i], 1);
            if (2 * k <= kLength) tile.at(line, Rows::frequency_place(k)) = a + b;
            if (2 * k < kLength && k > 0)
              tile.at(line, Rows::frequency_place(kLength - k)) = conjugate(a - b);
          }
        });
  }

  KEEL_INLINE void apply() const {
    constexpr Model m = Config::get().model;
    constexpr unsigned quads = m.pitch() / 4;
    // Runs of threads alternate between a pair's rows, which lie in different banks.
    constexpr unsigned run = quads % 8 == 0 ? 8 : quads % 4 == 0 ? 4 : 2;
    each<kThreads, 2 * kPairs * quads>([&](unsigned item) {
      const unsigned half = item / run % 2;
      const unsigned quad = item / (2 * run) * run + item % run;
      const unsigned pair = quad / quads;
      const unsigned x = quad % quads * 4;
      const auto real = [&](int set, unsigned lane) -> float& {
        constexpr bool adjacent = Config::get().rows.radices.radix[Rows::kLast] % 4 == 0;
        const unsigned place = adjacent ? Rows::point_place(x) + lane : Rows::point_place(x + lane);
        return reinterpret_cast<float*>(&tile.at(set * kPairs + pair, place))[half];
      };
      const auto inside = [&](unsigned lane) { return kLength % 8 == 0 || x + lane < kLength; };
      Quad in[kMaxStageInputs] = {};
      Quad out[kMaxStageOutputs] = {};
      KEEL_UNROLL
      for (int i = 0; i < kInputs; ++i)
        in[i] = Quad::of([&](int lane) { return inside(lane) ? real(i, lane) : 0; });
      if (2 * pair + half < rows) {
        const Point point = Point::of(m, launch.fields.first_plane, first_row + 2 * pair + half, x);
        Stage::apply(m, launch.fields, copy, point, in, out);
      }
      KEEL_UNROLL
      for (int i = 0; i < kOutputs; ++i) {
        KEEL_UNROLL
        for (int lane = 0; lane < 4; ++lane) {
          if (inside(lane)) real(i, lane) = out[i].v[lane];
        }
      }
    });
  }

  KEEL_INLINE void pack() const {
    each<kThreads, kOutputs * kPairs * kSpectrumSteps>([&](unsigned item) {
      const unsigned line = item / kSpectrumSteps;
      ComplexPair halves[2] = {};
      KEEL_UNROLL
      for (unsigned i = 0; i < 2; ++i) {
        const unsigned k = item % kSpectrumSteps * 2 + i;
        if (2 * k > kLength) continue;
        const Complex z = tile.at(line, Rows::frequency_place(k));
        const Complex mirror = conjugate(tile.at(line, Rows::frequency_place(k > 0 ? kLength - k : 0)));
        halves[0].value[i] = (z + mirror) * 0.5F;
        halves[1].value[i] = turned(z - mirror, -0.5F);
      }
      KEEL_UNROLL
      for (unsigned i = 0; i < 2; ++i) {
        const unsigned row = line % kPairs * 2 + i;
        if (row < rows) *spectrum(line, row, item % kSpectrumSteps) = halves[i];
      }
    });
  }
};

template <class Config, class Stage>
KEEL_INLINE void plane_block(const PlaneLaunch& launch, unsigned block, Complex* memory) {
  constexpr Model m = Config::get().model;
  using Rows = RowBlock<Config, Stage>;
  constexpr bool has_inverse = m.dimensions == 3 && Rows::kInputs > 0;
  constexpr bool has_forward = m.dimensions == 3 && Rows::kOutputs > 0;
  follow_previous_launch(Config::get().fills_gpu != 0);
  if (m.dimensions == 3 && block == 0) {
    constexpr int threads = Config::get().threads;
    each<threads, threads>([&](unsigned thread) {
      for (auto i = static_cast<int>(thread); i < launch.counters; i += threads) launch.next_finished[i] = 0;
    });
  }

  unsigned task = block % launch.round_size();
  const int role = task < launch.blocks[0]                      ? kInverseColumns
                   : task < launch.blocks[0] + launch.blocks[1] ? kRows
                                                                : kForwardColumns;
  task -= role == kInverseColumns ? 0 : launch.blocks[0] + (role == kRows ? 0 : launch.blocks[1]);
  const int group = static_cast<int>(block / launch.round_size()) - role * launch.lag;
  if (group < 0 || group >= launch.groups) return;
  const int first = group * launch.group_planes;
  const Interval planes{launch.first_plane + first,
                        launch.first_plane + keel::smaller(first + launch.group_planes, launch.planes)};
  unsigned* const finished = launch.finished + Index{2} * group;
  const bool chained = launch.counters > 0;

  if (role == kRows) {
    const Index row = planes.begin * m.length[1] + task % launch.row_tiles * (2 * Rows::kPairs);
    const Index rows = keel::smaller<Index>(planes.end * m.length[1] - row, 2 * Rows::kPairs);
    const Rows tile{launch,
                    {memory, launch.row_plan},
                    Stage::shape(m).copies > 1 ? static_cast<int>(task / launch.row_tiles) : 0,
                    static_cast<int>(row),
                    static_cast<unsigned>(rows)};
    if (rows > 0) {
      if (has_inverse && chained) await(finished, launch.blocks[kInverseColumns]);
      tile.run();
    }
    if (has_forward && chained) announce(finished + 1);
  } else if (role == kInverseColumns) {
    if constexpr (has_inverse) {
      each_in_chain(launch.pass.inverse, task / launch.column_tiles, [&](const Term& given) {
        // Only the gradient has factors here.
        const Term term{given.from, given.to, Stage::shape(m).copies > 1 ? given.factor : nullptr,
                        given.axis, kFlat,    0,
                        1};
        across_rows<Config, true>(launch, term, planes, task % launch.column_tiles, memory);
      });
      if (chained) announce(finished);
    }
  } else if constexpr (has_forward) {
    const int spectrum = launch.pass.first_spectrum + static_cast<int>(task / launch.column_tiles);
    if (chained) await(finished + 1, launch.blocks[kRows]);
    across_rows<Config, false>(launch, {spectrum, spectrum, nullptr, 0, kFlat, 0, 1}, planes,
                               task % launch.column_tiles, memory);
  }
}

}  // namespace ultrasound::fused
