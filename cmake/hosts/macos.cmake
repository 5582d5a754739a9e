# Cross-builds for macOS with Zig's Clang and its copy of Darwin's headers, which scripts/platforms.sh
# fetches. Empty functions stand in for Apple's OpenCL, so the result only shows that it links.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
get_filename_component(tools "${CMAKE_CURRENT_LIST_DIR}/../../build-tools/macos" ABSOLUTE)
set(CMAKE_C_COMPILER "${tools}/ziglang/zig" cc -target aarch64-macos)
set(CMAKE_CXX_COMPILER "${tools}/ziglang/zig" c++ -target aarch64-macos)
find_program(CMAKE_AR llvm-ar-14 REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib-14 REQUIRED)
set(CMAKE_INSTALL_NAME_TOOL true CACHE FILEPATH "")
set(OpenCL_LIBRARY "${tools}/libOpenCL.dylib" CACHE STRING "")

# The dependencies are headers, which the script unpacks apart from Linux's own.
set(CMAKE_FIND_ROOT_PATH "${tools}/root")
set(CMAKE_LIBRARY_ARCHITECTURE x86_64-linux-gnu)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
