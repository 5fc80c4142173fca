#include "automata/field.hpp"

#include "launch.hpp"

#include <keel/atomic.hpp>
#include <keel/for_each.hpp>

#include <bit>
#include <cstring>

namespace domains {
namespace {

using Crossing = Cell<2, int32_t>;

void copy_tiles(const keel::Part& part, Groups from, const keel::Buffer<int32_t>& tiles, Groups to) {
  const keel::Timed timed(
      part, {"pack the halo", 2.0 * static_cast<double>(tiles.size() * from.rows * to.elements.bytes)});
  keel::for_each(part, tiles.size() * from.rows, [=, list = tiles.data()] KEEL_KERNEL(Index i) {
    const Index line = i >> to.lane_bits();
    const Index entry = (line / to.rows << to.lane_bits()) + (i - (line << to.lane_bits()));
    to.elements.set(i, from.get({list[entry], static_cast<int>(line % to.rows)}));
  });
}

}  // namespace

Field::Field(const keel::Part& part, keel::Workspace& memory, const Tiling& tiling, const Pattern& pattern,
             int element_bytes)
    : part_(part),
      tiling_(tiling),
      shares_(part.divide(tiling.tiles)),
      tiles_(shares_[part.index()]),
      groups_(divide_up<Index>(tiles_.size(), kRowBytes / element_bytes)),
      depth_(pattern.depth()),
      mean_links_(pattern.mean_links),
      stencil_{{},
               memory.keep(pattern.links),
               pattern.quads,
               memory.keep(pattern.turns),
               memory.keep(pattern.halo),
               static_cast<int>(pattern.directions.size())},
      directions_(memory.keep(pattern.directions)),
      now_{{nullptr, element_bytes}, pattern.within[0], tiles_.begin} {
  std::copy(pattern.within.begin(), pattern.within.end(), stencil_.within);
  neighbours_ = memory.take<int32_t>(groups_ * lanes() * stencil_.directions);
  now_.elements.data = memory.take<char>(groups_ * group_bytes());
  spare_ = memory.take<char>(groups_ * group_bytes());
  scratch_ = memory.take<char>(cpu_workers(part) * 2 * pattern.within.back() * kRowBytes);
}

void Field::connect() {
  const Tiling tiling = tiling_;
  const Interval own = tiles_;
  const Index width = lanes();
  const int count = stencil_.directions;
  int32_t* const table = neighbours_;
  const keel::Timed finding(part_,
                            {"find neighbouring tiles", 4.0 * static_cast<double>(groups_ * width * count)});
  // The bounds of this part's cells, and then the number of crossings.
  const keel::Buffer<Index> figures(part_, std::vector<Index>(4));
  Index* const figure = figures.data();
  keel::for_each(part_, 2,
                 [=] KEEL_KERNEL(Index i) { figure[i] = tiling.first_cell(i == 0 ? own.begin : own.end); });
  keel::for_each(part_, groups_ * width, [=, directions = directions_] KEEL_KERNEL(Index i) {
    const bool real = i < own.size();
    const Cell<3> position = real ? tiling.position(own.begin + i) : Cell<3>{};
    for (int direction = 0; direction < count; ++direction) {
      const Index tile = real ? tiling.tile_at(position + directions[direction]) : -1;
      table[(i / width * count + direction) * width + i % width] = static_cast<int32_t>(tile);
      if (tile >= 0 && !own.contains(tile)) keel::atomic_add(figure + 2, 1);
    }
  });
  const std::vector<Index> found = figures.download();
  cells_ = {found[0], found[1]};
  if (own.size() == tiling.tiles) return;

  const Index entries = groups_ * width * count;
  const keel::Buffer<Crossing> crossings(part_, found[2]);
  keel::for_each(part_, entries, [=, list = crossings.data()] KEEL_KERNEL(Index i) {
    if (table[i] < 0 || own.contains(table[i])) return;
    const Index tile = own.begin + i / (width * count) * width + i % width;
    list[keel::atomic_add(figure + 3, 1)] = {static_cast<int32_t>(tile), table[i]};
  });
  const keel::Buffer<int32_t> ghosts(part_, plan_exchange(crossings.download()));
  keel::for_each(
      part_, entries,
      [=, list = ghosts.data(), length = ghosts.size(), first = groups_ * width] KEEL_KERNEL(Index i) {
        const int32_t tile = table[i];
        if (tile < 0) return;
        Interval range{0, own.contains(tile) ? 0 : length};
        while (range.size() > 0) {
          const Index middle = range.begin + range.size() / 2;
          range = list[middle] < tile ? Interval{middle + 1, range.end} : Interval{range.begin, middle};
        }
        table[i] = static_cast<int32_t>(own.contains(tile) ? tile - own.begin : first + range.begin);
      });
}

std::vector<int32_t> Field::plan_exchange(const std::vector<Crossing>& crossings) {
  // Neighbourhood is mutual, so the tiles that one part finds it must send are those that the other awaits.
  std::vector<int32_t> lists[2];
  std::vector<Index> bytes[2];
  for (int side = 0; side < 2; ++side) {
    std::vector<std::vector<int32_t>> by_peer(part_.count());
    for (const Crossing& crossing : crossings) by_peer[shares_.owner(crossing[1])].push_back(crossing[side]);
    for (std::vector<int32_t>& tiles : by_peer) {
      std::sort(tiles.begin(), tiles.end());
      tiles.erase(std::unique(tiles.begin(), tiles.end()), tiles.end());
      while (std::ssize(tiles) % lanes() != 0) tiles.push_back(int32_t{tiles.back()});
      lists[side].insert(lists[side].end(), tiles.begin(), tiles.end());
      bytes[side].push_back(std::ssize(tiles) / lanes() * group_bytes());
    }
  }
  exports_ = {part_, lists[0]};
  outbox_ = {part_, std::ssize(lists[0]) / lanes() * group_bytes()};
  ghosts_ = {part_, std::ssize(lists[1]) / lanes() * group_bytes()};
  plan_ = keel::plan_all_to_all<char>(outbox_.data(), bytes[0], ghosts_.data(), bytes[1]);
  return lists[1];
}

double Field::updates() const {
  Index slots = 0;
  for (int part = 0; part < shares_.parts(); ++part) slots += keel::round_up(shares_[part].size(), lanes());
  return static_cast<double>(slots) * rows_updated(depth_) / depth_;
}

void Field::clear(float hole) const {
  const keel::Timed kernel = timed("fill", groups_ * lanes() * now_.rows, 0);
  keel::for_each(part_, groups_ * lanes() * now_.rows,
                 [=, elements = now_.elements] KEEL_KERNEL(Index i) { elements.set(i, hole); });
}

void Field::randomize(uint64_t seed, double density) const {
  const keel::Timed kernel = timed("random start", cells_.size(), 0);
  keel::for_each(part_, cells_.size(),
                 [=, now = now_, tiling = tiling_, first = cells_.begin] KEEL_KERNEL(Index i) {
                   now.set(tiling.place_of(first + i), random_cell(seed, first + i, density));
                 });
}

void Field::write(Interval cells, Elements values) const {
  const keel::Timed kernel = timed("write cells", cells.size(), values.bytes);
  keel::for_each(part_, cells.size(), [=, now = now_, tiling = tiling_] KEEL_KERNEL(Index i) {
    now.set(tiling.place_of(cells.begin + i), values.get(i));
  });
}

void Field::read(Interval cells, Elements values) const {
  const keel::Timed kernel = timed("read cells", cells.size(), values.bytes);
  keel::for_each(part_, cells.size(), [=, now = now_, tiling = tiling_] KEEL_KERNEL(Index i) {
    values.set(i, now.get(tiling.place_of(cells.begin + i)));
  });
}

void Field::pick(const float* box, Elements values) const {
  const keel::Timed kernel = timed("pick cells from a box", cells_.size(), sizeof(float));
  keel::for_each(part_, cells_.size(), [=, tiling = tiling_, first = cells_.begin] KEEL_KERNEL(Index i) {
    const Tiling::Place place = tiling.place_of(first + i);
    const Cell<3> cell = tiling.cell(tiling.position(place.tile), place.row);
    values.set(i, box[(cell[2] * tiling.box[1] + cell[1]) * tiling.box[0] + cell[0]]);
  });
}

void Field::read_box(Interval elements, float* values) const {
  const keel::Timed kernel(part_, {"draw the box", 4.0 * static_cast<double>(elements.size())});
  keel::fill(part_, values, elements.size(), 0.F);
  keel::for_each(part_, tiles_.size(), [=, now = now_, tiling = tiling_] KEEL_KERNEL(Index i) {
    const auto flat = [&](const Cell<3>& cell) {
      return static_cast<Index>((cell[2] * tiling.box[1] + cell[1]) * tiling.box[0] + cell[0]);
    };
    const Cell<3> position = tiling.position(now.first + i);
    const Index corner = flat(position) * static_cast<Index>(tiling.side);
    const uint64_t last = tiling.side - 1;
    if (corner >= elements.end || corner + flat({last, last, tiling.axes == 3 ? last : 0}) < elements.begin)
      return;
    for (Tiling::Place place{now.first + i, 0}; place.row < now.rows; ++place.row) {
      const Index at = corner + flat(tiling.offsets[place.row]);
      if (elements.contains(at) && tiling.holds(place)) values[at - elements.begin] = now.get(place);
    }
  });
}

void Field::project(uint64_t span, Index width, Index height, double scale, int64_t* counts_and_sums) const {
  const keel::Timed kernel = timed("sum cells in pixels", cells_.size(), 0);
  keel::fill(part_, counts_and_sums, 2 * width * height, int64_t{0});
  keel::for_each(part_, tiles_.size(), [=, now = now_, tiling = tiling_] KEEL_KERNEL(Index i) {
    const Cell<3> position = tiling.position(now.first + i);
    // The pixel that is being added to, by its first cell.
    Cell<2> corner{};
    int64_t count = 0;
    int64_t sum = 0;
    const auto flush = [&] {
      if (count == 0) return;
      int64_t* pixel = counts_and_sums + 2 * (corner[1] / span * width + corner[0] / span);
      keel::atomic_add(pixel, count);
      keel::atomic_add(pixel + 1, sum);
      count = sum = 0;
    };
    for (Tiling::Place place{now.first + i, 0}; place.row < now.rows; ++place.row) {
      if (!tiling.holds(place)) continue;
      const Cell<3> cell = tiling.cell(position, place.row);
      if (count == 0 || cell[0] - corner[0] >= span || cell[1] - corner[1] >= span) {
        flush();
        corner = {cell[0] / span * span, cell[1] / span * span};
      }
      ++count;
      sum += static_cast<int64_t>(now.get(place) * scale);
    }
    flush();
  });
  part_.all_reduce(counts_and_sums, 2 * width * height, KEEL_REDUCE_SUM);
}

template <class Rule>
void Field::advance(const Rule& rule, Index steps) {
  using Element = typename Rule::Element;
  for (Index passes = divide_up<Index>(steps, depth_); passes > 0; --passes) {
    const auto now = static_cast<int>(divide_up(steps, passes));
    if (part_.count() > 1) {
      copy_tiles(part_, now_, exports_, {{outbox_.data(), now_.elements.bytes}, now_.rows, 0});
      part_.exchange(plan_);
    }
    if (groups_ > 0) {
      // A thread counts for each update, and those of halos, holes and padding are of no use.
      const auto slots = static_cast<double>(groups_ * lanes());
      const auto useful = static_cast<double>(cells_.size()) * now;
      const keel::Timed kernel(
          part_, {Rule::kName, slots * (2.0 * now_.rows * sizeof(Element) + 4.0 * stencil_.directions),
                  useful * Rule::operations(mean_links_), 32, useful, slots * rows_updated(now)});
      launch(part_, SweepJob<Rule>{rule, stencil_, now, groups_,
                                   reinterpret_cast<const Element*>(now_.elements.data),
                                   reinterpret_cast<Element*>(spare_),
                                   reinterpret_cast<const Element*>(ghosts_.data()), neighbours_, scratch_});
    }
    std::swap(now_.elements.data, spare_);
    steps -= now;
  }
}

template void Field::advance(const Diffuse&, Index);
template void Field::advance(const Live&, Index);

double greatest_magnitude(const keel::Part& part, const float* values, Index count) {
  const keel::Timed timed(part, {"greatest magnitude", 4.0 * static_cast<double>(count)});
  // The bits of magnitudes order as they do.
  const keel::Buffer<int64_t> found(part, std::vector<int64_t>{0});
  keel::for_each(part, count, [=, greatest = found.data()] KEEL_KERNEL(Index i) {
    const double magnitude = fabsf(values[i]);
    int64_t bits = 0;
    memcpy(&bits, &magnitude, sizeof bits);
    if (bits > keel::atomic_load(greatest)) keel::atomic_max(greatest, bits);
  });
  part.all_reduce(found.data(), 1, KEEL_REDUCE_MAX);
  return std::bit_cast<double>(found.at(0));
}

}  // namespace domains
