// Brings the distributed 3D FFT to hosts. A run is one step: one transform of `values`.
#include <keel/fft/distributed.hpp>
#include <keel/for_each.hpp>
#include <keel/plugin.hpp>

namespace {

using keel::Index;
using keel::Interval;
using keel::View;
using keel::fft::DistributedFft;

struct Scale {
  const float* from;
  float factor;
  float* to;

  KEEL_INLINE void operator()(Index i) const {
    for (Index j = 4 * i; j < 4 * i + 4; ++j) to[j] = from[j] * factor;
  }
};

class Transform {
 public:
  static constexpr const char* name = "fft";
  static constexpr const char* help =
      "A 3D discrete Fourier transform of any size, in single precision, with NumPy's conventions.";

  static std::span<const keel::Item> schema() {
    constexpr const char* shape =
        "(Nz, Ny, Nx) if real, else (Nz, Ny, Nx, 2); a real transform's spectrum is (Nz, Ny, Nx / 2 + 1, 2)";
    static const keel::Item items[] = {
        keel::option("Nx", KEEL_TYPE_INT, "Points along the fastest axis.")
            .at_least(1)
            .at_most(65536)
            .required(),
        keel::option("Ny", KEEL_TYPE_INT, "Points along the middle axis.")
            .at_least(1)
            .at_most(65536)
            .by_default("1"),
        keel::option("Nz", KEEL_TYPE_INT, "Points along the slowest axis, which devices divide.")
            .at_least(1)
            .at_most(65536)
            .by_default("1"),
        keel::option("space", KEEL_TYPE_CHOICE, "Whether the values in space are real.")
            .one_of("complex|real")
            .by_default("complex"),
        keel::option("direction", KEEL_TYPE_CHOICE,
                     "Forward has the kernel exp(-ikx); inverse divides by the number of points.")
            .one_of("forward|inverse")
            .by_default("forward"),
        keel::input("values", KEEL_TYPE_REAL,
                    "What to transform. A complex tensor has the last axis by itself.")
            .shaped(shape)
            .required()
            .live(),
        keel::output("result", "The transform.").shaped(shape),
    };
    return items;
  }

  static Interval local_planes(const keel::Part& part) {
    return keel::local_range(part, part.divide(part.integer("Nz")));
  }

  Transform(const keel::Part& part, keel::Workspace& memory)
      : part_(part),
        size_{length("Nx"), length("Ny"), length("Nz"), part.choice("space") == "real"},
        inverse_(part.choice("direction") == "inverse"),
        fft_(part, memory, size_),
        kept_(memory.take<float>(std::ssize(fft_.storage()))) {
    own_values();
  }

  void load() {
    keel::fill(part_, kept_, std::ssize(fft_.storage()), 0.F);
    update("values");
  }

  void update(const std::string& /*input*/) {
    View target = side(inverse_);
    target.data = reinterpret_cast<char*>(kept_);
    part_.copy(target, own_values());
  }

  void reset() { done_ = false; }
  static Index steps() { return 1; }

  Index advance(Index steps) {
    const auto factor = static_cast<float>(inverse_ ? 1.0 / size_.nx / size_.ny / size_.nz : 1.0);
    {
      const auto floats = static_cast<double>(fft_.storage().size());
      const keel::Timed timed(part_, {"copy and scale", 8 * floats, floats});
      keel::for_each(part_, std::ssize(fft_.storage()) / 4, Scale{kept_, factor, fft_.storage().data()});
    }
    inverse_ ? fft_.inverse() : fft_.forward();
    done_ = true;
    return steps;
  }

  std::vector<Index> shape(const std::string& /*output*/) const {
    const View view = whole(side(!inverse_));
    return {view.shape, view.shape + view.rank};
  }

  keel::Piece read(const std::string& /*output*/, Interval rows) const {
    if (!done_) throw keel::Error(KEEL_ERROR_STATE, "output `result` has no value until the solver has run");
    return keel::piece_of_slab(side(!inverse_), fft_.planes(), rows);
  }

 private:
  int length(const char* option) const { return static_cast<int>(part_.integer(option)); }
  View side(bool spectrum) const { return spectrum ? fft_.spectrum() : fft_.space(); }

  View whole(View slab) const {
    slab.shape[0] = size_.nz;
    return slab;
  }

  View own_values() const {
    const View given = part_.input("values")->view;
    if (const auto planes = keel::planes_of(given, whole(side(inverse_)), local_planes(part_), fft_.planes()))
      return *planes;
    keel::refuse("input `values` has shape " + given.shape_text() + "; expected " +
                 whole(side(inverse_)).shape_text());
  }

  keel::Part part_;
  DistributedFft::Size size_;
  bool inverse_;
  DistributedFft fft_;
  /// The input, laid out as the transform's own memory, which a run overwrites.
  float* kept_;
  bool done_ = false;
};

}  // namespace

const keel_plugin* keel_plugin_entry() { return keel::plugin_of<Transform>(); }
