// `keel neighbors`. Results are read and written a block at a time, so the host holds little of them.
#include "io/hdf5.hpp"
#include "io/points.hpp"
#include "long_run.hpp"
#include "particles/commands.hpp"
#include "particles/npz.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <future>

namespace tools {
namespace {

using keel::Index;
using keel::Interval;
using keel::refuse;
using keel::api::Shape;
using keel::api::Solver;

constexpr Index kBlockValues = Index{1} << 21;

enum class Format { csv, npz, hdf5 };

/// Writes a number in as few digits as give it back exactly, and the character after it.
template <class Number>
char* put(char* text, Number number, char after) {
  constexpr int longest = 24;
  text = std::to_chars(text, text + longest, number).ptr;
  *text = after;
  return text + 1;
}

Format checked_format(const NeighborsJob& job) {
  if (job.k.has_value() == job.radius.has_value()) refuse("expected either --knn K or --radius R");
  if (job.count && job.k) refuse("--count goes with --radius, not with --knn");
  for (const double side : job.periods) {
    char text[32];
    if (!(side > 0))
      refuse("--periodic holds " + std::string(text, put(text, side, ';')) +
             " expected sides above 0, or inf for an open axis");
  }
  const std::string ending = std::filesystem::path(job.output).extension();
  if (ending == ".csv") return Format::csv;
  if (ending == ".npz") return Format::npz;
  if (ending != ".h5" && ending != ".hdf5")
    refuse("the output is " + job.output + "; expected a name ending in .csv, .npz or .h5");
  return Format::hdf5;
}

/// Every rank takes part in reading the results, and the leader writes them.
class ResultWriter {
 public:
  ResultWriter(const Session& session, const Solver& solver, const NeighborsJob& job, std::string path)
      : session_(session), solver_(solver), job_(job), path_(std::move(path)) {}

  template <class Real>
  void write(Format format) {
    format == Format::csv ? write_text<Real>() : write_arrays<Real>(format);
  }

 private:
  void on_leader(const std::function<void()>& work) const {
    session_.together([&] {
      if (session_.leads()) work();
    });
  }

  void require_written(const std::ostream& file) const {
    if (!file) throw std::runtime_error("cannot write " + job_.output + ": " + std::strerror(errno));
  }

  /// Calls `use(rows)` for each block of an output's rows.
  void for_each_block(const char* name, const std::function<void(Interval)>& use) const {
    const Shape shape = solver_.shape(name);
    const Index rows = std::max<Index>(1, kBlockValues / (shape.size() > 1 ? shape[1] : 1));
    std::optional<ProgressReport> progress;
    if (session_.leads() && output_is_terminal() && shape[0] > 4 * rows) progress.emplace(0, 100);
    for (Index first = 0; first < shape[0]; first += rows) {
      use({first, std::min(shape[0], first + rows)});
      if (progress) progress->show(std::min(shape[0], first + rows), shape[0]);
    }
  }

  template <class T>
  void read(const char* name, Interval rows, std::vector<T>& values) const {
    Shape shape = solver_.shape(name);
    shape[0] = rows.size();
    values.resize(session_.leads() ? keel::api::element_count(shape) : 0);
    solver_.read_rows(name, rows, values.data());
  }

  template <class Real>
  void write_arrays(Format format) {
    std::optional<NpzWriter> archive;
    std::optional<hdf5::File> file;
    on_leader([&] {
      format == Format::npz ? void(archive.emplace(path_))
                            : void(file = hdf5::File::create(path_, job_.output));
    });
    const auto copy = [&]<class T>(const char* name, std::vector<T> values) {
      std::optional<hdf5::Dataset> dataset;
      on_leader([&] {
        if (archive) archive->add(name, keel::dtype_of<T>(), solver_.shape(name));
        if (file) dataset = file->add(name, hdf5::native_type<T>(), solver_.shape(name));
      });
      for_each_block(name, [&](Interval rows) {
        read(name, rows, values);
        on_leader([&] {
          if (dataset) dataset->write(values.data(), hdf5::Slice{0, rows});
          if (!archive) return;
          archive->write(values.data(), values.size() * sizeof(T));
          require_written(archive->file());
        });
      });
    };
    if (job_.count) {
      copy("counts", std::vector<int32_t>());
    } else {
      if (job_.radius) copy("offsets", std::vector<int64_t>());
      copy("ids", std::vector<int32_t>());
      copy("distances", std::vector<Real>());
    }
    copy("order", std::vector<int32_t>());
    on_leader([&] {
      if (archive) require_written(archive->finish().flush());
      if (file) file->flush();
    });
  }

  /// Writes `count` lines, which `format(lines, text)` makes on several threads. It returns the text's end.
  void write_lines(std::ofstream& file, Index count, const std::function<char*(Interval, char*)>& format) {
    constexpr Index longest_line = 64;
    const Index threads =
        std::clamp<Index>(count >> 14, 1, std::max(1U, std::thread::hardware_concurrency()));
    text_.resize(std::max<size_t>(text_.size(), count * longest_line));
    std::vector<std::future<std::string_view>> pieces;
    for (Index i = 0; i < threads; ++i) {
      const Interval lines{count * i / threads, count * (i + 1) / threads};
      char* const start = text_.data() + lines.begin * longest_line;
      pieces.push_back(
          std::async(std::launch::async, [=] { return std::string_view(start, format(lines, start)); }));
    }
    for (auto& piece : pieces) require_written(file << piece.get());
  }

