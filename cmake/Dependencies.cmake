find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

if(KEEL_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
endif()

if(KEEL_TOOLS)
  find_package(HDF5 REQUIRED COMPONENTS C)
  find_package(CLI11 CONFIG REQUIRED)
  find_package(PNG REQUIRED)
endif()

if(KEEL_TESTS)
  find_package(doctest CONFIG REQUIRED)
endif()
