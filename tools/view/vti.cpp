// Grids as VTK's XML image data, which ParaView opens.
#include "fem/text_output.hpp"
#include "view/drawings.hpp"
#include "view/region.hpp"

#include <keel/error.hpp>

#include <pugixml.hpp>

#include <sstream>

namespace tools::view {
namespace {

/// Whether single precision loses nothing.
bool fits_single(const Grid& grid) {
  return grid.dtype.bits <= (grid.dtype.code == KEEL_DTYPE_FLOAT ? 32 : 16);
}

uint64_t bytes_of(const Grid& grid, const Box& box) { return size_of(box) * (fits_single(grid) ? 4 : 8); }

std::string image_element(const std::vector<Grid>& grids, const Box& box) {
  std::array<Index, 3> last{};
  std::array<double, 3> origin{};
  std::array<double, 3> spacing{1, 1, 1};
  for (size_t i = box.size(); i-- > 0;) {
    const Axis& axis = grids[0].axes[i];
    if (!axis.is_spatial()) continue;
    const size_t place = axis.name == "r" ? 1 : axis.name[0] - 'x';
    last.at(place) = box[i].size() - 1;
    origin.at(place) = axis.at(box[i].begin);
    std::fill(spacing.begin() + place, spacing.end(), axis.step);
  }
  const std::string extent = fmt::format("0 {} 0 {} 0 {}", last[0], last[1], last[2]);
  const auto set = [](pugi::xml_node node, const char* name, const std::string& value) {
    node.append_attribute(name) = value.c_str();
  };
  pugi::xml_document document;
  pugi::xml_node image = document.append_child("ImageData");
  set(image, "WholeExtent", extent);
  set(image, "Origin", fmt::format("{} {} {}", origin[0], origin[1], origin[2]));
  set(image, "Spacing", fmt::format("{} {} {}", spacing[0], spacing[1], spacing[2]));
  pugi::xml_node piece = image.append_child("Piece");
  set(piece, "Extent", extent);
  pugi::xml_node data = piece.append_child("PointData");
  set(data, "Scalars", grids[0].name);
  uint64_t offset = 0;
  for (const Grid& grid : grids) {
    const pugi::xml_node array = data.append_child("DataArray");
    set(array, "type", fits_single(grid) ? "Float32" : "Float64");
    set(array, "Name", grid.name);
    set(array, "format", "appended");
    set(array, "offset", std::to_string(offset));
    offset += sizeof(uint64_t) + bytes_of(grid, box);
  }
  std::ostringstream text;
  image.print(text, " ");
  return text.str();
}

template <class T>
void write_bytes(TextOutput& out, std::span<const T> values) {
  out.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

}  // namespace

std::string export_grids(const Task& task, const std::vector<Grid>& grids, const std::string& path) {
  if (std::ranges::count_if(grids[0].axes, &Axis::is_spatial) < 2) {
    keel::refuse(
        fmt::format("cannot export `{}` of {}: it is not a field on a 2D or 3D grid; draw it as a .png",
                    grids[0].name, task.input));
  }
  const Region region = choose_region(grids[0], task, true);
  TextOutput out(path, task.output);
  out.write(
      "<?xml version=\"1.0\"?>\n"
      "<VTKFile type=\"ImageData\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n");
  out.write(image_element(grids, region.box));
  out.write("<AppendedData encoding=\"raw\">\n_");
  std::vector<std::string> names;
  std::vector<float> singles;
  for (const Grid& grid : grids) {
    names.push_back(grid.name);
    const uint64_t bytes = bytes_of(grid, region.box);
    write_bytes<uint64_t>(out, {&bytes, 1});
    for_each_row(grid, region.box, [&](const std::vector<Index>&, std::span<const double> row) {
      if (!fits_single(grid)) return write_bytes(out, row);
      singles.assign(row.begin(), row.end());
      write_bytes<float>(out, singles);
    });
  }
  out.write("\n</AppendedData>\n</VTKFile>\n");
  out.close();
  std::string summary = plot::listed(names, "and");
  for (const std::string& cut : region.cuts) summary += ", " + cut;
  return summary;
}

}  // namespace tools::view
