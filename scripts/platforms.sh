#!/usr/bin/env bash
# Runs the correctness suite on OpenCL implementations that need no GPU, and the other checkers.
# Needs Debian 12, and micromamba for pocl7 and intel. No driver is registered with the system.
#
#   scripts/platforms.sh [PLATFORM...]   all of them unless given
#
#   pocl3 pocl7 intel   PoCL 3.1, PoCL 7 and Intel's CPU runtime
#   rusticl clover      Mesa's two: one has no FP64, the other only OpenCL 1.1
#   oclgrind            a simulator that checks bounds, races and API calls, with small limits
#   offline             a strict OpenCL C 1.1 front end, and the AMD and NVIDIA back ends
#   defaults            the registers, spills and occupancy of AMD's, Intel's and NVIDIA's defaults
#   nvidia              NVIDIA's kernels through its driver's own compiler, from Debian's non-free
#   mesa                whether Adreno's and Apple's defaults spill under Mesa's compilers
#   gpus                PoCL passing for each GPU of test/autogemm/gpus.hpp but NVIDIA's, or for
#                       those in CLGEMM_TEST_GPU
#   gpus_oclgrind       the same, with Oclgrind in PoCL's place
#   arm                 the library and the tuner built for Arm Linux, and a cut of the suite in qemu
#   macos               the library, the drop-ins and the tuner built for macOS, and not run
#   msvc_names          the CLBlast drop-in's symbols, as MSVC would spell them
#   tsan                the host code under ThreadSanitizer
#
# GTEST_FILTER narrows the suite, and CLGEMM_TEST_CASES and CLGEMM_TEST_SEED widen it. Each test's
# output is kept in build-tools/logs.
source "$(dirname "$0")/common.sh"
exit_if_help "$@"

tools=$PWD/build-tools
header_packages=(opencl-clhpp-headers libfmt-dev nlohmann-json3-dev libxxhash-dev libcli11-dev)
known=(pocl3 pocl7 intel rusticl clover oclgrind offline defaults nvidia mesa gpus gpus_oclgrind arm
  macos msvc_names tsan)

