# Makes clgemm's dependencies for MinGW out of Debian's packages. Only their own headers are taken,
# since the rest of /usr/include would hide MinGW's.
cmake_minimum_required(VERSION 3.22)
project(clgemm_mingw_dependencies LANGUAGES C CXX)
include(CMakePackageConfigHelpers)

install(DIRECTORY /usr/include/CL /usr/include/CLI /usr/include/fmt /usr/include/nlohmann
  DESTINATION include)
install(FILES /usr/include/xxhash.h DESTINATION include)

function(install_header_only package target version definitions)
  add_library(${target} INTERFACE)
  target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:include>)
  target_compile_definitions(${target} INTERFACE ${definitions})
  install(TARGETS ${target} EXPORT ${package}Config)
  install(EXPORT ${package}Config NAMESPACE ${package}:: DESTINATION lib/cmake/${package})
  write_basic_package_version_file(${package}ConfigVersion.cmake
    VERSION ${version} COMPATIBILITY AnyNewerVersion)
  install(FILES "${PROJECT_BINARY_DIR}/${package}ConfigVersion.cmake"
    DESTINATION lib/cmake/${package})
endfunction()
install_header_only(fmt fmt-header-only 9.1 FMT_HEADER_ONLY)
install_header_only(nlohmann_json nlohmann_json 3.11 "")
install_header_only(CLI11 CLI11 2 "")

# An import library needs only the names of OpenCL.dll's functions.
file(READ /usr/include/CL/cl.h header)
string(REGEX MATCHALL "\ncl[A-Z][A-Za-z0-9]+" functions "${header}")
file(WRITE "${PROJECT_BINARY_DIR}/OpenCL.def" "LIBRARY OpenCL.dll\nEXPORTS" ${functions} "\n")
execute_process(COMMAND "${CMAKE_DLLTOOL}" -d OpenCL.def -l libOpenCL.a
  WORKING_DIRECTORY "${PROJECT_BINARY_DIR}" COMMAND_ERROR_IS_FATAL ANY)
install(FILES "${PROJECT_BINARY_DIR}/libOpenCL.a" DESTINATION lib)

set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_WERROR OFF)
set(HAVE_STD_REGEX 1)
set(HAVE_STEADY_CLOCK 1)
set(BUILD_GMOCK OFF)
add_subdirectory(/usr/src/googletest googletest)
add_subdirectory("${BENCHMARK_SOURCE}" benchmark)
