#include "search.hpp"

#include "interactions.hpp"

#ifdef __CUDACC__
#include "cuda/lists.hpp"
#else
#include "cpu/lists.hpp"
#endif

namespace particles {
namespace {

template <class Real>
struct StoreCount {
  Rows rows;
  int itself;
  int* counts;

  KEEL_INLINE void operator()(const Particle<Real>& query, int count) const {
    counts[rows.row_of(query.id)] = count - itself;
  }
};

/// Writes four entries at a time where it can: on a GPU, the number of scattered stores sets the speed.
template <class Real>
struct FillLists {
  template <class T>
  struct alignas(16) Four {
    T at[4];

    KEEL_INLINE void push(T value) { *this = {{at[1], at[2], at[3], value}}; }
    /// Writes the latest `count` before `end`.
    KEEL_INLINE void write(T* end, int count) const {
      if (count == 4) {
        *reinterpret_cast<Four*>(end - 4) = *this;
        return;
      }
      KEEL_UNROLL
      for (int i = 1; i < 4; ++i) {
        if (i <= count) end[-i] = at[4 - i];
      }
    }
  };
  struct Cursor {
    Index next;
    int self;
    int held;
    Four<int> ids;
    Four<Real> distances;
  };
  Rows rows;
  bool own;
  const Index* offsets;
  int* ids;
  Real* distances;

  KEEL_INLINE Cursor start(const Particle<Real>& query) const {
    return {offsets[rows.row_of(query.id)], own ? query.id : kNobody, 0, {}, {}};
  }
  KEEL_INLINE void add(Cursor& cursor, const Neighbor<Real>& neighbor) const {
    if (neighbor.id == cursor.self) return;
    cursor.ids.push(neighbor.id);
    cursor.distances.push(std::sqrt(neighbor.squared));
    ++cursor.held;
    if ((++cursor.next & 3) != 0) return;
    finish(cursor, {});
    cursor.held = 0;
  }
  KEEL_INLINE void finish(const Cursor& cursor, const Particle<Real>& /*query*/) const {
    cursor.ids.write(ids + cursor.next, cursor.held);
    cursor.distances.write(distances + cursor.next, cursor.held);
  }
};

struct Widen {
  const int* from;
  Index count;
  Index* to;

  KEEL_INLINE void operator()(Index i) const { to[i] = i < count ? from[i] : 0; }
};

template <class T>
void set_size(const Part& part, Buffer<T>& buffer, Index size) {
  if (buffer.size() == size) return;
  buffer = {};
  buffer = {part, size};
}

}  // namespace

template <class Real>
void Answers<Real>::resize(const Part& part, const Task& task, Index rows) {
  set_size(part, counts, task.width() == 0 ? rows : 0);
  set_size(part, offsets, task.kind == Kind::within ? rows + 1 : 0);
  set_size(part, ids, rows * task.k);
  set_size(part, values, rows * task.width());
}

template <class Real>
void Answers<Real>::clear(const Part& part) const {
  keel::fill(part, counts.data(), counts.size(), 0);
  keel::fill(part, ids.data(), ids.size(), kNobody);
  keel::fill(part, values.data(), values.size(), ids.size() > 0 ? kInfinity<Real> : 0);
}

template <class Real>
void Answers<Real>::sum_counts(const Part& part) const {
  const Timed timed(part, {"sum counts", 12.0 * static_cast<double>(counts.size())});
  keel::for_each(part, offsets.size(), Widen{counts.data(), counts.size(), offsets.data()});
  keel::exclusive_scan(part, offsets.data(), offsets.size());
}

template <class Real>
void Answers<Real>::open_lists(const Part& part, const Task& task) {
  sum_counts(part);
  const Index pairs = offsets.at(counts.size());
  const auto too_many = [&](const std::string& why) {
    return keel::Error(KEEL_ERROR_MEMORY,
                       "the result is too large for memory: the radius takes in " + std::to_string(pairs) +
                           (part.count() > 1 ? " pairs on one device, and " : " pairs, and ") + why +
                           "; use a smaller radius, fewer queries at a time, or counts alone");
  };
  if (pairs > task.most_pairs) throw too_many("the limit is " + std::to_string(task.most_pairs));
  try {
    // A system that overcommits would grant each array alone, and run out only as they were filled.
    if (part.device().type == KEEL_DEVICE_CPU)
      Buffer<std::array<char, sizeof(int) + sizeof(Real)>>(part, pairs);
    set_size(part, ids, pairs);
    set_size(part, values, pairs);
  } catch (const keel::Error& error) {
    if (error.status() != KEEL_ERROR_MEMORY) throw;
    throw too_many(std::string("Keel ") + error.what());
  }
}

template <class Real>
void answer(const Part& part, const Task& task, const Question<Real>& question, Answers<Real>& answers) {
  // `bytes` are those of the results, and of anything read besides the forests.
  const auto sum = [&](const char* name, double bytes, const auto& functor) {
    const Timed timed(part, search_cost(name, question.forest, question.queries, bytes));
    for_each_neighbor(part, question.forest, question.queries, task.radius, functor);
  };
  const double column = sizeof(Real) * static_cast<double>(question.queries.size);
  switch (task.kind) {
    case Kind::nearest:
      return find_nearest<Real>(part, {question, task.k, answers.ids.data(), answers.values.data()});
    case Kind::density:
      return sum("SPH density", column * (question.masses != nullptr && question.own() ? 2 : 1),
                 Density<Real>(task, question.rows, question.masses, question.mass, answers.values.data()));
    case Kind::forces:
      return sum("Lennard-Jones forces", column * kForceWidth,
                 LennardJones<Real>(task, question.rows, question.own(), answers.values.data()));
    case Kind::count:
    case Kind::within:
      count_neighbors(part, question.forest, question.queries, task.radius,
                      StoreCount<Real>{question.rows, question.own() ? 1 : 0, answers.counts.data()});
  }
  if (task.kind == Kind::count) return;
  answers.open_lists(part, task);
  const double offsets = sizeof(Index) * static_cast<double>(question.queries.size);
  const double lists = kEntryBytes<Real> * static_cast<double>(answers.ids.size());
  sum("list neighbours", offsets + lists,
      FillLists<Real>{question.rows, question.own(), answers.offsets.data(), answers.ids.data(),
                      answers.values.data()});
  const Timed timed(part, {"sort lists", offsets + 2 * lists});
  sort_lists(part, answers.counts.size(), answers.offsets.data(), answers.ids.data(), answers.values.data());
}

template struct Answers<float>;
template struct Answers<double>;
template void answer(const Part&, const Task&, const Question<float>&, Answers<float>&);
template void answer(const Part&, const Task&, const Question<double>&, Answers<double>&);

}  // namespace particles
