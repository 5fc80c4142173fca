target_sources(keel_tools PRIVATE check_plugin.cpp checks.cpp problem.cpp run.cpp)
