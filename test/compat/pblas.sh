#!/usr/bin/env bash
# Runs PBLAS's Level-3 tests on four local ranks of Open MPI with libclgemm-cblas in front.
#
#   pblas.sh LIBRARY TESTERS_FOLDER s|d|c|z
library=$(realpath "$1") testers=$(realpath "$2") x=$3
# shellcheck source=test/compat/outside.sh
source "$(dirname "$0")/outside.sh"

# All eight problems of the stock input, which cover the transposes, on its four grids.
input=P${x^^}BLAS3TST.dat
sed -E '/number of tests problems/ s/^4/8/' "$testers/$input" >"$input"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
mpirun.openmpi -np 4 --oversubscribe --bind-to none --mca btl self,vader --mca pml ob1 \
  --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1 \
  -x LD_PRELOAD="$library" -x CLGEMM_CBLAS_THRESHOLD=0 -x CLGEMM_CBLAS_REPORT=1 \
  "$testers/${x}pb3tst" >log 2>&1 || fail "${x}pb3tst crashed" log

# The summary's columns are the total, passed, failed and skipped. A routine skips the problems
# whose transposes it does not take.
routines=$(grep -cE '^P[A-Z0-9]+ +T' "$input")
passed=$(grep -cE '\|  P[A-Z0-9]+ +32 +[1-9][0-9]* +0 +[0-9]+' log || true)
((passed == routines)) || fail "$passed of $routines routines passed" log
! grep -qE 'ERROR|FAILED \*' log || fail "${x}pb3tst found errors" log
ranks=$(grep -cE 'cblas: [1-9][0-9]* calls on device .* 0 calls on the host' log || true)
((ranks == 4)) || fail "$ranks of 4 ranks did all their products on a device" log
reported=$(awk '/cblas: [0-9]+ calls on device/ { sum += $2 } END { print sum }' log)
(($(take_record) > 0)) || fail "the ranks report $reported calls, but clgemm took none" log
echo "${x}pb3tst: $reported calls on the device, from 4 ranks"
