#include "view/vtu_file.hpp"

#include "fem/threads.hpp"
#include "io/elements.hpp"
#include "io/system.hpp"

#include <map>

namespace tools::view {
namespace {

constexpr int kVtkTriangle = 5;
constexpr int kVtkTetrahedron = 10;
constexpr const char* kReadable =
    "; expected text or raw appended data, uncompressed and little-endian, as keel fem writes";

std::string name_of(pugi::xml_node array) { return "array " + excerpt(array.attribute("Name").value()); }

}  // namespace

VtuFile::VtuFile(const std::string& path) : path_(path) {
  size_t size = 0;
  std::tie(bytes_, size) = map_file(path);
  const std::string_view file(bytes_.get(), size);
  // Raw data is not XML, so the parser stops short of it.
  const size_t tag = file.find("<AppendedData");
  const size_t start = file.find('_', tag);
  markup_ = file.substr(0, start);
  if (start != std::string_view::npos) {
    markup_ += "</AppendedData></VTKFile>";
    appended_ = file.substr(start + 1);
  }
  const pugi::xml_parse_result parsed = document_.load_buffer_inplace(markup_.data(), markup_.size());
  if (!parsed) {
    const std::string_view before = file.substr(0, parsed.offset);
    fail(fmt::format("it is cut short or is not XML: line {}: {}", 1 + std::ranges::count(before, '\n'),
                     parsed.description()));
  }
  piece_ = document_.child("VTKFile").child("UnstructuredGrid").child("Piece");
  if (!piece_ || piece_.next_sibling("Piece"))
    fail("it is XML, but not a VTK unstructured grid of one piece");
  point_count_ = piece_.attribute("NumberOfPoints").as_uint();
  cell_count_ = piece_.attribute("NumberOfCells").as_uint();
  for (const bool on_cells : {false, true}) {
    for (const pugi::xml_node array :
         piece_.child(on_cells ? "CellData" : "PointData").children("DataArray")) {
      const int components = array.attribute("NumberOfComponents").as_int(1);
      if (components >= 1) fields_.push_back({array.attribute("Name").value(), on_cells, components, array});
    }
  }
}

void VtuFile::fail(const std::string& problem) const {
  keel::refuse("cannot read " + path_ + ": " + problem);
}

template <class T>
std::vector<T> VtuFile::read_appended(pugi::xml_node array) const {
  using keel::dtype_of;
  const std::map<std::string_view, keel_dtype> types{
      {"Float32", dtype_of<float>()},  {"Float64", dtype_of<double>()},  {"Int8", dtype_of<int8_t>()},
      {"Int16", dtype_of<int16_t>()},  {"Int32", dtype_of<int32_t>()},   {"Int64", dtype_of<int64_t>()},
      {"UInt8", dtype_of<uint8_t>()},  {"UInt16", dtype_of<uint16_t>()}, {"UInt32", dtype_of<uint32_t>()},
      {"UInt64", dtype_of<uint64_t>()}};
  const auto is = [](pugi::xml_attribute attribute, std::string_view value) {
    return attribute.value() == value;
  };
  const pugi::xml_node root = document_.child("VTKFile");
  const auto type = types.find(array.attribute("type").value());
  if (type == types.end()) fail(name_of(array) + " has the type " + excerpt(array.attribute("type").value()));
  if (!is(array.attribute("format"), "appended") ||
      !is(root.child("AppendedData").attribute("encoding"), "raw") || !is(root.attribute("compressor"), "") ||
      is(root.attribute("byte_order"), "BigEndian"))
    fail(name_of(array) + " is in base64, compressed or big-endian" + kReadable);

  const std::string_view rest =
      appended_.substr(std::min<size_t>(array.attribute("offset").as_ullong(), appended_.size()));
  const size_t header = is(root.attribute("header_type"), "UInt64") ? 8 : 4;
  uint64_t bytes = 0;
  if (rest.size() >= header) std::memcpy(&bytes, rest.data(), header);
  if (rest.size() < header || bytes > rest.size() - header) fail("it is cut short, within " + name_of(array));
  std::vector<T> values(bytes / (type->second.bits / 8));
  keel::View view = keel::View::of(rest.data() + header, keel::kHost, {std::ssize(values)});
  view.dtype = type->second;
  copy_elements(view, values.data());
  return values;
}

template <class T>
std::vector<T> VtuFile::read_text(pugi::xml_node array) const {
  const Scanner whole(path_, array.child_value());
  const auto read_piece = [&](Scanner text) {
    std::vector<T> values;
    while (text.more()) {
      const std::string_view word = text.word();
      const auto [end, error] = std::from_chars(word.begin(), word.end(), values.emplace_back());
      if (error != std::errc() || end != word.end())
        fail(fmt::format("{} holds {}; expected a number", name_of(array), excerpt(word)));
    }
    return values;
  };
  const std::vector<std::vector<T>> pieces = read_in_pieces(whole, read_piece);
  size_t count = 0;
  for (const std::vector<T>& piece : pieces) count += piece.size();
  std::vector<T> values;
  values.reserve(count);
  for (const std::vector<T>& piece : pieces) values.insert(values.end(), piece.begin(), piece.end());
  return values;
}

template <class T>
std::vector<T> VtuFile::read(pugi::xml_node array, int64_t count) const {
  if (!array) fail("it lacks its points, or its cells' connectivity or types");
  const bool text = std::string_view(array.attribute("format").value()) == "ascii";
  std::vector<T> values = text ? read_text<T>(array) : read_appended<T>(array);
  if (std::ssize(values) != count)
    fail(fmt::format("{} has {} numbers; expected {}", name_of(array), values.size(), count));
  return values;
}

std::vector<double> VtuFile::values(const Field& field) const {
  return read<double>(field.array, (field.on_cells ? cell_count_ : point_count_) * field.components);
}

std::vector<double> VtuFile::coordinates() const {
  std::vector<double> values = read<double>(piece_.child("Points").child("DataArray"), 3 * point_count_);
  const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  if (bad != values.end())
    fail(fmt::format("point {} has the coordinate {}; expected a finite one", (bad - values.begin()) / 3,
                     *bad));
  return values;
}

VtuFile::Cells VtuFile::cells() const {
  if (cell_count_ == 0) fail("it has no cells");
  const auto array = [&](const char* name) {
    return piece_.child("Cells").find_child_by_attribute("Name", name);
  };
  const std::vector<int64_t> types = read<int64_t>(array("types"), cell_count_);
  for (const int64_t type : types) {
    if (type != types[0] || (type != kVtkTriangle && type != kVtkTetrahedron))
      fail(fmt::format("it has cells of VTK type {}; expected only triangles or only tetrahedra", type));
  }
  const int corners = types[0] == kVtkTriangle ? 3 : 4;
  Cells cells{corners, read<int64_t>(array("connectivity"), corners * cell_count_)};
  for (const int64_t point : cells.points) {
    if (point < 0 || point >= point_count_)
      fail(fmt::format("a cell has the point {}; expected 0 to {}", point, point_count_ - 1));
  }
  return cells;
}

}  // namespace tools::view
