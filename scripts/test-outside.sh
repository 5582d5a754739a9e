#!/usr/bin/env bash
# Runs other projects' test programs against the drop-ins, with the variants that users get. CTest
# runs the first two suites mostly on one variant, because compiling them all takes minutes.
#
#   scripts/test-outside.sh [SUITE...]    by default all, on the libraries in build/
#
#   netlib    the Fortran and CBLAS Level-3 testers, whole, in four precisions
#   clblast   CLBlast's test programs for GEMM and the other routines
#   pblas     PBLAS's Level-3 tests, in four precisions on four local MPI ranks
#   numpy     NumPy and SciPy from PyPI
source "$(dirname "$0")/common.sh"
exit_if_help "$@"

drop_ins=build/lib/clgemm
export CLGEMM_CACHE_DIR=$PWD/build/test-state/cache CLGEMM_DATABASE=$PWD/build/test-state/tuning.json

# in_four_precisions RUNNER PACKAGE PATTERN [ARGUMENT], where PATTERN finds one of the testers.
in_four_precisions() {
  install_packages "$2"
  local testers precision
  testers=$(dirname "$(dpkg -L "$2" | grep "$3")")
  for precision in s d c z; do
    "test/compat/$1" "$drop_ins/libclgemm-cblas.so" "$testers" "$precision" "${@:4}"
  done
}

run_netlib() { in_four_precisions netlib.sh libblas-test '/xblat3s$' whole; }

run_clblast() {
  install_packages clblast-tests
  for routine in x{gemm,gemmbatched,gemmstridedbatched,swap,scal,copy,axpy,dot,dotu,dotc,nrm2,asum} \
    x{amax,gemv,symv,hemv,trsv,ger,geru,gerc,symm,hemm,syrk,herk,syr2k,her2k,trmm,trsm}; do
    test/compat/clblast_programs.sh "$drop_ins/libclblast-gemm.so" "clblast_test_$routine"
  done
}

run_pblas() {
  install_packages openmpi-bin
  in_four_precisions pblas.sh scalapack-mpi-test 'openmpi-tests/PBLAS/spb3tst$'
}

run_numpy() {
  install_packages python3-venv
  python3 -m venv build/test-state/numpy
  build/test-state/numpy/bin/pip install --quiet numpy scipy
  test/compat/numpy.sh "$drop_ins/libclgemm-cblas.so" "$PWD/build/test-state/numpy/bin/python"
}

(($# > 0)) || set -- netlib clblast pblas numpy
for suite in "$@"; do
  case $suite in
    netlib | clblast | pblas | numpy)
      [[ -d $drop_ins ]] || fail "$drop_ins is missing; build first"
      heading "$suite"
      "run_$suite"
      ;;
    *) fail "there is no suite \"$suite\"; see --help" ;;
  esac
done
