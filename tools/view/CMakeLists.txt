# The font, its renderer and the XML parser go into the program, so that it needs nothing more to run.
find_path(STB_INCLUDE_DIR stb/stb_truetype.h REQUIRED)
find_file(KEEL_FONT DejaVuSans.ttf PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts
          share/fonts/TTF REQUIRED)
find_path(PUGIXML_INCLUDE_DIR pugixml.hpp REQUIRED)
find_library(PUGIXML_LIBRARY NAMES libpugixml.a pugixml REQUIRED)
target_include_directories(keel_tools SYSTEM PRIVATE ${Boost_INCLUDE_DIRS} ${STB_INCLUDE_DIR} ${PUGIXML_INCLUDE_DIR})
target_link_libraries(keel_tools PRIVATE ${PUGIXML_LIBRARY})

add_tools(plots ../plot/canvas.cpp ../plot/chart.cpp ../profile/report.cpp ../profile/roofline.cpp)
set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/plots.cpp TARGET_DIRECTORY keel_tools
             PROPERTY COMPILE_DEFINITIONS KEEL_FONT="${KEEL_FONT}")
add_tools(views command.cpp figure.cpp grid_files.cpp grid_picture.cpp mesh_picture.cpp point_picture.cpp
          point_values.cpp region.cpp selection.cpp ultrasound_grids.cpp vti.cpp vtu_file.cpp)
