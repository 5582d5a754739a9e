# What the library and its tools are built on. At run time they need only an OpenCL driver.

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(clgemm_xxhash INTERFACE)
target_include_directories(clgemm_xxhash SYSTEM INTERFACE "${XXHASH_INCLUDE_DIR}")
target_compile_definitions(clgemm_xxhash INTERFACE XXH_INLINE_ALL)

# Header-only fmt keeps libfmt out of the library's run-time needs.
add_library(clgemm_fmt INTERFACE)
target_link_libraries(clgemm_fmt INTERFACE fmt::fmt-header-only)

if(CLGEMM_BUILD_TOOLS)
  find_package(CLI11 REQUIRED)
endif()
