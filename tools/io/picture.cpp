#include "io/picture.hpp"

#include "io/system.hpp"
#include "plot/canvas.hpp"

namespace tools {

void write_heat_map(const std::string& path, std::span<const float> values, int width, float top) {
  plot::Canvas canvas(width, static_cast<int>(values.size() / width));
  auto value = values.begin();
  for (int y = 0; y < canvas.height(); ++y) {
    for (int x = 0; x < width; ++x) canvas.blend(x, y, plot::colour_at(plot::kSequential, *value++ / top));
  }
  StagedFile file(path);
  canvas.write_png(file.path(), path);
  file.commit();
}

}  // namespace tools
