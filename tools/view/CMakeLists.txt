target_sources(keel_tools PRIVATE ../profile/report.cpp)