# In a process of its own, so that a driver's crash costs one test. Oclgrind exits with 0 whatever
# it finds, so its log decides too.
run_one_test() {
  local test=$1 log=$logs/${1//\//_}.log
  shift
  if OCLGRIND_LOG=$log.oclgrind timeout --foreground 900 "$@" "$suite" \
    --gtest_filter="$test" >"$log" 2>&1 && [[ ! -s $log.oclgrind ]]; then
    if grep -q '^\[  SKIPPED' "$log"; then echo "skipped $test"; else echo "passed $test"; fi
  else
    echo "failed $test"
    { echo "FAILED: $test ($log)" && cat "$log" "$log.oclgrind" 2>/dev/null | head -n 40; } >&2
  fi
}
export -f run_one_test

# build_here TARGET...: as the folder was configured, if it was.
build_here() {
  [[ -f build/CMakeCache.txt ]] || build default "$@"
  cmake build >/dev/null # Or tests would skip for want of a compiler that was just installed.
  cmake --build build --target "$@" >/dev/null
}

# [suite=PROGRAM] run_suite [WRAPPER...]
run_suite() {
  [[ -v suite ]] || build_here correctness_test
  local -x suite=${suite:-build/bin/correctness_test}
  export logs=$tools/logs/$platform CLGEMM_CACHE_DIR=$tools/logs/$platform/cache
  export CLGEMM_TEST_CASES=${CLGEMM_TEST_CASES:-1}
  rm -rf "$logs"
  mkdir -p "$logs"
  "$@" "$suite" --gtest_list_tests |
    awk '/^[A-Za-z].*\.$/ { suite = $1 } /^  / { print suite $1 }' |
    xargs -P "$jobs" -I {} bash -c 'run_one_test "$@"' bash {} "$@" >"$logs/results"
  awk -v platform="$platform" '{ count[$1]++ }
    END {
      printf "%s: %d passed, %d failed, %d skipped\n",
        platform, count["passed"], count["failed"], count["skipped"]
      exit (count["failed"] > 0 || count["passed"] == 0)
    }' "$logs/results"
}

# unpack_debian NAME SUITE ARCHITECTURE PACKAGE...: with all they need, into build-tools/NAME/root.
unpack_debian() {
  local folder=$tools/$1 package
  [[ ! -f $folder/unpacked ]] || return 0
  mkdir -p "$folder"/{lists/partial,archives/partial,sources}
  echo "deb http://deb.debian.org/debian $2 main contrib non-free" >"$folder/sources/debian.list"
  local apt=(apt-get -qq -o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)"
    -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$folder/sources"
    -o "Dir::State::Lists=$folder/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$folder"
    -o "APT::Architecture=$3" -o "APT::Architectures=$3" -o Acquire::Languages=none)
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --no-install-recommends "${@:4}"
  for package in "$folder"/archives/*.deb; do dpkg -x "$package" "$folder/root"; done
  # Absolute links would lead to this system's files.
  find "$folder/root" -lname '/*' -exec sh -c 'ln -sfn "$0$(readlink "$1")" "$1"' "$folder/root" {} \;
  touch "$folder/unpacked"
}

# Debian's unstable suite has compilers for recent GPUs. Its programs and drivers need its own C
# library, so `in_sid` holds the words that run a program on that.
use_sid() {
  unpack_debian sid sid amd64 intel-ocloc libigc2 libigdfcl2 mesa-opencl-icd mesa-drm-shim
  sid=$tools/sid/root/usr
  sid_libraries=$sid/lib/x86_64-linux-gnu
  in_sid=("$sid_libraries/ld-linux-x86-64.so.2" --library-path "$sid_libraries")
}

# use_conda_driver PACKAGE
use_conda_driver() {
  local prefix=$tools/$platform
  command -v micromamba >/dev/null || fail "$platform comes from conda-forge, and needs micromamba"
  [[ -d $prefix/etc/OpenCL/vendors ]] || micromamba create -q -y -p "$prefix" -c conda-forge "$1"
  export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors
}

# Unpacked rather than installed, which would add its devices to every program's list.
use_mesa_driver() {
  local mesa=$tools/mesa needs
  mapfile -t needs < <(apt-cache depends mesa-opencl-icd |
    awk '$1 == "Depends:" && $2 !~ /^</ { print $2 }')
  install_packages "${needs[@]}"
  if [[ ! -d $mesa/usr ]]; then
    mkdir -p "$mesa"
    (cd "$mesa" && apt-get -qq -o "APT::Sandbox::User=$(id -un)" download mesa-opencl-icd &&
      dpkg -x mesa-opencl-icd_*.deb .)
  fi
  OCL_ICD_VENDORS=$(echo "$mesa"/usr/lib/*/"$1")
  GALLIUM_PIPE_SEARCH_DIR=$(dirname "$OCL_ICD_VENDORS")/gallium-pipe
  export OCL_ICD_VENDORS GALLIUM_PIPE_SEARCH_DIR
}

check_pocl3() {
  install_packages pocl-opencl-icd
  OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd run_suite
}

# Its compiler crashes on a configuration of `decoding`, which no program gets on a CPU.
check_pocl7() {
  use_conda_driver 'pocl-cpu=7'
  run_suite env PATH="$tools/pocl7/bin:$PATH" \
    bash -c '[[ $* != *decoding* ]] || export POCL_PREGION_VALUE_REMAT=0; exec "$@"' bash
}

check_intel() {
  use_conda_driver intel-opencl-rt
  run_suite env LD_LIBRARY_PATH="$tools/intel/lib"
}

check_rusticl() {
  use_mesa_driver libRusticlOpenCL.so.1
  RUSTICL_ENABLE=llvmpipe run_suite
}

check_clover() {
  use_mesa_driver libMesaOpenCL.so.1
  LP_CL=1 run_suite
}

# It cannot interpret all that its own compiler makes of inlined code. That does not optimise, and
# would so be taken for Mesa's.
use_oclgrind() {
  install_packages oclgrind
  export CLGEMM_TEST_MAX_WORK=${CLGEMM_TEST_MAX_WORK:-20000} CLGEMM_TEST_HEAVY=0 CLGEMM_PROVE=0
  export OCLGRIND_DATA_RACES=1 OCLGRIND_BUILD_OPTIONS='-Dalways_inline=noinline -D__OPTIMIZE__'
}

