#!/usr/bin/env bash
# Runs Netlib's Fortran and CBLAS Level-3 testers for GEMM with libclgemm-cblas in front.
#
#   netlib.sh LIBRARY TESTERS_FOLDER s|d|c|z
library=$(realpath "$1") testers=$(realpath "$2") x=$3
# shellcheck source=test/compat/outside.sh
source "$(dirname "$0")/outside.sh"

# Prints how many calls of an input file have something to multiply: m, n, k and alpha are not 0.
# Each comes with nine pairs of transposes and every beta.
count_products() {
  awk 'function nonzero(  i, n) { for (i = 1; $i != "VALUES"; ++i) n += $i ~ /[1-9]/; return n }
       /NUMBER OF VALUES OF BETA/ { betas = $1 }
       /NUMBER OF/ { next }
       /VALUES OF N/ { sizes = nonzero() }
       /VALUES OF ALPHA/ { alphas = nonzero() }
       END { print sizes ^ 3 * 9 * alphas * betas }' "$testers/$1"
}

# run TESTER INPUT_FILE PASSED_LINES DEVICE_CALLS. The testers exit with 0 whatever they find.
run() {
  sed -E '/^[A-Za-z0-9_]+ +T PUT/ { /gemm/I! s/ T PUT/ F PUT/ }' "$testers/$2" >input
  rm -f ./*.out
  # The CBLAS testers need a variable of the reference BLAS, which lies beside them.
  LD_LIBRARY_PATH=$testers LD_PRELOAD=$library "$testers/$1" <input >log 2>&1 ||
    fail "$1 crashed" log
  [[ ! -f ${x}blat3.out ]] || cat "${x}blat3.out" >>log
  ! grep -qE 'FAIL|FATAL|SUSPECT|\*\*\*' log || fail "$1 found errors" log
  (($(grep -ci 'gemm.*PASSED' log) == $3)) || fail "$1 did not pass $3 parts" log
  local calls
  calls=$(take_record)
  ((calls == $4)) || fail "$1 made $calls calls on the device, not $4" log
  grep PASSED log
  echo "$1: $calls calls on the device"
}

CLGEMM_CBLAS_THRESHOLD=0 run "xblat3$x" "${x}blat3.in" 2 "$(count_products "${x}blat3.in")"
CLGEMM_CBLAS_THRESHOLD=0 run "x${x}cblat3" "${x}in3" 3 $((2 * $(count_products "${x}in3")))
# By default, all of these go to the BLAS underneath.
CLGEMM_CBLAS_THRESHOLD='' run "x${x}cblat3" "${x}in3" 3 0
