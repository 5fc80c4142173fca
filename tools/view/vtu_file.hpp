// Reads the VTK XML unstructured grids that `keel fem` writes: text, or raw appended data.
#pragma once

#include <pugixml.hpp>

#include <memory>
#include <string>
#include <vector>

namespace tools::view {

class VtuFile {
 public:
  struct Field {
    std::string name;
    bool on_cells;
    int components;
    pugi::xml_node array;
  };

  explicit VtuFile(const std::string& path);

  /// Those on the points come first.
  const std::vector<Field>& fields() const { return fields_; }
  std::vector<double> values(const Field& field) const;
  /// Three for each point, all finite.
  std::vector<double> coordinates() const;

  struct Cells {
    /// 3 for triangles, and 4 for tetrahedra.
    int corners;
    std::vector<int64_t> points;
  };
  /// There is at least one.
  Cells cells() const;

 private:
  [[noreturn]] void fail(const std::string& problem) const;
  /// Throws unless `array` has `count` numbers.
  template <class T>
  std::vector<T> read(pugi::xml_node array, int64_t count) const;
  template <class T>
  std::vector<T> read_text(pugi::xml_node array) const;
  template <class T>
  std::vector<T> read_appended(pugi::xml_node array) const;

  std::string path_;
  std::shared_ptr<const char> bytes_;
  std::string_view appended_;
  /// The document is parsed within it.
  std::string markup_;
  pugi::xml_document document_;
  pugi::xml_node piece_;
  int64_t point_count_ = 0;
  int64_t cell_count_ = 0;
  std::vector<Field> fields_;
};

}  // namespace tools::view
