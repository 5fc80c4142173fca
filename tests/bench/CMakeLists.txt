keel_add_plugin(bench KERNELS exchange_ring.cpp DESTINATION ${KEEL_MODULE_DIR}/bench)
