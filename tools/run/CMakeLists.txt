target_sources(keel_tools PRIVATE problem.cpp run.cpp)
