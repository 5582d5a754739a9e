# What the library and its tools are built on. At run time they need only an OpenCL driver.

find_package(OpenCL REQUIRED)
if(APPLE AND NOT EXISTS "${OpenCL_INCLUDE_DIR}/CL/cl.h")
  message(FATAL_ERROR "clgemm needs Khronos's OpenCL headers, which macOS lacks. Install them, "
    "and give the folder that holds CL/cl.h as -DOpenCL_INCLUDE_DIR")
endif()
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(clgemm_xxhash INTERFACE)
target_include_directories(clgemm_xxhash SYSTEM INTERFACE "${XXHASH_INCLUDE_DIR}")
target_compile_definitions(clgemm_xxhash INTERFACE XXH_INLINE_ALL)

# fmt's headers keep libfmt out of the library's run-time needs. Used header-only, they add five
# seconds to each file that formats, so the version that Debian and Ubuntu ship is compiled once.
# A static clgemm must not carry symbols that could clash with its user's libfmt.
if(BUILD_SHARED_LIBS AND fmt_VERSION MATCHES "^9\\.1" AND NOT MSVC)
  add_library(clgemm_fmt STATIC "${CMAKE_CURRENT_LIST_DIR}/fmt9.cpp")
  clgemm_set_defaults(clgemm_fmt)
  target_include_directories(clgemm_fmt SYSTEM PUBLIC
    "$<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>")
else()
  add_library(clgemm_fmt INTERFACE)
  target_link_libraries(clgemm_fmt INTERFACE fmt::fmt-header-only)
endif()

if(CLGEMM_BUILD_TOOLS)
  find_package(CLI11 REQUIRED)
endif()
