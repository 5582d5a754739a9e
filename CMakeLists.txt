cmake_minimum_required(VERSION 3.22)
project(clgemm VERSION 0.1.0 DESCRIPTION "Autotuned GEMM for OpenCL" LANGUAGES C CXX)

# These two reach every project of a build, so one that embeds clgemm keeps its own values.
if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build clgemm as a shared library" ON)
  option(BUILD_TESTING "Build the tests" ON)
endif()
option(CLGEMM_BUILD_TOOLS "Build clblas-tune and clblas-bench" ${PROJECT_IS_TOP_LEVEL})
option(CLGEMM_INSTALL "Add the rules for cmake --install and CPack" ${PROJECT_IS_TOP_LEVEL})
option(CLGEMM_WARNINGS_AS_ERRORS "Make compiler warnings errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endif()

include(GNUInstallDirs)
include(cmake/Layers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

add_subdirectory(autogemm)
add_subdirectory(library)
if(NOT BUILD_SHARED_LIBS)
  include(cmake/StaticLibrary.cmake)
endif()

if(CLGEMM_BUILD_TOOLS)
  add_subdirectory(bench)
endif()

if(PROJECT_IS_TOP_LEVEL AND (CLGEMM_BUILD_TOOLS OR BUILD_TESTING))
  add_subdirectory(docs/examples)
endif()

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(test)
endif()

if(CLGEMM_INSTALL)
  include(cmake/Install.cmake)
endif()
