# A user's project, which scripts/test-packaging.sh builds outside the checkout with copies of the
# manual's examples. With ONLY_C it enables no C++; with REPOSITORY it fetches clgemm's sources.
# With ONLY_CLBLAS it is a project that knows of clBLAS alone.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

if(NOT ONLY_C)
  enable_language(CXX)
endif()

if(ONLY_CLBLAS)
  find_package(clBLAS 2.12 REQUIRED)
  add_executable(clblas_program clblas_program.c)
  target_include_directories(clblas_program PRIVATE ${CLBLAS_INCLUDE_DIRS})
  target_link_libraries(clblas_program PRIVATE ${CLBLAS_LIBRARIES})
  return()
elseif(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(clgemm GIT_REPOSITORY "${REPOSITORY}" GIT_TAG "${REVISION}")
  FetchContent_MakeAvailable(clgemm)
else()
  find_package(clgemm 0.1 REQUIRED)
endif()

add_executable(c_api c_api.c)
target_link_libraries(c_api PRIVATE clgemm::clgemm)

add_executable(clblas_program clblas_program.c)
target_link_libraries(clblas_program PRIVATE clgemm::clBLAS)

if(NOT ONLY_C)
  add_executable(minimal minimal.cpp)
  target_link_libraries(minimal PRIVATE clgemm::clgemm)
endif()
