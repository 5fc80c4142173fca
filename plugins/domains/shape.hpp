// The options and inputs that describe a fractal or a mask, and the tables that they lead to.
#pragma once

#include "numbers.hpp"

#include <keel/domains/fractal_table.hpp>
#include <keel/domains/mask_table.hpp>
#include <keel/plugin.hpp>

namespace domains {

/// A schema that starts with the items of a shape. `choices` lives as long as the process.
inline std::vector<keel::Item> schema_with_shape(const char* choices,
                                                 std::initializer_list<keel::Item> more) {
  std::vector<keel::Item> items{
      keel::option("domain", KEEL_TYPE_CHOICE,
                   "By default `table` if `replicas` is given, and `mask` if that is.")
          .one_of(choices),
      keel::option("level", KEEL_TYPE_INT,
                   "With k replicas at scale s, there are k^level cells in a box of side s^level.")
          .at_least(0)
          .at_most(64),
      keel::option("scale", KEEL_TYPE_INT,
                   "The side of the box of `replicas`; by default the least that holds them.")
          .at_least(2)
          .at_most(4096),
      keel::input("replicas", KEEL_TYPE_INT,
                  "A fractal of your own: the distinct offsets (x, y) or (x, y, z) of its copies, from 0.")
          .shaped("(k, 2) or (k, 3)")
          .at_least(0)
          .at_most(4095)
          .geometry(),
      keel::input("mask", KEEL_TYPE_INT, "Any shape: not 0 at its cells. It is read on the host.")
          .shaped("(Ny, Nx) or (Nz, Ny, Nx)")
          .at_least(0)
          .geometry()};
  items.insert(items.end(), more);
  return items;
}

/// Refuses a setting that the domain would ignore.
inline void require_used(bool given, bool used, const std::string& item, const std::string& domain) {
  if (given && !used) keel::refuse(item + " is set, but domain `" + domain + "` does not use it");
}

inline std::string domain_name(const keel::Part& part) {
  const bool has_replicas = part.input("replicas").has_value();
  const bool has_mask = part.input("mask").has_value();
  std::string name = part.is_set("domain") || !(has_replicas || has_mask) ? part.choice("domain")
                     : has_mask                                           ? "mask"
                                                                          : "table";
  require_used(has_replicas, name == "table", "input `replicas`", name);
  require_used(part.is_set("scale"), name == "table", "option `scale`", name);
  require_used(has_mask, name == "mask", "input `mask`", name);
  require_used(part.is_set("level"), name != "mask" && name != "simplex", "option `level`", name);
  part.resolve("domain", name.c_str());
  return name;
}

inline keel::View shape_input(const keel::Part& part, const std::string& name) {
  const std::optional<keel::Input> given = part.input(name);
  if (!given) keel::refuse("input `" + name + "` is not set, and this domain needs it");
  return given->view;
}

inline Replicas replicas_of(const keel::Part& part, const std::string& domain) {
  if (domain != "table") return named_fractal(domain);
  const keel::View given = shape_input(part, "replicas");
  if (given.rank != 2 || given.shape[1] < 2 || given.shape[1] > 3)
    keel::refuse("input `replicas` has shape " + given.shape_text() + "; expected (k, 2) or (k, 3)");
  Replicas replicas{static_cast<int>(given.shape[1]), 2, std::vector<Cell<3, int64_t>>(given.shape[0])};
  const std::vector<int64_t> offsets = part.download<int64_t>(given);
  for (Index i = 0; i < std::ssize(offsets); ++i) {
    replicas.offsets[i / replicas.axes][static_cast<int>(i % replicas.axes)] = offsets[i];
    replicas.scale = larger(replicas.scale, offsets[i] + 1);
  }
  if (part.is_set("scale")) replicas.scale = part.integer("scale");
  part.resolve("scale", Index{replicas.scale});
  return replicas;
}

inline MaskTable mask_of(const keel::Part& part) {
  const keel::View given = shape_input(part, "mask");
  if (given.rank < 2 || given.rank > 3)
    keel::refuse("input `mask` has shape " + given.shape_text() + "; expected (Ny, Nx) or (Nz, Ny, Nx)");
  Cell<3> shape{1, 1, 1};
  for (int axis = 0; axis < given.rank; ++axis) shape[axis] = given.shape[given.rank - 1 - axis];
  MaskTable::check(given.rank, shape);
  const bool usable = keel::same(given.device, keel::kHost) && given.element_bytes() == 1 &&
                      std::equal(given.strides, given.strides + given.rank, given.packed().strides);
  if (usable) return {reinterpret_cast<const uint8_t*>(given.data), given.rank, shape};
  std::vector<uint8_t> occupied;
  occupied.reserve(given.size());
  for (Index plane = 0; plane < given.shape[0]; ++plane) {
    for (const uint64_t label : part.download<uint64_t>(given.slice(0, {plane, plane + 1})))
      occupied.push_back(label != 0 ? 1 : 0);
  }
  return {occupied.data(), given.rank, shape};
}

}  // namespace domains
