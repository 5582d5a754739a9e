#!/usr/bin/env bash
# Cross-builds the DLL, the tools and the tests for Windows with MinGW, and runs the tests under
# Wine, which forwards OpenCL to this machine's driver. Needs Debian.
#
#   scripts/windows.sh [CTEST OPTION...]
source "$(dirname "$0")/common.sh"
exit_if_help "$@"

tools=$PWD/build-tools

# Debian has Google Benchmark only as a Linux library and as a source package. Private package
# lists leave the system's own alone.
fetch_benchmark_source() (
  mkdir -p "$tools"/apt/{lists/partial,sources}
  cd "$tools/apt"
  local file
  for file in /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources; do
    [[ -f $file ]] || continue
    sed 's/^deb /deb-src /; s/^Types: .*/Types: deb-src/' "$file" >"sources/${file##*/}"
  done
  local apt=(apt-get -qq -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)"
    -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD/sources"
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
  "${apt[@]}" update
  "${apt[@]}" source --download-only benchmark
  mkdir -p "$tools/benchmark"
  tar -xf benchmark_*.orig.tar.* --strip-components=1 -C "$tools/benchmark"
)

build_dependencies() {
  heading "Building the dependencies for MinGW"
  [[ -f $tools/benchmark/CMakeLists.txt ]] || fetch_benchmark_source
  cmake -S cmake/mingw/dependencies -B "$tools/mingw-build" --log-level=WARNING \
    --toolchain "$PWD/cmake/mingw/toolchain.cmake" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_INSTALL_PREFIX="$tools/mingw" -DBENCHMARK_SOURCE="$tools/benchmark" >/dev/null
  cmake --build "$tools/mingw-build" --target install >/dev/null
}

start_wine() {
  local dll folders=()
  for dll in libstdc++-6.dll libwinpthread-1.dll; do
    folders+=("$(dirname "$(x86_64-w64-mingw32-g++-posix -print-file-name=$dll)")")
  done
  export WINEPATH="Z:${folders[0]};Z:${folders[1]}" WINEPREFIX=$tools/wine
  export WINEDEBUG=-all,warn+heap # Overwrites freed memory, so that using it fails every time.
  export WINEDLLOVERRIDES="mscoree=;mshtml=;winemenubuilder.exe=d" LC_ALL=C.UTF-8
  mkdir -p "$WINEPREFIX"
  # Started here, Wine's services do not hold on to the first test's output.
  wineserver --persistent
  trap 'wineserver --kill' EXIT
  wine wineboot >/dev/null 2>&1
}

install_build_packages g++-mingw-w64-x86-64-posix wine wine64 googletest
[[ -f $tools/mingw/lib/libbenchmark.a ]] || build_dependencies

heading "Building for Windows"
build mingw

heading "Testing under Wine"
start_wine
ctest --preset mingw --parallel "$jobs" "$@"
