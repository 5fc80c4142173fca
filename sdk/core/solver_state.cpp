// Saves and restores a run. The format, in little-endian words, is described in docs/checkpoints.md.
#include "core/solver.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace keel {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array<char, 8> kMagic{'K', 'E', 'E', 'L', 'S', 'T', 'A', 'T'};
constexpr uint64_t kVersion = 1;
constexpr Index kBlockValues = Index{1} << 22;

struct Header {
  std::array<char, 8> magic;
  uint64_t version;
  uint64_t fingerprint;
  int64_t steps;
  int64_t arrays;
};

struct ArrayHeader {
  std::array<char, 64> name;
  int64_t rank;
  std::array<int64_t, 6> shape;
};

/// Moves bytes on rank 0, and keeps a checksum of them. Every call is collective.
class Record {
 public:
  Record(Context& context, const Solver::Channel& channel, bool reading)
      : context_(context), channel_(channel), reading_(reading) {}

  /// When reading, every rank gets the bytes.
  void move(void* data, size_t bytes) {
    context_.together([&] {
      if (context_.rank() > 0 || channel_(data, bytes)) return;
      throw Error(KEEL_ERROR_IO,
                  reading_ ? "the saved state ends early, or cannot be read" : "the state cannot be written");
    });
    if (reading_) context_.broadcast(data, bytes);
    for (size_t at = 0; at < bytes; at += sizeof(uint32_t)) {
      uint32_t word = 0;
      std::memcpy(&word, static_cast<const char*>(data) + at, sizeof word);
      sum_ += mix(word, ++words_);
    }
  }

  /// Writes the checksum of everything so far, or checks it.
  void seal() {
    const uint64_t expected = sum_;
    uint64_t stored = expected;
    move(&stored, sizeof stored);
    if (reading_ && stored != expected) refuse("the saved state is damaged: its checksum is wrong");
  }

  /// Calls `visit(rows, first)` on successive blocks of an array, in host memory.
  template <class Visit>
  static void each_block(View array, Visit visit) {
    if (array.size() == 0) return;
    const Index rows = array.shape[0];
    const Index block = std::clamp<Index>(kBlockValues / (array.size() / rows), 1, rows);
    std::vector<float> values(array.size() / rows * block);
    array.data = reinterpret_cast<char*>(values.data());
    array.dtype = dtype_of<float>();
    for (Index first = 0; first < rows; first += block)
      visit(array.packed().slice(0, {0, smaller(block, rows - first)}), first);
  }

 private:
  Context& context_;
  const Solver::Channel& channel_;
  bool reading_;
  uint64_t sum_ = 0;
  uint64_t words_ = 0;
};

}  // namespace

uint64_t Solver::fingerprint() const {
  if (needs_prepare())
    throw Error(KEEL_ERROR_STATE,
                "the solver is not prepared for its present settings; call keel_solver_prepare first");
  return fingerprint_.value_or(mix(0, settings_.fingerprint(schema_)));
}

std::vector<std::string> Solver::state_names() {
  const keel_part& part = parts_.front();
  if (part.type.state_name == nullptr || part.type.restore == nullptr) {
    throw Error(KEEL_ERROR_UNAVAILABLE, "solver `" + schema_.solver() + "` has no state to save");
  }
  std::vector<std::string> names;
  while (const char* name = part.type.state_name(part.instance, names.size())) names.emplace_back(name);
  return names;
}

void Solver::save(const Channel& write) {
  require_results();
  const std::vector<std::string> names = state_names();
  Record record(*context_, write, false);
  Header header{kMagic, kVersion, fingerprint(), done_, std::ssize(names)};
  record.move(&header, sizeof header);
  record.seal();
  for (const std::string& name : names) {
    const View shape = shape_of(name);
    ArrayHeader array{{}, shape.rank, {}};
    name.copy(array.name.data(), array.name.size() - 1);
    std::copy_n(shape.shape, shape.rank, array.shape.begin());
    record.move(&array, sizeof array);
    record.seal();
    Record::each_block(shape, [&](const View& rows, Index first) {
      read_rows(name, rows, {{first}});
      record.move(rows.data, rows.size() * sizeof(float));
    });
  }
  record.seal();
}

void Solver::restore(const Channel& read) {
  require_idle();
  const uint64_t problem = fingerprint();
  const std::vector<std::string> names = state_names();
  Record record(*context_, read, true);
  Header header{};
  record.move(&header, sizeof header);
  if (header.magic != kMagic) refuse("this is not a state that Keel saved");
  if (header.version != kVersion)
    refuse("the saved state has format version " + std::to_string(header.version) +
           "; this Keel reads version 1");
  record.seal();
  if (header.fingerprint != problem || header.steps < 0 || header.steps > planned_total_ ||
      header.arrays != std::ssize(names)) {
    refuse(
        std::string(
            "the saved state belongs to another problem: its options, inputs or requested outputs differ") +
        (context_->spans_ranks() ? ", or its ranks held other planes" : ""));
  }

  reset();
  failure_ = KEEL_ERROR_SOLVER;
  const auto give = [&](const char* name, const keel_tensor* rows, Index first, Index total) {
    run_parts([&](keel_part& part) {
      return part.type.restore(part.instance, header.steps, name, rows, first, total);
    });
  };
  try {
    for (const std::string& name : names) {
      ArrayHeader array{};
      record.move(&array, sizeof array);
      record.seal();
      // Only the number of rows may differ, in an array that grows with the steps.
      View shape = shape_of(name);
      if (name != std::string_view(array.name.data(), strnlen(array.name.data(), array.name.size())) ||
          array.rank != shape.rank ||
          !std::equal(shape.shape + 1, shape.shape + shape.rank, array.shape.begin() + 1) ||
          array.shape[0] < 0 || array.shape[0] > larger(shape.shape[0], header.steps)) {
        refuse("the saved state does not hold array `" + name + "` as this solver keeps it");
      }
      shape.shape[0] = array.shape[0];
      Record::each_block(shape, [&](const View& rows, Index first) {
        record.move(rows.data, rows.size() * sizeof(float));
        const keel_tensor tensor = rows.tensor();
        give(name.c_str(), &tensor, first, shape.shape[0]);
      });
    }
    record.seal();
  } catch (const Error& error) {
    throw Error(larger<keel_status>(error.status(), KEEL_ERROR_SOLVER), error.what());
  }
  give(nullptr, nullptr, 0, 0);
  failure_ = KEEL_OK;
  done_ = header.steps;
  publish_steps();
  restart_streams();
}

}  // namespace keel
