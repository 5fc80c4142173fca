find_package(ZLIB REQUIRED)
target_sources(keel_tools PRIVATE bench.cpp neighbors.cpp npz.cpp)
target_link_libraries(keel_tools PRIVATE ZLIB::ZLIB)
