# A plugin that links all of the kit's libraries.
cmake_minimum_required(VERSION 3.25)
project(Linked LANGUAGES CXX)

find_package(Keel CONFIG REQUIRED)
keel_add_plugin(my-fft KERNELS ../../../plugins/fft/solver.cpp scan.cpp ALGORITHMS FFT UNITY)
