#!/usr/bin/env bash
# Tries each way of installing the committed tree, with small programs outside the checkout and with
# the build tree gone. Each trial builds the library anew, through ccache if that is installed.
#
#   scripts/test-packaging.sh [TRIAL...]    by default all four
#
#   shared   cmake --install, find_package, pkg-config, the drop-ins, CPack's archive and .deb
#   static   cmake --install, find_package and pkg-config
#   fetch    FetchContent from a git URL, shared and static
#   python   pip install from a wheel and from a git URL, and the package's tests on the wheel
source "$(dirname "$0")/common.sh"
exit_if_help "$@"

install_build_packages pkg-config
checkout=$PWD
revision=$(git rev-parse HEAD)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
url=file://$work/repository.git

export CLGEMM_CACHE_DIR=$work/cache CLGEMM_DATABASE=$work/tuning.json CLGEMM_STRICT=1
export CMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE:-Release}
export SKBUILD_CMAKE_BUILD_TYPE=$CMAKE_BUILD_TYPE
unset LD_LIBRARY_PATH PYTHONPATH CLGEMM_LIBRARY
if command -v ccache >/dev/null; then
  # The same relative paths in each build let them share objects.
  export TMPDIR=$work SKBUILD_BUILD_DIR=build
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$work CCACHE_NOHASHDIR=1
fi

quietly() { "$@" >"$work/log" 2>&1 || { tail -n 50 "$work/log" >&2 && fail "this failed: $*"; }; }

# expect TEXT COMMAND...
expect() {
  quietly "${@:2}"
  grep -qF -- "$1" "$work/log" || fail "${*:2} printed \"$(cat "$work/log")\", not \"$1\""
}

# build SOURCE_FOLDER BUILD_FOLDER [CMAKE_OPTION...]
build() {
  rm -rf "$2"
  quietly cmake -S "$1" -B "$2" "${@:3}"
  quietly cmake --build "$2"
}

# Builds a fresh clone, and installs it in a folder that then moves to $work/prefix.
install_clone() {
  rm -rf source prefix
  quietly git clone "$url" source
  build source source/build -DBUILD_TESTING=OFF "$@"
  quietly cmake --install source/build --prefix "$work/first-prefix"
  mv first-prefix prefix
}

# try_consumer [CMAKE_OPTION...]
try_consumer() {
  build consumer consumer-build "$@"
  expect "0.5 0 22.5" consumer-build/c_api
  expect "0 -1 22" consumer-build/clblas_program
  [[ $* == *ONLY_C* ]] || expect "0 -1 22" consumer-build/minimal
}

# try_prefix PREFIX
try_prefix() {
  try_consumer -DCMAKE_PREFIX_PATH="$1"
  try_consumer -DCMAKE_PREFIX_PATH="$1" -DONLY_C=ON
  echo "find_package works from C++ and from C"

  local flags drop_ins
  local -x PKG_CONFIG_PATH
  PKG_CONFIG_PATH=$(dirname "$(find "$1" -name clgemm.pc)")
  read -ra flags < <(pkg-config --cflags --libs clgemm)
  quietly cc -std=c99 consumer/c_api.c -o program "${flags[@]}"
  expect "0.5 0 22.5" env LD_LIBRARY_PATH="$PKG_CONFIG_PATH/.." ./program
  echo "pkg-config works"

  drop_ins=$(pkg-config --variable=dropindir clgemm)
  quietly cc consumer/clblas_program.c -o program -I"$1/include/clgemm/clblas" -L"$drop_ins" \
    -lclBLAS -lOpenCL
  expect "0 -1 22" env LD_LIBRARY_PATH="$drop_ins" ./program
  quietly cc consumer/host_program.c -o program -L"$drop_ins" -lclgemm-cblas
  expect "cblas_sgemm refused argument 9; 0 -1 22" env LD_LIBRARY_PATH="$drop_ins" ./program
  expect CLBlastSgemm nm -D "$drop_ins/libclblast-gemm.so"
  echo "the drop-ins link by hand"

  read -ra flags < <(PKG_CONFIG_PATH=$drop_ins/pkgconfig pkg-config --cflags --libs clBLAS)
  quietly cc consumer/clblas_program.c -o program "${flags[@]}"
  expect "0 -1 22" env LD_LIBRARY_PATH="$drop_ins" ./program
  build consumer consumer-build -DCMAKE_PREFIX_PATH="$drop_ins" -DONLY_C=ON -DONLY_CLBLAS=ON
  expect "0 -1 22" consumer-build/clblas_program
  echo "clBLAS's package files work"
}

try_tools() {
  expect "0" "$1/bin/clblas-tune" devices
  quietly "$1/bin/clblas-bench" --help
  echo "the tools run"
}

trial_shared() {
  install_packages dpkg-dev file
  install_clone
  quietly cpack --config source/build/CPackConfig.cmake -B packages
  rm -rf source packages/_CPack_Packages
  try_prefix "$work/prefix"
  try_tools prefix
  rm -rf prefix

  heading "The archive"
  mkdir archive
  tar -xf packages/*.tar.gz -C archive --strip-components=1
  try_prefix "$work/archive"
  try_tools archive

  heading "The .deb, unpacked"
  dpkg-deb --field packages/*.deb Package Version Depends
  quietly apt-get install --simulate ./packages/*.deb
  dpkg-deb --extract packages/*.deb deb
  try_prefix "$work/deb/usr"
  try_tools deb/usr
}

trial_static() {
  install_clone -DBUILD_SHARED_LIBS=OFF -DCLGEMM_BUILD_TOOLS=OFF
  rm -rf source
  [[ -z $(find prefix -name 'libclgemm.so*') ]] || fail "a static build installed libclgemm.so"
  try_prefix "$work/prefix"
}

trial_fetch() {
  for shared in ON OFF; do
    try_consumer -DREPOSITORY="$url" -DREVISION="$revision" -DBUILD_SHARED_LIBS=$shared
    echo "FetchContent works with BUILD_SHARED_LIBS=$shared"
  done
}

trial_python() {
  install_packages python3-venv
  quietly git clone "$url" python-source
  quietly python3 -m venv venv
  quietly venv/bin/pip wheel --no-deps --wheel-dir wheels ./python-source
  rm -rf python-source
  quietly venv/bin/pip install wheels/clgemm-*-py3-none-*.whl pytest gguf ml_dtypes
  CLGEMM_VARIANT=reference venv/bin/python -B -m pytest -q -p no:cacheprovider "$checkout/test/python"
  expect "Ladder" venv/bin/clblas-tune explain 64x64x64
  echo "$(basename wheels/*.whl) works"

  quietly venv/bin/pip uninstall --yes clgemm
  quietly venv/bin/pip install --no-cache-dir "git+$url@$revision"
  expect "(8, 32, 16)" venv/bin/python consumer/dense_layer.py
  echo "pip install from a git URL works"
}

quietly git init --bare --initial-branch=main "$work/repository.git"
quietly git push "$url" HEAD:refs/heads/main
cp -r test/packaging/consumer "$work"
cp docs/examples/{minimal.cpp,c_api.c,clblas_program.c,dense_layer.py} "$work/consumer"
cd "$work"

(($# > 0)) || set -- shared static fetch python
for trial in "$@"; do
  case $trial in
    shared | static | fetch | python) heading "$trial" && "trial_$trial" ;;
    *) fail "there is no trial \"$trial\"; see --help" ;;
  esac
done
