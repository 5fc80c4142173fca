#include "catalogue.hpp"

namespace ultrasound {

void Catalogue::add(const std::string& name, Entry entry) { entries_.emplace(name, std::move(entry)); }

void Catalogue::add_state(const std::string& name, Entry entry) {
  add(state_names_.emplace_back("state/" + name), std::move(entry));
  std::sort(state_names_.begin(), state_names_.end());
}

void Catalogue::add_field(const std::string& name, std::function<const float*()> make, Index layers) {
  const keel::View field = grid_.field_shape();
  Shape shape(field.shape, field.shape + field.rank);
  if (layers > 0) shape.push_back(layers);
  add(name, {[shape] { return shape; },
             [this, name, make = std::move(make), layers](Interval rows) {
               // A large field is read in many blocks.
               if (made_.name != name) made_ = {name, make()};
               keel::View view = grid_.given_part_of(made_.field, part_.device());
               view.shape[view.rank] = std::max<Index>(layers, 1);
               view.strides[view.rank++] = grid_.slab_size();
               return keel::piece_of_slab(view, grid_.given_planes(), rows);
             }});
}

void Catalogue::add_table(const std::string& name, Shape shape, std::function<std::vector<double>()> make) {
  const Index length = shape[0];
  add(name, {[shape = std::move(shape)] { return shape; },
             [this, length, make = std::move(make)](Interval rows) {
               if (part_.index() > 0) return keel::Piece{{}, rows.begin, rows.end};
               table_ = make();
               return keel::piece_of_slab(
                   keel::View::of(table_.data(), keel::kHost, {length, std::ssize(table_) / length}),
                   {0, length}, rows);
             }});
}

void Catalogue::add_state_field(const std::string& name, float* field, std::function<void()> before_save,
                                std::function<void()> after_restore) {
  if (field == nullptr) return;
  const keel::View slab =
      keel::View::of(field, part_.device(), {grid_.slab.size(), grid_.axes[1].length, grid_.pitch()})
          .slice(2, {0, grid_.axes[0].length});
  add_state(name, {[this] {
                     return Shape{grid_.axes[2].length, grid_.axes[1].length, grid_.axes[0].length};
                   },
                   [this, slab, before = std::move(before_save)](Interval rows) {
                     if (before && rows.begin == 0) before();
                     return keel::piece_of_slab(slab, grid_.slab, rows);
                   },
                   [this, slab, after = std::move(after_restore)](const keel::SavedRows& rows) {
                     rows.copy_to(part_, slab, grid_.slab);
                     if (after && rows.first + rows.view.shape[0] == rows.total) after();
                   }});
}

const Catalogue::Entry& Catalogue::at(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found != entries_.end()) return found->second;
  throw keel::Error(KEEL_ERROR_STATE, "the prepared problem has no output `" + name + "`");
}

}  // namespace ultrasound
