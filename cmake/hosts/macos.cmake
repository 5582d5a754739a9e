# Compiles for macOS with Zig's Clang and its copy of Darwin's headers, which scripts/platforms.sh
# fetches. Nothing can be linked, since there is no OpenCL framework.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
get_filename_component(tools "${CMAKE_CURRENT_LIST_DIR}/../../build-tools/macos" ABSOLUTE)
set(CMAKE_C_COMPILER "${tools}/ziglang/zig" cc -target aarch64-macos)
set(CMAKE_CXX_COMPILER "${tools}/ziglang/zig" c++ -target aarch64-macos)
set(CMAKE_INSTALL_NAME_TOOL true CACHE FILEPATH "")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(OpenCL_LIBRARY "-framework OpenCL" CACHE STRING "")

# The dependencies are headers, which the script unpacks apart from Linux's own.
set(CMAKE_FIND_ROOT_PATH "${tools}/root")
set(CMAKE_LIBRARY_ARCHITECTURE x86_64-linux-gnu)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
