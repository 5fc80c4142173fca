target_sources(keel_tools PRIVATE bench.cpp fem_command.cpp gmsh.cpp groups.cpp matrix_market.cpp model.cpp
                                  solve_command.cpp solving.cpp vtu.cpp)