check_oclgrind() {
  use_oclgrind
  run_suite oclgrind --check-api --max-wgsize 128 --local-mem-size 16384
}

check_offline() {
  install_packages clang-19 libclc-15
  build_here offline_test
  CLGEMM_TEST_CASES=${CLGEMM_TEST_CASES:-10} GTEST_FILTER='Offline.*' build/bin/offline_test
}

check_defaults() {
  install_packages clang-19 libclc-15 python3-venv
  use_sid
  printf '#!/bin/sh\nexec %s "$@"\n' "$(printf '%q ' "${in_sid[@]}" "$sid"/bin/ocloc-*)" >"$tools/ocloc"
  chmod +x "$tools/ocloc"
  install_python_packages ptxas nvidia-cuda-nvcc-cu12
  build_here offline_test
  CLGEMM_TEST_OCLOC=$tools/ocloc CLGEMM_TEST_OLD_PTXAS=$(find "$tools/python-ptxas" -name ptxas) \
    CLGEMM_TEST_CASES=1 GTEST_FILTER=${GTEST_FILTER:-'Defaults.*'} build/bin/offline_test
}

check_nvidia() {
  install_packages clang-19 libclc-15
  unpack_debian nvidia trixie amd64 libnvidia-nvvm4
  build_here offline_test
  CLGEMM_TEST_NVIDIA_COMPILER=$(find "$tools/nvidia/root" -type f -name 'libnvidia-nvvm.so.*') \
    GTEST_FILTER=${GTEST_FILTER:-'*Assemble*:Defaults.*sm_*'} build/bin/offline_test
}

# Mesa's drivers compile with no GPU behind a stand-in for the kernel's. The library steps down
# where Adreno's reports a spill; Apple's tells only in its statistics.
check_mesa() {
  install_packages libclang-common-22-dev libclc-15 # Mesa looks for these in the system's folders.
  use_sid
  build_here clblas-tune
  local log=$tools/logs/mesa driver shape transposes
  rm -rf "$log" && mkdir -p "$log"
  for shape in "4096 4096 4096" "256 256 256" "4096 4 4096"; do
    for transposes in NN NT TN TT; do echo "$shape $transposes"; done
  done >"$log/shapes.txt"
  for driver in freedreno asahi; do
    OCL_ICD_VENDORS=$sid_libraries/libRusticlOpenCL.so.1 RUSTICL_ENABLE=$driver FD_GPU_ID=740 \
      AGX_MESA_DEBUG=shaderdb MESA_SHADER_CACHE_DISABLE=true \
      CLGEMM_CACHE_DIR=$log/cache CLGEMM_PROVE=0 CLGEMM_LOG=warning \
      "${in_sid[@]}" --preload "$sid_libraries/lib${driver}_noop_drm_shim.so" \
      build/bin/clblas-tune cache fill --shapes "$log/shapes.txt" --jobs "$jobs" \
      --type float,complex-float,half,bfloat16,int8 >"$log/$driver" 2>&1 ||
      fail "$(grep -v '^CS shader' "$log/$driver")"
    tail -n 1 "$log/$driver"
  done
  grep -q ' [1-9][0-9]* loops' "$log/asahi" || fail "Mesa printed no statistics"
  ! grep 'steps down\| [1-9][0-9]* scratch' "$log/freedreno" "$log/asahi"
}

run_suite_as_gpus() {
  local gpu logs_prefix=$platform platform gpus=${CLGEMM_TEST_GPU:-gfx906 gfx908 gfx90a gfx942 gfx1030
    gfx1100 gfx1201 xe_lp xe_hpg xe2 mesa_navi23 mali adreno apple unknown}
  build_here clgemm_test_layer
  for gpu in $gpus; do
    platform=$logs_prefix/$gpu
    run_suite env OPENCL_LAYERS="$PWD/build/bin/libclgemm_test_layer.so" CLGEMM_TEST_GPU="$gpu"
  done
}

