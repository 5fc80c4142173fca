target_sources(keel_tools PRIVATE ../io/point_table.cpp ../io/points.cpp bench.cpp fractal.cpp pairs.cpp)
