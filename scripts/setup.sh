#!/usr/bin/env bash
# Gets clgemm running on Debian or Ubuntu: installs what is missing, builds in build/, tunes the
# best device briefly, and runs a GEMM whose result is checked.
#
#   scripts/setup.sh [SECONDS]   how long to tune; 30 unless given, and 0 for not at all
source "$(dirname "$0")/common.sh"
exit_if_help "$@"

seconds=${1:-30}
[[ $seconds =~ ^[0-9]+$ ]] || fail "\"$seconds\" is not a number of seconds; see --help"

install_build_packages libopenblas-dev

heading "Building"
cmake --preset default -DBUILD_TESTING=OFF
cmake --build --preset default

if ((10#$seconds > 0)); then
  heading "Tuning for $seconds s"
  build/bin/clblas-tune --budget "$seconds"
fi

heading "Running a verified GEMM"
build/bin/verified_gemm
