find_package(Eigen3 3.4 CONFIG REQUIRED)

keel_add_plugin(fem ALGORITHMS UNITY
  KERNELS algebra/halo.cpp algebra/matrix.cpp algebra/ordering.cpp algebra/properties.cpp algebra/rows.cpp
          multigrid/aggregation.cpp multigrid/cycle.cpp multigrid/galerkin.cpp multigrid/hierarchy.cpp
          multigrid/prolongation.cpp poisson/assembly.cpp poisson/mesh.cpp poisson/poisson.cpp
          cg.cpp iteration.cpp jacobi.cpp plugin.cpp sparse.cpp system_matrix.cpp system_vectors.cpp
  SOURCES algebra/dense.cpp schema.cpp)
target_link_libraries(fem_host PRIVATE Eigen3::Eigen)
