# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the root of the repository.

set -euo pipefail
script=$(realpath "$0")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export CMAKE_BUILD_PARALLEL_LEVEL=$jobs

heading() { printf '\n== %s\n' "$*"; }

fail() {
  echo "$0: $*" >&2
  exit 1
}

# A script's help is the comment that opens it.
exit_if_help() {
  [[ ${1:-} == -h || ${1:-} == --help ]] || return 0
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$script"
  exit 0
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "run this as root, then try again: $*"
  fi
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]; }

# Installs those of the Debian packages that are missing. Other systems must bring their own.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get. Taking it that it has its equivalents of: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  heading "Installing ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3
    -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
  as_root "${apt[@]}" update || echo "Going on with the package lists that this machine has."
  as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# What the library and its tools are built with, and PoCL on a machine with no OpenCL driver.
install_build_packages() {
  local packages=(g++ cmake ninja-build ocl-icd-opencl-dev opencl-clhpp-headers libfmt-dev
    nlohmann-json3-dev libxxhash-dev libcli11-dev libbenchmark-dev)
  compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || packages+=(pocl-opencl-icd)
  install_packages "${packages[@]}" "$@"
  if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
}

# install_python_packages NAME PACKAGE...: from PyPI into build-tools/python-NAME, an environment
# that also sees the system's packages.
install_python_packages() {
  local venv=build-tools/python-$1
  [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv --system-site-packages "$venv"
  "$venv/bin/pip" install --quiet "${@:2}"
}

# build PRESET [TARGET...]
build() {
  cmake --preset "$1" --log-level=WARNING >/dev/null
  local compile=(cmake --build --preset "$1" ${2:+--target} "${@:2}")
  "${compile[@]}" && return
  grep -qs '^CMAKE_UNITY_BUILD:.*=ON' "build-$1/CMakeCache.txt" || return 1
  heading "Building file by file, in case two files' local names clash in the unity build"
  cmake --preset "$1" --log-level=WARNING -DCMAKE_UNITY_BUILD=OFF >/dev/null
  "${compile[@]}"
}
