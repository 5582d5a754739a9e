#!/usr/bin/env bash
# Gets clgemm running on Debian or Ubuntu: installs what is missing, builds the libraries and the
# tuner in build/, tunes the best device briefly, and runs a GEMM whose result is checked.
# `cmake --build build` adds the benchmark and the other examples.
#
#   scripts/setup.sh [SECONDS]   how long to tune; 30 unless given, and 0 for not at all
source "$(dirname "$0")/common.sh"
exit_if_help "$@"

seconds=${1:-30}
[[ $seconds =~ ^[0-9]+$ ]] || fail "\"$seconds\" is not a number of seconds; see --help"

install_build_packages libopenblas-dev

heading "Building"
# Compiling files in batches takes half the time.
cmake --preset default -DBUILD_TESTING=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=16
cmake --build --preset default --target clblas-tune verified_gemm \
  clgemm_clblas clgemm_clblas_front clgemm_clblast clgemm_cblas

if ((10#$seconds > 0)); then
  heading "Tuning for $seconds s"
  build/bin/clblas-tune --budget "$seconds"
fi

heading "Running a verified GEMM"
build/bin/verified_gemm
