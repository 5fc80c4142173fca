target_sources(keel_tools PRIVATE ../io/point_table.cpp ../io/points.cpp)
