#!/usr/bin/env bash
# Checks the style of the code.
#
#   scripts/lint.sh                   every check, on everything
#   scripts/lint.sh format [FILE...]  clang-format, on C, C++ and OpenCL C
#   scripts/lint.sh tidy [FILE...]    clang-tidy; needs the packages that scripts/test.sh installs
#   scripts/lint.sh python            ruff on all Python, and mypy on all but the tests
#   scripts/lint.sh shell             shellcheck
source "$(dirname "$0")/common.sh"
exit_if_help "$@"

# Each version of clang-format has its own taste. clang-tidy skips system headers since version 21,
# which makes it several times faster.
clang_format="clang-format-14"
clang_tidy="clang-tidy-22"
python_tools=(ruff==0.12.12 mypy==1.17.1 matplotlib numpy pyopencl)

list_files() { git ls-files --cached --others --exclude-standard -- "$@"; }

check_format() {
  install_packages "$clang_format"
  (($# > 0)) || mapfile -t files < <(list_files '*.c' '*.h' '*.cpp' '*.hpp' '*.cl')
  "$clang_format" --dry-run --Werror "${files[@]}"
}

# The batches of a unity build, and the sources that are in none of them.
list_batches_and_the_rest() {
  local batches file
  mapfile -t batches < <(grep -o '"file": ".*/Unity/unity_[^"]*' "$1/compile_commands.json" |
    cut -d '"' -f 4)
  printf '%s\n' "${batches[@]}"
  list_files '*.c' '*.cpp' ':!*windows.cpp' | while read -r file; do
    grep -qF "\"$PWD/$file\"" "${batches[@]}" || echo "$file"
  done
}

# Headers are checked through the sources that include them. Parsing those takes most of the time,
# so the whole tree is checked in batches.
check_tidy() {
  install_packages "$clang_tidy"
  # In a batch, this check takes every source for a header.
  local preset=ci checks=-google-global-names-in-headers
  (($# == 0)) || preset=default checks='' # A unity build has no command for each file.
  local folder=build-tidy-$preset
  cmake --preset "$preset" -B "$folder" --log-level=WARNING >/dev/null
  (($# > 0)) || mapfile -t files < <(list_batches_and_the_rest "$folder")
  printf '%s\n' "${files[@]}" | xargs -d '\n' -n 1 -P "$jobs" "$clang_tidy" -p "$folder" --quiet \
    --checks="$checks" --extra-arg=-Wno-everything --extra-arg=-fno-caret-diagnostics
}

check_python() {
  local venv=build-tools/python
  install_packages python3-venv
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet "${python_tools[@]}"
  "$venv/bin/ruff" check .
  "$venv/bin/ruff" format --check .
  mapfile -t files < <(list_files '*.py' ':!test/')
  ((${#files[@]} == 0)) || "$venv/bin/mypy" "${files[@]}"
}

check_shell() {
  install_packages shellcheck
  mapfile -t files < <(list_files '*.sh' .ci/run)
  shellcheck --external-sources --source-path=scripts "${files[@]}"
}

files=("${@:2}")
case ${1:-all} in
  all) for check in format shell python tidy; do "check_$check"; done ;;
  format | tidy | python | shell) "check_$1" "${files[@]}" ;;
  *) fail "there is no check \"$1\"; see --help" ;;
esac
