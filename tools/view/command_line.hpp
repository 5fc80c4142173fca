// The flags of `keel view`.
#pragma once

#include "placement_flags.hpp"
#include "view/task.hpp"

namespace tools {

inline void add_view_commands(CLI::App& app, Placement& /*placement*/) {
  const auto task = std::make_shared<view::Task>();
  CLI::App* command = app.add_subcommand("view", "Draw a result, or export a volume for ParaView");
  const auto repeatable = [&](const char* name, auto& values, const char* form, const char* help) {
    command->add_option(name, values, help)->type_name(form)->delimiter(',')->allow_extra_args(false);
  };
  command->add_option("result", task->input, "An HDF5, VTU, NPY or NPZ file, or a file of points")
      ->required();
  command->add_option("-o,--output", task->output, "The .png to draw, or the .vti to export");
  command->add_flag("--list", task->list, "List the fields, and draw nothing");
  command->add_option("--field", task->field, "Which field; by default the most telling");
  command->add_option("--results", task->results,
                      "Colour points by this output of keel neighbors, or this .npy");
  repeatable("--slice", task->slices, "AXIS[=POSITION]", "Such as z=12mm or t=3us; z alone lets Keel choose");
  repeatable("--index", task->indices, "AXIS=INDEX", "Slice a grid at an index, from 0");
  repeatable("--project", task->projections, "AXIS", "Look through the whole of an axis");
  repeatable("--crop", task->crops, "AXIS=LOW:HIGH", "Keep part of an axis, such as x=5mm:20mm");
  command->add_option("--statistic", task->statistic,
                      "Of the values in one pixel: peak, max, min, mean or rms");
  command->add_flag("--db", task->decibels, "Show decibels below the picture's peak");
  command->add_option("--range", task->range, "Of the colour bar, such as 0:2MPa, or -60:0 with --db")
      ->type_name("LOW:HIGH");
  command->add_option("--colours,--colors", task->colours, "By default diverging only for a signed field")
      ->check(CLI::IsMember({"sequential", "diverging"}));
  command->add_option("--title", task->title, "By default the field and the file");
  command->add_option("--size", task->size, "The plot's longer side, in pixels")
      ->check(CLI::Range(200, 4096))
      ->capture_default_str();
  repeatable("--spacing", task->spacing, "DX[,DY[,DZ]]", "Of a plain array's grid");
  command->add_option("--unit", task->unit,
                      "Of the spacing, or of a mesh's or points' coordinates, such as mm");
  command->add_flag("--edges", task->edges, "Draw a mesh's cells");
  command->add_flag("--array", task->array,
                    "Take an array of shape (N, 2) or (N, 3) as values, not as points");
  command->callback([task] { view::run(*task); });
}

}  // namespace tools
