// Runs a functor on the cells of a domain, on whichever back end this file is being compiled for.
#pragma once

#include <keel/domains/simplex_tiles.hpp>
#include <keel/for_each.hpp>

namespace keel::domains {

/// A `Simplex`, `Fractal`, `Mask` or `Curve`, or anything else with their `size` and `visit`.
template <class T>
concept Domain = requires(const T& domain) {
  T::kAxes;
  domain.size();
};

/// The indices that `for_each` gives to a part: consecutive, and in proportion to its share to within a cell.
template <Domain Shape>
Interval share_of(const Part& part, const Shape& domain) {
  if (domain.size() > uint64_t{1} << 60) {
    refuse("a domain of " + std::to_string(domain.size()) +
           " cells is too large to run over; expected at most 2^60");
  }
  return part.divide(static_cast<Index>(domain.size()))[part.index()];
}

/// The tiles that `for_each` uses.
template <int M>
using DefaultShape = std::conditional_t<M == 2, TileShape<64, 16, 8>, TileShape<16, 16, 4>>;

#ifdef __CUDACC__

template <class Tiles, class Functor>
__global__ void __launch_bounds__(Tiles::kThreads)
    tile_kernel(const __grid_constant__ Tiles tiles, uint32_t first_row,
                const __grid_constant__ Functor functor) {
  typename Tiles::Tile tile;
  if (tiles.locate({blockIdx.x, first_row + blockIdx.y, blockIdx.z}, tile))
    tiles.visit(tile, threadIdx.x, functor);
}

#endif

/// Queues a block for each place in the grid of `tiles`, such as a `SimplexTiles` of your own choosing.
template <class Tiles, class Functor>
void for_each_tile(const Part& part, const Tiles& tiles, const Functor& functor,
                   int stream = KEEL_STREAM_COMPUTE) {
  const Block grid = tiles.grid();
  const Index blocks = Index{grid[0]} * grid[1] * grid[2];
  Index useful = blocks * Tiles::kThreads;
  if constexpr (requires { tiles.useful_threads(); }) useful = tiles.useful_threads();
  const Timed timed = Timed::launch<Functor>(part, useful, blocks * Tiles::kThreads, stream);
#ifdef __CUDACC__
  constexpr uint32_t most_rows = 65535;
  for (uint32_t row = 0; row < grid[1]; row += most_rows) {
    const dim3 some(grid[0], smaller(most_rows, grid[1] - row), grid[2]);
    tile_kernel<<<some, Tiles::kThreads, 0, cuda_stream(part, stream)>>>(tiles, row, functor);
    check_cuda(cudaGetLastError(), "launch a kernel");
  }
#else
  const auto task = [tiles, functor, grid](Index begin, Index end, int) {
    // Copies, which the compiler knows that the functor's stores cannot change.
    const Tiles own_tiles = tiles;
    const Functor own_functor = functor;
    const Index columns = grid[0];
    typename Tiles::Tile tile{};
    for (Index row = begin / columns; row * columns < end; ++row) {
      const Interval run = Interval{begin - row * columns, end - row * columns}.overlap({0, columns});
      for (Index column = run.begin; column < run.end; ++column) {
        if (own_tiles.locate(cell_cast<uint32_t>(Cell<3, Index>{column, row % grid[1], row / grid[1]}), tile))
          own_tiles.visit(tile, own_functor);
      }
    }
  };
  part.launch(blocks, task, stream);
#endif
}

namespace detail {

template <class Shape>
inline constexpr bool kIsSimplex = false;
template <int M>
inline constexpr bool kIsSimplex<Simplex<M>> = true;

template <class Shape, class Functor>
struct Runs {
  /// A GPU thread steps through a few cells of a simplex, whose roots cost more than scattered stores.
  static constexpr Index kOnGpu = kIsSimplex<Shape> ? 8 : 1;
  Shape domain;
  Interval cells;
  Functor functor;

#ifdef __CUDACC__
  __device__ void operator()(Index run) const {
    const Index first = cells.begin + run * kOnGpu;
    domain.visit({first, kOnGpu == 1 ? first + 1 : smaller(first + kOnGpu, cells.end)}, functor);
  }
#else
  static constexpr Index kOnCpu = 4096;
  void operator()(Index begin, Index end, int /*worker*/) const {
    domain.visit({cells.begin + begin * kOnCpu, smaller(cells.begin + end * kOnCpu, cells.end)}, functor);
  }
#endif
};

template <class Shape, class Functor>
void for_each_run(const Part& part, const Shape& domain, Interval cells, const Functor& functor, int stream) {
  using Task = Runs<Shape, Functor>;
#ifdef __CUDACC__
  const Timed timed = Timed::launch<Functor>(part, 0, 0, stream);
  constexpr Index most = Index{1} << 38;  // A grid has fewer than 2^31 blocks.
  for (Index first = cells.begin; first < cells.end; first += most) {
    const Interval some = cells.overlap({first, first + most});
    keel::for_each(part, divide_up(some.size(), Task::kOnGpu), Task{domain, some, functor}, stream);
  }
#else
  const Timed timed = Timed::launch<Functor>(part, cells.size(), cells.size(), stream);
  part.launch(divide_up(cells.size(), Task::kOnCpu), Task{domain, cells, functor}, stream);
#endif
}

}  // namespace detail

/// `for_each` on a triangle or tetrahedron, with tiles of your own shape; see `SimplexTiles` for `aligned`.
template <class Shape, int M, class Functor>
void for_each_in_tiles(const Part& part, const Simplex<M>& domain, Interval cells, Index aligned,
                       const Functor& functor, int stream = KEEL_STREAM_COMPUTE) {
  if (cells.size() <= 0) return;
  const Timed timed = Timed::launch<Functor>(part, 0, 0, stream);
  // Whole layers go by tiles, if there are enough to fill them, and the ragged ends by runs.
  const auto layer_of = [](Index index) { return static_cast<Index>(simplex_cell<M>(index)[M - 1]); };
  const auto start_of = [](Index layer) { return static_cast<Index>(simplex_size<M>(layer)); };
  const Interval layers{cells.begin == 0 ? 0 : layer_of(cells.begin - 1) + 1, layer_of(cells.end)};
  if (layers.size() >= Shape::kSide) {
    for_each_tile(part, SimplexTiles<M, Shape>(domain, layers, aligned), functor, stream);
    detail::for_each_run(part, domain, {cells.begin, start_of(layers.begin)}, functor, stream);
    cells.begin = start_of(layers.end);
  }
  detail::for_each_run(part, domain, cells, functor, stream);
}

/// Queues `functor(cell, index)` once for each index in `cells`, in no particular order. They are below 2^60.
/// A simplex gives a `Cell<M, int>`, and other domains a `Cell<kAxes>`. Stores to `array[index -
/// cells.begin]` are the quickest.
template <Domain Shape, class Functor>
void for_each(const Part& part, const Shape& domain, Interval cells, const Functor& functor,
              int stream = KEEL_STREAM_COMPUTE) {
  if constexpr (detail::kIsSimplex<Shape> && Shape::kAxes <= 3) {
    for_each_in_tiles<DefaultShape<Shape::kAxes>>(part, domain, cells, cells.begin, functor, stream);
  } else if (cells.size() > 0) {
    detail::for_each_run(part, domain, cells, functor, stream);
  }
}

/// The same on this part's share of the domain. Called by every part, it covers the domain once.
template <Domain Shape, class Functor>
void for_each(const Part& part, const Shape& domain, const Functor& functor,
              int stream = KEEL_STREAM_COMPUTE) {
  domains::for_each(part, domain, share_of(part, domain), functor, stream);
}

}  // namespace keel::domains
