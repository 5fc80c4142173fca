#include "fem/vtu.hpp"

namespace tools {
namespace {

class Arrays {
 public:
  Arrays(TextOutput& out, bool binary) : out_(out), binary_(binary) {}

  /// `values` must last until `append`. A line of text has `per_line` of them.
  template <class T>
  void add(const char* name, const std::vector<T>& values, int components, size_t per_line) {
    const char* const kind = std::is_floating_point_v<T> ? "Float" : std::is_signed_v<T> ? "Int" : "UInt";
    out_.write(fmt::format(R"(<DataArray type="{}{}" Name="{}"{} )", kind, 8 * sizeof(T), name,
                           components > 1 ? fmt::format(R"( NumberOfComponents="{}")", components) : ""));
    if (binary_) {
      out_.write(fmt::format("format=\"appended\" offset=\"{}\"/>\n", offset_));
      appended_.emplace_back(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
      offset_ += sizeof(uint64_t) + appended_.back().size();
      return;
    }
    out_.write("format=\"ascii\">\n");
    out_.numbers(values, per_line);
    out_.write("</DataArray>\n");
  }

  void append() const {
    if (!binary_) return;
    out_.write("<AppendedData encoding=\"raw\">\n_");
    for (const std::string_view bytes : appended_) {
      const uint64_t size = bytes.size();
      out_.write({reinterpret_cast<const char*>(&size), sizeof size});
      out_.write(bytes);
    }
    out_.write("\n</AppendedData>\n");
  }

 private:
  TextOutput& out_;
  bool binary_;
  std::vector<std::string_view> appended_;
  size_t offset_ = 0;
};

}  // namespace

void write_vtu(TextOutput& out, bool binary, const GmshMesh& mesh, const std::vector<double>& u,
               const std::vector<double>& gradient) {
  const GmshMesh::Cells& domain = mesh.domain();
  const int corners = mesh.dimension + 1;
  const std::vector<uint8_t> types(domain.tags.size(), corners == 3 ? 5 : 10);
  std::vector<int64_t> offsets(types.size());
  std::vector<int> groups(types.size());
  for (int64_t cell = 0; cell < std::ssize(types); ++cell) {
    const std::set<int>& own = domain.group_sets[domain.regions[cell]];
    offsets[cell] = (cell + 1) * corners;
    groups[cell] = own.empty() ? 0 : *own.begin();
  }

  Arrays arrays(out, binary);
  out.write(
      fmt::format("<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" "
                  "byte_order=\"LittleEndian\" header_type=\"UInt64\">\n"
                  "<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n",
                  mesh.node_count(), types.size()));
  arrays.add("Points", mesh.coordinates, 3, 3);
  out.write("</Points>\n<Cells>\n");
  arrays.add("connectivity", domain.nodes, 1, corners);
  arrays.add("offsets", offsets, 1, 1);
  arrays.add("types", types, 1, 1);
  out.write("</Cells>\n<PointData Scalars=\"u\">\n");
  arrays.add("u", u, 1, 1);
  out.write("</PointData>\n<CellData>\n");
  arrays.add("group", groups, 1, 1);
  if (!gradient.empty()) arrays.add("gradient", gradient, 3, 3);
  out.write("</CellData>\n</Piece>\n</UnstructuredGrid>\n");
  arrays.append();
  out.write("</VTKFile>\n");
}

}  // namespace tools
