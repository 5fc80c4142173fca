// One small mesh in Gmsh's four formats: the rectangle [0, 2] x [0, 1], as two squares of two triangles.
// Its node tags are sparse, one node is unused, and the second square is in two groups.
#pragma once

#include <string>

namespace test {

class MshWriter {
 public:
  MshWriter(int version, bool binary) : binary_(binary) {
    text = std::string("$MeshFormat\n") + (version == 2 ? "2.2 " : "4.1 ") + (binary ? "1 8\n" : "0 8\n");
    if (binary) put(1).text += "\n";
    text +=
        "$EndMeshFormat\n$Comments\nmade for a test\n$EndComments\n$PhysicalNames\n5\n1 1 \"cold side\"\n1 2 "
        "\"hot\"\n"
        "2 1 \"left\"\n2 2 \"right\"\n2 3 \"k=<&>\"\n$EndPhysicalNames\n";
    version == 2 ? write_2() : write_4();
  }

  std::string text;

 private:
  static constexpr int kTags[] = {10, 20, 5, 2000000000, 7, 8, 99};

  template <class... Values>
  MshWriter& put(Values... values) {
    ((text += binary_ ? std::string(reinterpret_cast<const char*>(&values), sizeof values)
                      : std::to_string(values) + " "),
     ...);
    if (!binary_) text += "\n";
    return *this;
  }

  void put_point(int node) {
    put(static_cast<double>(node % 3), static_cast<double>(node < 3 ? 0 : node < 6 ? 1 : 5), 0.0);
  }
  void end(const std::string& name) { text += (binary_ ? "\n$End" : "$End") + name + "\n"; }

  void write_2() {
    text += "$Nodes\n7\n";
    for (int node = 0; node < 7; ++node) put(kTags[node]).put_point(node);
    end("Nodes");
    text += "$Elements\n8\n";
    const auto element = [&](int tag, int group, auto... nodes) {
      const int type = sizeof...(nodes) - 1;
      binary_ ? put(type, 1, 2, tag, group, 1, kTags[nodes]...)
              : put(tag, type, 2, group, 1, kTags[nodes]...);
    };
    element(1, 1, 0, 3);
    element(2, 2, 2, 5);
    element(3, 1, 0, 1, 4);
    element(4, 1, 0, 3, 4);
    element(5, 2, 1, 2, 5);
    element(7, 3, 1, 2, 5);
    element(6, 2, 1, 4, 5);
    element(8, 3, 5, 4, 1);
    end("Elements");
  }

  void write_4() {
    text += "$Entities\n";
    put(0UL, 2UL, 2UL, 0UL);
    const auto entity = [&](int tag, auto... groups) {
      put(tag, 0.0, 0.0, 0.0, 2.0, 1.0, 0.0, sizeof...(groups), groups..., 0UL);
    };
    entity(1, 1);
    entity(2, -2);
    entity(1, 1);
    entity(2, 2, 3);
    end("Entities");
    text += "$Nodes\n";
    put(1UL, 7UL, 5UL, 2000000000UL).put(2, 1, 1, 7UL);
    for (const int tag : kTags) put(static_cast<size_t>(tag));
    for (int node = 0; node < 7; ++node) put_point(node), put(0.5, 0.5);
    end("Nodes");
    text += "$Elements\n";
    const auto element = [&](size_t tag, auto... nodes) { put(tag, static_cast<size_t>(kTags[nodes])...); };
    put(4UL, 6UL, 1UL, 6UL).put(1, 1, 1, 1UL), element(1, 0, 3);
    put(1, 2, 1, 1UL), element(2, 2, 5);
    put(2, 1, 2, 2UL), element(3, 0, 1, 4), element(4, 0, 3, 4);
    put(2, 2, 2, 2UL), element(5, 1, 2, 5), element(6, 1, 4, 5);
    end("Elements");
  }

  bool binary_;
};

inline std::string replaced(std::string text, const std::string& former, const std::string& next) {
  for (size_t at = 0; (at = text.find(former, at)) != std::string::npos; at += next.size())
    text.replace(at, former.size(), next);
  return text;
}

/// [2 -1 0; -1 2 -1; 0 -1 2]
inline constexpr const char* kMarket =
    "%%MatrixMarket matrix coordinate real symmetric\n% a chain\n3 3 5\n1 1 2\n2 1 -1\n2 2 2\n3 2 -1\n3 3 "
    "2\n";

}  // namespace test