check_gpus() {
  install_packages pocl-opencl-icd
  export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd
  export CLGEMM_TEST_MAX_WORK=${CLGEMM_TEST_MAX_WORK:-2000000} CLGEMM_TEST_HEAVY=0
  run_suite_as_gpus
}

# As a driver behind the loader, since Oclgrind's own command would bypass the layer. It cannot build
# OpenCL C 3.0, which the stand-in for Khronos's dot product does not need.
check_gpus_oclgrind() {
  use_oclgrind
  OCLGRIND_BUILD_OPTIONS+=' -cl-std=CL1.2'
  export OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so OCLGRIND_LOCAL_MEM_SIZE=65536
  run_suite_as_gpus
}

# PoCL runs a linker for each kernel. Without Arm's own, it finds this machine's.
check_arm() {
  install_packages clang-19 lld qemu-user-static
  unpack_debian arm bookworm arm64 "${header_packages[@]}" libstdc++-12-dev ocl-icd-opencl-dev \
    libgtest-dev pocl-opencl-icd
  local root=$tools/arm/root
  rm -f "$root"/usr/bin/{,aarch64-linux-gnu-}ld*
  mkdir -p "$tools/arm/bin"
  printf '#!/bin/sh\nexec ld.lld --sysroot=%q -L=/usr/lib/gcc/aarch64-linux-gnu/12 -L=/usr/lib/aarch64-linux-gnu -L=/lib/aarch64-linux-gnu "$@"\n' \
    "$root" >"$tools/arm/bin/ld"
  chmod +x "$tools/arm/bin/ld"
  build arm clblas-tune correctness_test
  export GTEST_FILTER=${GTEST_FILTER:-'Random*/packed_float:Random*/packed_int8:Random*/streamed_half'}
  export CLGEMM_TEST_MAX_WORK=${CLGEMM_TEST_MAX_WORK:-200000}
  local on_arm=(env PATH="$tools/arm/bin:$PATH"
    OCL_ICD_VENDORS="$root/usr/lib/aarch64-linux-gnu/libpocl.so.2"
    qemu-aarch64-static -cpu neoverse-n1 -L "$root")
  [[ $("${on_arm[@]}" build-arm/bin/clblas-tune emit 512 512 512 NN int8) == *'BYTE_DOTS 1'* ]] ||
    fail "int8 does not use sdot"
  suite=build-arm/bin/correctness_test run_suite "${on_arm[@]}"
}

check_macos() {
  install_packages python3-venv llvm-14
  install_python_packages zig ziglang
  unpack_debian macos bookworm amd64 "${header_packages[@]}"
  ln -sfn "$(find "$tools/python-zig" -type d -path '*/site-packages/ziglang')" "$tools/macos/ziglang"
  # Apple's OpenCL stops at 1.2.
  cpp -DCL_TARGET_OPENCL_VERSION=120 /usr/include/CL/cl.h | grep -o '\<cl[A-Z][A-Za-z0-9]*(' |
    sed 's/.*/void &void) {}/' >"$tools/macos/opencl.c"
  "$tools/macos/ziglang/zig" cc -target aarch64-macos -shared "$tools/macos/opencl.c" \
    -o "$tools/macos/libOpenCL.dylib"
  build macos clblas-tune clgemm_clblas clgemm_clblast
}

check_msvc_names() {
  install_packages clang-19 llvm-14 libclblast-dev
  test/compat/msvc_names.sh
}

check_tsan() {
  build tsan
  GTEST_FILTER='*' ctest --preset tsan --parallel "$jobs" -L 'platform|cache|runtime|api|driver'
}

(($# > 0)) || set -- "${known[@]}"
for platform in "$@"; do
  [[ " ${known[*]} " == *" $platform "* ]] || fail "there is no platform \"$platform\"; see --help"
done
install_build_packages libgtest-dev

failed=()
for platform in "$@"; do
  heading "$platform"
  set +e # As a condition, the subshell would not stop at its first error.
  (set -e && "check_$platform")
  status=$?
  set -e
  ((status == 0)) || failed+=("$platform")
done
((${#failed[@]} == 0)) || fail "failed on ${failed[*]}"
