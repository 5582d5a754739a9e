# Every folder below with a CMakeLists.txt is a suite.
find_package(GTest REQUIRED)
include(support/CommandTest.cmake)

# clgemm_add_test(<target> SOURCES <file>... [DEPENDS <target>...] [LABELS <label>...]
#                 [TIMEOUT <seconds>] [ENVIRONMENT <name=value>...])
#
# A GoogleTest program with the main and helpers of support/, run by CTest as one test. Its
# folder's name is always a label; add "device" if it needs an OpenCL device.
function(clgemm_add_test target)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "TIMEOUT" "SOURCES;DEPENDS;LABELS;ENVIRONMENT")
  add_executable(${target} ${test_SOURCES})
  clgemm_set_defaults(${target})
  # The work is done in the libraries and the kernels; optimising assertions only slows the build.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
  target_link_libraries(${target} PRIVATE ${test_DEPENDS} clgemm_test_main)

  if(NOT test_TIMEOUT)
    set(test_TIMEOUT 600)
  endif()
  get_filename_component(folder "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  list(APPEND test_LABELS ${folder})

  # The developer's own settings must not reach the tests; support/main.cpp fills these in.
  set(unset BUILD_TIMEOUT CACHE_DIR CACHE_LIMIT DATABASE HELPER MATH_MODE PROVE RECORD SCRATCH_LIMIT
    SHIPPED_DATABASE STRICT VARIANT WAIT)
  list(TRANSFORM unset REPLACE ".+" "CLGEMM_\\0=unset:")
  list(TRANSFORM test_ENVIRONMENT REPLACE "^([^=]+)=(.*)$" "\\1=set:\\2")

  set(environment ${unset} ${test_ENVIRONMENT})
  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES
    LABELS "${test_LABELS}" TIMEOUT ${test_TIMEOUT} ENVIRONMENT_MODIFICATION "${environment}")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory(${folder})
endforeach()
