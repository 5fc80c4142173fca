# The font, its renderer and the XML parser go into the program, so that it needs nothing more to run.
find_path(STB_INCLUDE_DIR stb/stb_truetype.h REQUIRED)
find_file(KEEL_FONT DejaVuSans.ttf PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts
          share/fonts/TTF REQUIRED)
find_path(PUGIXML_INCLUDE_DIR pugixml.hpp REQUIRED)
find_library(PUGIXML_LIBRARY NAMES libpugixml.a pugixml REQUIRED)
target_include_directories(keel_tools SYSTEM PRIVATE ${Boost_INCLUDE_DIRS} ${STB_INCLUDE_DIR} ${PUGIXML_INCLUDE_DIR})
target_link_libraries(keel_tools PRIVATE ${PUGIXML_LIBRARY})

# add_as_one(<name> <source>...) compiles sources together, since their headers take most of the time.
function(add_as_one name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"  // NOLINT(bugprone-suspicious-include)\n")
  string(JOIN "" includes ${ARGN})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${includes}")
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_sources(keel_tools PRIVATE ${source})
  set_property(SOURCE ${source} TARGET_DIRECTORY keel_tools PROPERTY COMPILE_DEFINITIONS KEEL_FONT="${KEEL_FONT}")
endfunction()

add_as_one(plots plot/canvas.cpp plot/chart.cpp profile/report.cpp profile/roofline.cpp)
add_as_one(views view/command.cpp view/figure.cpp view/grid_files.cpp view/grid_picture.cpp view/mesh_picture.cpp
           view/point_picture.cpp view/point_values.cpp view/region.cpp view/selection.cpp view/ultrasound_grids.cpp
           view/vti.cpp view/vtu_file.cpp)
