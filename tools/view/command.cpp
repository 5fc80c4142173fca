// `keel view`. A file's contents say what it is, not its name.
#include "io/lower_case.hpp"
#include "io/npy.hpp"
#include "io/system.hpp"
#include "view/drawings.hpp"
#include "view/grid_files.hpp"
#include "view/selection.hpp"

#include <utility>

namespace tools::view {
namespace {

bool is_export(const Task& task) { return lower_case(task.output).ends_with(".vti"); }

/// Lists the fields, or else calls `write(path)`, which returns what it wrote.
void deliver(const Task& task, const std::function<std::vector<std::string>()>& fields,
             const std::function<std::string(const std::string&)>& write) {
  if (task.list) {
    for (const std::string& field : fields()) fmt::print("{}\n", field);
    return;
  }
  StagedFile file(task.output, {task.input, task.results});
  const std::string summary = write(file.path());
  file.commit();
  fmt::print("Wrote {}: {}\n", task.output, summary);
}

std::string saved(const Picture& picture, const Task& task, const std::string& path) {
  picture.canvas.write_png(path, task.output);
  return picture.summary;
}

/// Such as "p (Pa): t 70 × sensor 24".
std::string outline(const Grid& grid) {
  std::string text = grid.name + (grid.unit.empty() ? "" : " (" + grid.unit + ")");
  const char* joint = ": ";
  for (const Axis& axis : grid.axes) {
    if (!axis.name.empty())
      text += fmt::format("{}{} {}", std::exchange(joint, " × "), axis.name, axis.count);
  }
  return text;
}

void space_out(const Task& task, Grid& grid) {
  const auto rank = static_cast<size_t>(std::ranges::count_if(grid.axes, &Axis::is_spatial));
  for (const double step : task.spacing) {
    if (!std::isnormal(step) || step < 0)
      keel::refuse(fmt::format("--spacing holds {}; expected lengths above 0", step));
  }
  if (task.spacing.size() > 1 && task.spacing.size() != rank && rank > 1)
    keel::refuse(fmt::format("--spacing has {} lengths; expected 1, or {} for `{}`", task.spacing.size(),
                             rank, grid.name));
  for (Axis& axis : grid.axes) {
    if (!axis.is_spatial() && grid.axes.size() > 1) continue;
    axis.unit = task.unit;
    if (!task.spacing.empty())
      axis.step = task.spacing[rank > 1 && task.spacing.size() > 1 ? axis.name[0] - 'x' : 0];
  }
}

void view_grids(const Task& task, const GridFile& file) {
  refuse_flags({{"--edges", task.edges}, {"--results", !task.results.empty()}}, "a grid");
  if (file.placed)
    refuse_flags({{"--spacing", !task.spacing.empty()}, {"--unit", !task.unit.empty()}},
                 "a file with its own spacing");
  const auto outlines = [&] {
    std::vector<std::string> lines(file.grids.size());
    std::ranges::transform(file.grids, lines.begin(), outline);
    return lines;
  };
  deliver(task, outlines, [&](const std::string& path) {
    // k-Wave's name for several cuboids stands for the first.
    const std::string name = file.find(task.field + "/1") != nullptr ? task.field + "/1" : task.field;
    const Grid& first = file.grids[find_field(names_of(file.grids), name, task.input)];
    std::vector<Grid> grids{first};
    for (const Grid& other : file.grids) {
      if (is_export(task) && name.empty() && &other != &first && other.axes == first.axes)
        grids.push_back(other);
    }
    for (size_t i = 0; i < grids.size() && !file.placed; ++i) space_out(task, grids[i]);
    return is_export(task) ? export_grids(task, grids, path) : saved(draw_grid(task, grids[0]), task, path);
  });
}

/// A mesh or points.
void view_scattered(const Task& task, const std::string& what, decltype(&mesh_fields) fields,
                    decltype(&draw_mesh) draw) {
  refuse_flags(
      {{"--index", !task.indices.empty()}, {"--spacing", !task.spacing.empty()}, {"--array", task.array}},
      what);
  if (is_export(task))
    keel::refuse(fmt::format(
        "cannot export {} as .vti, which is for grids; ParaView opens VTU and CSV files as they are", what));
  deliver(
      task, [&] { return fields(task); },
      [&](const std::string& path) { return saved(draw(task), task, path); });
}

bool holds_points(const GridFile& file, std::string_view contents) {
  const std::vector<Axis>& axes = file.grids[0].axes;
  return contents.starts_with(kNpyMagic) && file.grids.size() == 1 && axes.size() == 2 && axes[0].count > 0 &&
         (axes[1].count == 2 || axes[1].count == 3);
}

bool holds_neighbours(const std::optional<GridFile>& file, std::string_view contents) {
  if (!file) return contents.starts_with("i,j,distance") || contents.starts_with("i,count");
  return file->find("order") != nullptr && (file->find("ids") != nullptr || file->find("counts") != nullptr);
}

}  // namespace

void run(const Task& task) {
  if (!task.list && !is_export(task) && !lower_case(task.output).ends_with(".png")) {
    keel::refuse(task.output.empty()
                     ? "expected -o OUT.png, -o OUT.vti or --list"
                     : "the output is " + task.output + "; expected a name ending in .png or .vti");
  }
  if (is_export(task)) {
    refuse_flags(
        {{"--project", !task.projections.empty()}, {"--db", task.decibels}, {"--range", !task.range.empty()}},
        "an export, which holds the values as they are");
  }
  const auto [bytes, size] = map_file(task.input);
  const std::string_view contents(bytes.get(), size);
  const std::optional<GridFile> grids = open_grids(task.input);
  if (holds_neighbours(grids, contents) && task.field.empty() && !task.list) {
    keel::refuse(
        fmt::format("{0} holds neighbours, but not where the points are; use keel view POINTS --results {0}",
                    task.input));
  }
  if (grids && (task.array || !holds_points(*grids, contents))) return view_grids(task, *grids);
  if (!grids && contents.substr(0, 4096).find("<VTKFile") != std::string_view::npos) {
    refuse_flags({{"--results", !task.results.empty()}}, "a mesh");
    return view_scattered(task, "a mesh", mesh_fields, draw_mesh);
  }
  if (!grids && (contents.starts_with("$MeshFormat") ||
                 contents.substr(0, 4096).find('\0') != std::string_view::npos)) {
    keel::refuse("cannot draw " + task.input +
                 ": expected a result in HDF5, VTU, NPY or NPZ, or points as UTF-8 text; of a mesh, draw "
                 "keel fem's output");
  }
  const bool matrix = lower_case(contents.substr(0, 20)).find("%matrixmarket") != std::string::npos;
  if (matrix || contents.starts_with("low,high,count\n")) {
    keel::refuse(
        fmt::format("cannot draw {}: it is {}; save the values as NPY to draw them", task.input,
                    matrix ? "a Matrix Market file" : "a histogram of keel pairs, and holds no points"));
  }
  refuse_flags({{"--edges", task.edges}}, "points");
  view_scattered(task, "points", point_fields, draw_points);
}

}  // namespace tools::view
