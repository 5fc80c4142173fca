keel_add_plugin(bench KERNELS exchange_ring.cpp DESTINATION ${KEEL_MODULE_DIR}/bench)

# The bounding-box baselines do the domains plugin's own arithmetic.
add_library(bench_maps_arithmetic INTERFACE)
target_include_directories(bench_maps_arithmetic INTERFACE ${PROJECT_SOURCE_DIR}/plugins/domains)
target_compile_options(bench_maps_arithmetic INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno>")
keel_add_plugin(bench_maps KERNELS maps.cpp DESTINATION ${KEEL_MODULE_DIR}/bench LIBRARIES bench_maps_arithmetic)
