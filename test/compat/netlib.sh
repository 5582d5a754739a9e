#!/usr/bin/env bash
# Runs Netlib's Fortran and CBLAS Level-3 testers with libclgemm-cblas in front: for GEMM, or
# with "whole" for every routine.
#
#   netlib.sh LIBRARY TESTERS_FOLDER s|d|c|z [whole]
library=$(realpath "$1") testers=$(realpath "$2") x=$3 whole=${4:-}
# shellcheck source=test/compat/outside.sh
source "$(dirname "$0")/outside.sh"

# Prints how many calls of an input file have something to multiply: m, n, k and alpha are not 0.
# Each comes with every beta and every choice of sides, triangles, transposes and diagonals.
count_products() {
  awk -v whole="$whole" -v x="$x" \
    'function nonzero(  i, n) { for (i = 1; $i != "VALUES"; ++i) n += $i ~ /[1-9]/; return n }
     /NUMBER OF VALUES OF BETA/ { betas = $1 }
     /NUMBER OF/ { next }
     /VALUES OF N/ { sizes = nonzero() }
     /VALUES OF ALPHA/ { alphas = nonzero() }
     END {
       others = (x ~ /[sd]/ ? 4 + 2 * 6 : 2 * 4 + 4 * 4) * betas + 2 * 24
       print (sizes * 9 * betas + (whole ? others : 0)) * sizes ^ 2 * alphas
     }' "$testers/$1"
}

# run TESTER INPUT_FILE PASSED_LINES_OF_A_ROUTINE DEVICE_CALLS. The testers exit with 0 whatever they find.
run() {
  cp "$testers/$2" input
  [[ $whole ]] || sed -i -E '/^[A-Za-z0-9_]+ +T PUT/ { /gemm/I! s/ T PUT/ F PUT/ }' input
  local parts=$(($3 * $(grep -c ' T PUT' input)))
  rm -f ./*.out
  # The CBLAS testers need a variable of the reference BLAS, which lies beside them.
  LD_LIBRARY_PATH=$testers LD_PRELOAD=$library CLGEMM_CBLAS_REPORT=1 \
    "$testers/$1" <input >log 2>&1 || fail "$1 crashed" log
  [[ ! -f ${x}blat3.out ]] || cat "${x}blat3.out" >>log
  ! grep -qE 'FAIL|FATAL|SUSPECT|\*\*\*' log || fail "$1 found errors" log
  (($(grep -c PASSED log) == parts)) || fail "$1 did not pass $parts parts" log
  local calls recorded
  calls=$(awk '/cblas: [0-9]+ calls on/ { print $2 }' log) recorded=$(take_record)
  ((calls == $4)) || fail "$1 made $calls calls on the device, not $4" log
  # The other routines make any number of products.
  [[ $whole ]] || ((recorded == calls)) || fail "clgemm took $recorded calls, not $calls" log
  grep PASSED log
  echo "$1: $calls calls on the device"
}

CLGEMM_CBLAS_THRESHOLD=0 run "xblat3$x" "${x}blat3.in" 2 "$(count_products "${x}blat3.in")"
CLGEMM_CBLAS_THRESHOLD=0 run "x${x}cblat3" "${x}in3" 3 $((2 * $(count_products "${x}in3")))
# By default, all of these go to the BLAS underneath.
CLGEMM_CBLAS_THRESHOLD='' run "x${x}cblat3" "${x}in3" 3 0
