cmake_minimum_required(VERSION 3.25)
project(KeelPluginSamples LANGUAGES C CXX)

find_package(Keel 0.2 CONFIG REQUIRED)

keel_add_plugin(plate KERNELS plate.cpp)
keel_add_plugin(logistic CPU logistic.c)
