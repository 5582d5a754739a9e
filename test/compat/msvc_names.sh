#!/usr/bin/env bash
# Checks that each C++ function of the CLBlast drop-in has the name that MSVC gives to its
# declaration in CLBlast's own header. Clang mangles as MSVC does, and can read Linux's headers.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mapfile -t folders < <(clang++-19 -E -x c++ -v /dev/null 2>&1 | sed -n 's|^ \(/[^ ]*\)$|-isystem\1|p')

# Prints the symbols of CLBlast's functions that the file defines or uses.
functions_of() {
  clang++-19 --target=x86_64-pc-windows-msvc -fno-ms-compatibility -fgnuc-version=4.2 -D_GNU_SOURCE \
    -U_WIN32 -U_WIN64 -D__GXX_RTTI -D__EXCEPTIONS -std=c++20 -w -nostdinc "${folders[@]}" -I. -Iinclude \
    -DCL_TARGET_OPENCL_VERSION=120 -c "$1" -o "$work/object.obj"
  llvm-nm-14 -gj "$work/object.obj" | grep '^??[$][A-Za-z0-9]*@.*@clblast@@YA?AW4StatusCode'
}

for file in routines templates; do
  functions_of "library/compat/clblast/$file.cpp"
done >"$work/defined"
{
  echo '#include <complex>'
  echo '#include <clblast.h>'
  echo 'void* used[] = {'
  llvm-undname-14 <"$work/defined" | sed -n 's/.*__cdecl \([^(]*\)(.*/(void*)\&\1,/p'
  echo '};'
} >"$work/caller.cpp"
functions_of "$work/caller.cpp" >"$work/used"
diff <(sort "$work/defined") <(sort "$work/used")
echo "$(wc -l <"$work/used") names match"
