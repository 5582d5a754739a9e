#!/usr/bin/env bash
# Runs one of CLBlast's test programs with libclblast-gemm in front of the real library.
#
#   clblast_programs.sh LIBRARY PROGRAM
library=$(realpath "$1") program=$2
# shellcheck source=test/compat/outside.sh
source "$(dirname "$0")/outside.sh"

CLGEMM_LOG=debug LD_PRELOAD=$library "$program" -verbose >coloured 2>library-log ||
  fail "$program failed" coloured
sed 's/\x1b\[[0-9;]*m//g' coloured >log

# The program skips whatever the library refuses, so only leading dimensions may be refused.
# Those for SYMM and HEMM also make A or B too small for some row-major calls.
allowed='-101[456] '
[[ $program != *x[sh][ye]mm ]] || allowed='-101[01456] '
refused=$(grep -oE -- '-> -[0-9]+ ->' log | grep -vE -- "$allowed" | sort -u || true)
[[ -z $refused ]] || fail "calls were refused with $refused" log

total() { grep -oE "[0-9]+ test\(s\) $1" log | awk '{ sum += $1 } END { print sum + 0 }'; }
passed=$(total passed) calls=$(take_record)
# The record counts products, of which another routine has any number. The log names each routine.
[[ $program == *xgemm* ]] || calls=$(grep -c 'the routine ' library-log || true)
(($(total failed) == 0 && passed > 0)) || fail "$(total failed) failed and $passed passed" log
((calls == passed)) || fail "$passed passed, but clgemm took $calls calls" log
echo "$(basename "$program"): $passed passed, all on clgemm; $(total skipped) with bad arguments refused"
