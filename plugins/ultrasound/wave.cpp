#include "wave.hpp"

#include "run_kernel.hpp"

namespace ultrasound {
namespace {

constexpr const char* kInitial = "p0_source_input";

struct Start {
  Model m;
  Fields f;
  const float* initial;

  KEEL_INLINE void operator()(Index i) const {
    const Point point =
        Point::of(m, f.first_plane, static_cast<int>(i / m.pitch()), static_cast<int>(i % m.pitch()));
    const float p = f.p[i] = initial[i];
    const float speed = m.varying_speed != 0 ? f.c0.values[i] : f.c0.uniform;
    const float share = p / (static_cast<float>(m.dimensions) * speed * speed);
    float rest = 0;
    for (int c = 0; c < m.dimensions; ++c) {
      if (point.split[c]) {
        f.rho_in_layer[c][point.in_layer[c]] = share;
      } else {
        rest += share;
      }
    }
    f.rho[i] = rest;
    if (f.p_envelope.maximum != nullptr) f.p_envelope.maximum[i] = p;
    if (f.p_envelope.minimum != nullptr) f.p_envelope.minimum[i] = p;
  }
};

/// Between the density of one direction, as it is kept, and a whole field that is 0 wherever it is not split.
struct Unpack {
  Model m;
  Fields f;
  int component;
  float* whole;
  bool back;

  KEEL_INLINE void operator()(Index i) const {
    const Point point =
        Point::of(m, f.first_plane, static_cast<int>(i / m.pitch()), static_cast<int>(i % m.pitch()));

    if (point.x >= m.length[0]) return;
    if (point.split[component]) {
      float& kept = f.rho_in_layer[component][point.in_layer[component]];
      (back ? kept : whole[i]) = back ? whole[i] : kept;
    } else if (back) {
      f.rho[i] += whole[i];
    } else {
      whole[i] = 0;
    }
  }
};

}  // namespace

Wave::Wave(const keel::Part& part, keel::Workspace& memory, const Problem& problem)
    : part_(part), problem_(problem), has_initial_(part.input(kInitial).has_value()) {
  const Grid& grid = problem.grid;
  const Model& m = problem.model;
  const auto take = [&](Index count) {
    float* data = memory.take<float>(count);
    if (data != nullptr) state_.emplace_back(data, count);
    return data;
  };
  const auto first = static_cast<int>(grid.slab.begin);
  const std::array<Index, 3> layer_sizes{
      grid.slab_rows() * m.layer[0].below(m.pitch()),
      grid.slab.size() * m.layer[1].below(m.length[1]) * m.pitch(),
      Index{m.layer[2].below(static_cast<int>(grid.slab.end)) - m.layer[2].below(first)} * m.length[1] *
          m.pitch()};
  arrays_.first_plane = first;
  arrays_.p = take(grid.slab_size());
  arrays_.rho = take(grid.slab_size());
  for (int c = 0; c < m.dimensions; ++c) {
    arrays_.u[c] = take(grid.slab_size());
    arrays_.rho_in_layer[c] = take(layer_sizes[m.axis_of(c)]);
  }
  if (has_initial_) {
    grid.input_planes(kInitial, part.input(kInitial)->view, grid.local_input_planes);
    initial_ = memory.take<float>(grid.slab_size());
  }
}

void Wave::load_initial_pressure() {
  const Grid& grid = problem_.grid;
  keel::fill(part_, initial_, grid.slab_size(), 0.F);
  if (!has_initial_ || grid.given_planes().size() == 0) return;
  part_.copy(grid.given_part_of(initial_, part_.device()),
             grid.input_planes(kInitial, part_.input(kInitial)->view, grid.given_planes()));
}

double Wave::pressure_bound() const {
  const auto input = part_.input(kInitial);
  return input ? std::max(input->maximum, -input->minimum) *
                     std::sqrt(static_cast<double>(problem_.grid.given_points()))
               : 0;
}

void Wave::start(const Fields& fields) const {
  run_kernel(part_, "initial pressure", problem_.grid.slab_size(),
             {problem_.model.varying_speed != 0 ? 16.0 : 12.0, 6}, Start{problem_.model, fields, initial_});
}

void Wave::publish(Catalogue& catalogue, float* spare) const {
  const auto add = [&](const std::string& name, float* field) {
    catalogue.add_field(name + "_final", [field] { return field; });
    catalogue.add_state_field(name, field);
  };
  add("p", arrays_.p);
  catalogue.add_state_field("rho", arrays_.rho);
  for (int c = 0; c < problem_.grid.dimensions; ++c) {
    const auto unpack = [=, this](bool back) {
      return [=, this] {
        keel::for_each(part_, problem_.grid.slab_size(), Unpack{problem_.model, arrays_, c, spare, back});
      };
    };
    add("u" + problem_.grid.along(c).letter, arrays_.u[c]);
    catalogue.add_state_field("rho_" + problem_.grid.along(c).letter, spare, unpack(false), unpack(true));
  }
}

void Wave::describe(Fields& fields) const {
  fields.first_plane = arrays_.first_plane;
  fields.velocity_steps = 1;
  fields.p = arrays_.p;
  fields.rho = arrays_.rho;
  for (int c = 0; c < 3; ++c) {
    fields.u[c] = arrays_.u[c];
    fields.rho_in_layer[c] = arrays_.rho_in_layer[c];
  }
}

}  // namespace ultrasound