  template <class Real>
  void write_text() {
    std::ofstream file;
    on_leader([&] {
      file.open(path_, std::ios::binary);
      require_written(file << (job_.count ? "i,count\n" : "i,j,distance\n"));
    });
    std::vector<int64_t> offsets;
    if (job_.radius && !job_.count) read("offsets", {0, solver_.shape("offsets")[0]}, offsets);
    const Index k = job_.k ? solver_.integer("k") : 0;
    const char* const name = job_.count ? "counts" : "ids";
    std::vector<int32_t> values;
    std::vector<Real> distances;
    for_each_block(name, [&](Interval rows) {
      read(name, rows, values);
      if (!job_.count) read("distances", rows, distances);
      const auto counts = [&](Interval lines, char* text) {
        for (Index line = lines.begin; line < lines.end; ++line)
          text = put(put(text, rows.begin + line, ','), values[line], '\n');
        return text;
      };
      const auto pairs = [&](Interval lines, char* text) {
        Index i = std::ranges::upper_bound(offsets, rows.begin + lines.begin) - offsets.begin() - 1;
        for (Index line = lines.begin; line < lines.end; ++line) {
          while (k == 0 && offsets[i + 1] <= rows.begin + line) ++i;
          text = put(text, k > 0 ? rows.begin + line / k : i, ',');
          text = put(put(text, values[line], ','), distances[line], '\n');
        }
        return text;
      };
      on_leader([&] {
        job_.count ? write_lines(file, std::ssize(values), counts)
                   : write_lines(file, std::ssize(values), pairs);
      });
    });
    on_leader([&] { require_written(file.flush()); });
  }

  const Session& session_;
  const Solver& solver_;
  const NeighborsJob& job_;
  std::string path_;
  std::vector<char> text_;
};

/// The pairs that each device has room to list. A CPU would otherwise find out only as it filled them in.
int64_t room_for_pairs(const Session& session, bool single) {
  const std::vector<keel_device_info> devices = session.context().devices();
  uint64_t bytes = UINT64_MAX;
  for (const keel_device_info& device : devices) {
    const auto listings = std::ranges::count_if(
        devices, [&](const auto& other) { return keel::same(other.device, device.device); });
    bytes = std::min(bytes, device.available_bytes / listings);
  }
  return static_cast<int64_t>(bytes / (single ? 8 : 12) / (devices.size() > 1 ? 2 : 1));
}

bool is_small(const NeighborsJob& job) {
  // One thread finds about this many neighbours while CUDA starts, and a point takes at least 8 bytes of a
  // file.
  constexpr double few_neighbors = 3e6;
  const auto points = [](const std::string& path) {
    return path.empty() ? 0 : static_cast<double>(file_bytes(path)) / 8;
  };
  return (points(job.points) + points(job.queries)) *
             static_cast<double>(std::max<int64_t>(job.k.value_or(0), 16)) <
         few_neighbors;
}

}  // namespace

void find_neighbors(const Placement& placement, const NeighborsJob& job) {
  Session::run(placement.quickest(is_small(job)), [&](const Session& session) {
    const Format format = checked_format(job);
    Solver solver(session.context(), "neighbors");
    solver.set("precision", job.precision);
    if (job.k) solver.set("k", *job.k);
    if (job.radius) solver.set("radius", *job.radius).set("search", job.count ? "count" : "radius");
    std::vector<double> periods = job.periods;
    std::ranges::replace(periods, INFINITY, 0);
    if (!periods.empty()) solver.lend("periods", periods);

    std::optional<StagedFile> staged;
    std::optional<PointFile> points;
    std::optional<PointFile> queries;
    session.together([&] {
      if (session.leads()) staged.emplace(job.output, std::vector{job.points, job.queries});
      solver.lend("positions", points.emplace(job.points).view().tensor());
      if (!job.queries.empty()) solver.lend("queries", queries.emplace(job.queries).view().tensor());
    });
    // Ranks must agree on their options, and each sees its own free memory.
    if (!placement.mpi) solver.set("max_pairs", room_for_pairs(session, job.precision == "float32"));
    LongRun run(session, solver, "neighbors", job.output, {job.points, job.queries});
    run.scene().views = {{.output = job.k ? "distances" : "counts",
                          .points = (queries ? queries : points)->view(),
                          .farthest = job.k.has_value()}};
    solver.prepare();
    run.to_end();

    ResultWriter writer(session, solver, job, staged ? staged->path() : "");
    solver.text("precision") == "float32" ? writer.write<float>(format) : writer.write<double>(format);
    session.together([&] {
      if (staged) staged->commit();
    });
    run.report();
  });
}

}  // namespace tools
