// A plugin that uses every host service, so that the core is tested with no physics in the way.
#include <keel/for_each.hpp>
#include <keel/plugin.hpp>

namespace {

using keel::Index;
using keel::Interval;

/// The halo test: each layer becomes the sum of those `reach` before and after it.
struct Smooth {
  const double* own;
  Index distance;
  double* result;
  KEEL_INLINE void operator()(Index i) const { result[i] = own[i - distance] + own[i + distance]; }
};

struct Copy {
  const double* from;
  double* to;
  KEEL_INLINE void operator()(Index i) const { to[i] = from[i]; }
};

/// Loses a GPU, as a stray access would.
struct Trap {
  KEEL_INLINE void operator()(Index /*i*/) const {
#ifdef __CUDA_ARCH__
    __trap();
#endif
  }
};

/// Holds `values`, divided by rows among the parts, and applies one collective operation at each step.
class Probe {
 public:
  static constexpr const char* name = "probe";
  static constexpr const char* help = "Exercises the host's services.";

  static std::span<const keel::Item> schema() {
    static const keel::Item items[] = {
        keel::option("operation", KEEL_TYPE_CHOICE, "What a step does.")
            .one_of("halo|ring|sum|maximum|broadcast|reverse|mismatch|trap")
            .by_default("halo"),
        keel::option("reach", KEEL_TYPE_INT, "Width of the halo.").at_least(1).at_most(100).by_default("1"),
        keel::option("steps", KEEL_TYPE_INT, "Steps.").at_least(1).by_default("1"),
        keel::option("cfl", KEEL_TYPE_REAL, "Unused.").above(0).at_most(1),
        keel::option("failing_part", KEEL_TYPE_INT, "The part that throws in its second step."),
        keel::input("values", KEEL_TYPE_REAL, "Rows.").required().live(),
        keel::output("values", "Rows."),
        keel::output("gathered", "Rows, by way of a gather.").on_request(),
    };
    return items;
  }

  Probe(const keel::Part& part, keel::Workspace& memory)
      : part_(part),
        given_(part.input("values")->view),
        rows_(part.divide(given_.shape[0])),
        own_(rows_[part.index()]),
        width_(given_.size() / given_.shape[0]),
        reach_(part.integer("reach")),
        operation_(part.choice("operation")),
        padded_(memory.take<double>((own_.size() + 2 * reach_) * width_)),
        whole_(memory.take<double>(given_.size())),
        initial_(memory.take<double>(count())) {}

  void load() { part_.copy(slab(initial_), part_.input("values")->view.slice(0, own_)); }
  void update(const std::string& /*input*/) { load(); }
  Index steps() const { return part_.integer("steps"); }

  void reset() {
    keel::fill(part_, padded_, count() + 2 * reach_ * width_, 0.0);
    keel::for_each(part_, count(), Copy{initial_, values()});
    done_ = 0;
  }

  Index advance(Index steps) {
    for (Index step = 0; step < steps; ++step, ++done_) {
      if (done_ == 1 && part_.is_set("failing_part") && part_.integer("failing_part") == part_.index()) {
        throw std::runtime_error("part " + std::to_string(part_.index()) + " gave up");
      }
      operate();
    }
    return steps;
  }

  std::vector<Index> shape(const std::string& /*output*/) const {
    return {given_.shape, given_.shape + given_.rank};
  }

  keel::Piece read(const std::string& output, Interval rows) const {
    if (output == "values") return keel::piece_of_slab(slab(values()), own_, rows);
    const int root = part_.count() - 1;
    part_.exchange(keel::plan_gather(part_.index(), root, values(), whole_, counts()));
    keel::View view = slab(whole_);
    view.shape[0] = rows_.length();
    return keel::piece_of_slab(view, {0, part_.index() == root ? rows_.length() : 0}, rows);
  }

 private:
  Index count() const { return own_.size() * width_; }
  double* values() const { return padded_ + reach_ * width_; }

  keel::View slab(double* data) const {
    keel::View view = given_.slice(0, own_).packed();
    view.data = reinterpret_cast<char*>(data);
    view.device = part_.device();
    view.dtype = keel::dtype_of<double>();
    return view;
  }

  std::vector<Index> counts() const {
    std::vector<Index> all(part_.count());
    for (int peer = 0; peer < part_.count(); ++peer) all[peer] = rows_[peer].size() * width_;
    return all;
  }

  void operate() {
    const int self = part_.index();
    const int parts = part_.count();
    if (operation_ == "halo" || operation_ == "ring") {
      part_.join(KEEL_STREAM_TRANSFER);
      part_.exchange(keel::plan_halo(rows_, self, values(), width_, reach_, operation_ == "ring"),
                     KEEL_STREAM_TRANSFER);
      part_.join(KEEL_STREAM_COMPUTE);
      keel::for_each(part_, count(), Smooth{values(), reach_ * width_, whole_});
      keel::for_each(part_, count(), Copy{whole_, values()});
    } else if (operation_ == "sum" || operation_ == "maximum") {
      part_.all_reduce(values(), width_, operation_ == "sum" ? KEEL_REDUCE_SUM : KEEL_REDUCE_MAX);
    } else if (operation_ == "broadcast") {
      part_.exchange(keel::plan_broadcast(self, parts, parts - 1, values(), width_));
    } else if (operation_ == "reverse") {
      reverse_parts();
    } else if (operation_ == "trap") {
      keel::for_each(part_, 1, Trap{});
    } else {
      part_.exchange(keel::ExchangePlan()
                         .send((self + 1) % parts, values(), 1)
                         .receive((self + parts - 1) % parts, whole_, 2));
    }
  }

  /// Lays the parts' slabs end to end in reverse order, and divides that as before.
  void reverse_parts() {
    const auto mirrored = [&](int part) {
      return Interval{rows_.length() - rows_[part].end, rows_.length() - rows_[part].begin};
    };
    std::vector<Index> sent;
    std::vector<Index> received;
    for (int peer = 0; peer < part_.count(); ++peer) {
      sent.push_back(mirrored(part_.index()).overlap(rows_[peer]).size() * width_);
      received.push_back(mirrored(peer).overlap(own_).size() * width_);
    }
    part_.exchange(keel::plan_all_to_all(values(), sent, whole_, received));
    Index end = count();
    for (const Index length : received) {
      keel::for_each(part_, length, Copy{whole_ + count() - end, values() + end - length});
      end -= length;
    }
  }

  keel::Part part_;
  keel::View given_;
  keel::Partition rows_;
  Interval own_;
  Index width_;
  Index reach_;
  std::string operation_;
  double* padded_;
  double* whole_;
  double* initial_;
  Index done_ = 0;
};

}  // namespace

const keel_plugin* keel_plugin_entry() { return keel::plugin_of<Probe>(); }
