# Run-time modules: Keel's own, and plugins.

# What every target with CUDA sources needs.
function(keel_cuda_settings target)
  target_compile_definitions(${target} PRIVATE THRUST_CUB_WRAPPED_NAMESPACE=${target})
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # Which does not know that nvcc has C++20.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  else()
    target_compile_features(${target} PRIVATE $<$<BOOL:${KEEL_CUDA}>:cuda_std_20>)
  endif()
endfunction()

# keel_add_module(<target> <file name> <directory> <source>...)
# A module that exports only its keel_* entry point, built and installed in <directory> under the prefix.
function(keel_add_module target file directory)
  add_library(${target} MODULE ${ARGN})
  set_property(GLOBAL APPEND PROPERTY KEEL_MODULES ${target})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${file} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${directory}
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden CUDA_RUNTIME_LIBRARY Static)
  keel_cuda_settings(${target})
  target_link_libraries(${target} PRIVATE Keel::plugin)
  target_link_options(${target} PRIVATE LINKER:--no-undefined
                      LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
endfunction()

# keel_add_simd_sources(<target> <source>...)
# Compiles sources into <target> once for each instruction set in keel/simd.hpp.
function(keel_add_simd_sources target)
  set(variants portable)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND variants avx2 avx512)
    # The host's own flags may enable more than the variant is meant to have.
    set(portable_options -mno-avx)
    set(avx2_options -mavx2 -mfma -mno-avx512f)
    set(avx512_options -mavx512vl -mavx512dq -mfma -mprefer-vector-width=256)
  endif()
  foreach(variant IN LISTS variants)
    add_library(${target}_${variant} OBJECT ${ARGN})
    target_include_directories(${target}_${variant} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_options(${target}_${variant} PRIVATE -ffp-contract=fast ${${variant}_options})
    target_link_libraries(${target}_${variant} PUBLIC Keel::plugin)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${variant}>)
  endforeach()
endfunction()

# keel_add_plugin(<name> KERNELS <source>... [SOURCES <source>...] [CPU <source>...] [CUDA <source>...]
#                 [LIBRARIES <library>...] [DESTINATION <directory>] [ALGORITHMS] [FFT] [NO_INSTALL] [UNITY])
# Makes targets <name>_cpu and, with KEEL_CUDA, <name>_cuda. KERNELS are compiled for each back end, SOURCES
# (host code) once for both, and CPU and CUDA for that back end alone. ALGORITHMS links the scans and
# sorts, and FFT the distributed FFT. UNITY compiles the KERNELS as one source, which is much faster if they are many.
function(keel_add_plugin name)
  cmake_parse_arguments(arg "ALGORITHMS;FFT;NO_INSTALL;UNITY" DESTINATION "KERNELS;SOURCES;CPU;CUDA;LIBRARIES" ${ARGN})
  if(NOT arg_DESTINATION)
    set(arg_DESTINATION ${CMAKE_INSTALL_LIBDIR}/keel/plugins)
  endif()
  if(arg_SOURCES)
    add_library(${name}_host OBJECT ${arg_SOURCES})
    set_target_properties(${name}_host PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
    target_include_directories(${name}_host PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name}_host PRIVATE Keel::plugin ${arg_LIBRARIES})
    list(APPEND arg_LIBRARIES ${name}_host)
  endif()

  if(arg_UNITY)
    list(TRANSFORM arg_KERNELS REPLACE ".+" "#include \"\\0\"  // NOLINT(bugprone-suspicious-include)\n")
    string(JOIN "" includes ${arg_KERNELS})
    set(arg_KERNELS ${CMAKE_CURRENT_BINARY_DIR}/kernels.cpp)
    file(CONFIGURE OUTPUT ${arg_KERNELS} CONTENT "${includes}")
  endif()

  set(modules ${name}_cpu)
  keel_add_module(${name}_cpu ${name}.cpu ${arg_DESTINATION} ${arg_KERNELS} ${arg_CPU})
  if(KEEL_CUDA)
    foreach(source IN LISTS arg_KERNELS)
      cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
      string(REPLACE ${CMAKE_CURRENT_BINARY_DIR}/ "" stem ${source})
      string(MAKE_C_IDENTIFIER ${stem} stem)
      file(CONFIGURE OUTPUT ${name}_${stem}.cu CONTENT "#include \"${path}\"\n")
      list(APPEND arg_CUDA ${CMAKE_CURRENT_BINARY_DIR}/${name}_${stem}.cu)
    endforeach()
    list(APPEND modules ${name}_cuda)
    keel_add_module(${name}_cuda ${name}.cuda ${arg_DESTINATION} ${arg_CUDA})
  endif()

  foreach(module IN LISTS modules)
    target_include_directories(${module} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${module} PRIVATE ${arg_LIBRARIES})
    string(REGEX MATCH "(cpu|cuda)$" backend ${module})
    if(arg_FFT)
      target_link_libraries(${module} PRIVATE Keel::fft_${backend})
    endif()
    if(arg_ALGORITHMS)
      target_link_libraries(${module} PRIVATE Keel::algorithms_${backend})
    endif()
  endforeach()
  if(NOT arg_NO_INSTALL)
    install(TARGETS ${modules} DESTINATION ${arg_DESTINATION})
  endif()
endfunction()
