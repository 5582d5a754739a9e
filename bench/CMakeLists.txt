# clblas-bench. It calls clgemm only through include/, and loads its peers at run time.

find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Google Benchmark was not found, so clblas-bench is not built")
  return()
endif()

# What needs neither a device nor the library.
clgemm_add_layer(clgemm_bench_logic
  SOURCES json.cpp result.cpp table.cpp targets.cpp timing.cpp workload.cpp programs/streams.cpp
          routines/sets.cpp
  DEPENDS clgemm_fmt clgemm_shape_list clgemm_testbed nlohmann_json::nlohmann_json)
file(GLOB data CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" shapes/*.txt peers/*.txt)
clgemm_embed(clgemm_bench_logic EmbeddedBenchFiles "${CMAKE_CURRENT_SOURCE_DIR}" ${data})

clgemm_add_layer(clgemm_bench_engines
  SOURCES arena.cpp kernel_builds.cpp session.cpp programs/fresh_process.cpp programs/player.cpp
          engines/clblast.cpp engines/clgemm.cpp engines/empty_kernel.cpp engines/openblas.cpp
          routines/cblas.cpp routines/clgemm.cpp routines/contest.cpp
  DEPENDS clgemm_bench_logic clgemm Threads::Threads)
set_property(SOURCE routines/cblas.cpp PROPERTY
  COMPILE_DEFINITIONS CLGEMM_LIBRARY_FOLDER="${CMAKE_INSTALL_LIBDIR}")

# Only CUDA's headers are needed here; its libraries are looked for when the benchmark runs.
if(NOT CMAKE_CROSSCOMPILING)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(CUDAToolkit_FOUND)
  target_sources(clgemm_bench_engines PRIVATE
    engines/cublas.cpp engines/cublas_groups.cpp engines/cublas_lt.cpp engines/cuda.cpp
    routines/cublas.cpp)
  target_include_directories(clgemm_bench_engines SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(clgemm_bench_engines PRIVATE
    CLGEMM_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
endif()

add_executable(clblas-bench main.cpp runner.cpp)
clgemm_set_defaults(clblas-bench)
target_link_libraries(clblas-bench PRIVATE clgemm_bench_engines benchmark::benchmark CLI11::CLI11)
if(TARGET clgemm_cblas)  # The set "host" loads it.
  add_dependencies(clblas-bench clgemm_cblas)
endif()
