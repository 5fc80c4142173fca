find_package(Qhull CONFIG REQUIRED)
# Distances must round alike on every back end.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off> $<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno>)
# GCC would otherwise measure gaps between boxes one at a time, with branches. No value changes.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>)
keel_as_one(host particles_sources graph.cpp schema.cpp solvers.cpp task.cpp)
keel_add_plugin(particles ALGORITHMS
  SOURCES ${host}
  KERNELS engine.cpp search.cpp
  LIBRARIES Qhull::qhull_r Threads::Threads)
