keel_add_plugin(domains
  SOURCES automata/pattern.cpp plugin.cpp
  KERNELS automata/field.cpp maps/convert.cpp pairs/arrange.cpp
  CPU cpu/launch.cpp
  CUDA cuda/pairs.cu cuda/sweep.cu
  ALGORITHMS)
keel_add_simd_sources(domains_cpu cpu/loops.cpp)
# The same rounding on every instruction set, and square roots and comparisons that vectorise.
set_source_files_properties(cpu/loops.cpp pairs/arrange.cpp PROPERTIES
                            COMPILE_OPTIONS "-ffp-contract=off;-fno-math-errno;-fno-trapping-math")
