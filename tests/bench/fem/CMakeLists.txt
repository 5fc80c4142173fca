keel_add_plugin(fem_bench KERNELS baselines.cpp DESTINATION ${KEEL_MODULE_DIR}/bench)
if(KEEL_CUDA)
  target_link_libraries(fem_bench_cuda PRIVATE CUDA::cusparse)
endif()
