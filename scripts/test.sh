# shellcheck shell=bash disable=SC2154
# ./dev test and ./dev format.

work=$root/build/test
tools=$work/tools
failures=() not_run=() sanitizing=
PATH=$PATH:$tools/bin
# shellcheck source=scripts/test_package.sh
. "$root/scripts/test_package.sh"

# step NAME COMMAND...: a failure is noted and the run goes on, so that one run shows all that is wrong.
step() {
  local name=$1 start=$SECONDS
  shift
  echo "== $name"
  if "$@"; then
    echo "== $name: passed in $((SECONDS - start)) s"
  else
    echo "== $name: FAILED after $((SECONDS - start)) s"
    failures+=("$name")
  fi
}

# lacks NAME TOOL: a step that cannot run has not passed.
lacks() {
  echo "== $1: NOT RUN, for want of $2"
  not_run+=("$1, for want of $2")
}

# step_with PROGRAM 'CONDA_PACKAGES' NAME COMMAND...: a step that needs a program which a system may not package.
step_with() {
  # shellcheck disable=SC2086
  if obtain "$tools" "$1" $2; then step "${@:3}"; else lacks "$3" "$1"; fi
}

# The project's files with these endings, a line each: sources 'c|h'.
sources() {
  find . \( -name '.?*' -o -path './build' -o -path './build-*' \) -prune -o -type f -print | grep -E "\.($1)\$" | sort
}

# with_clang TOOL ARGS: runs the tool on the files named on standard input, on every core.
with_clang() {
  xargs -P "$jobs" -n 8 "$1-$clang_version" "${@:2}" 2>&1 | sed '/^[0-9]* warnings\{0,1\} generated\.$/d'
}

lint_layout() {
  sources 'c|h|cpp|cu|cl' | with_clang clang-format --dry-run --Werror
}

# Files that this machine cannot compile, for want of an optional package, are not in the list. Clang refuses
# one of GCC's flags.
lint_c() {
  configure_for_tests plain && mkdir -p "$work/tidy" &&
    sed 's/ -fno-gnu-unique//' "$work/plain/compile_commands.json" >"$work/tidy/compile_commands.json" &&
    sources 'c|cpp' | while read -r file; do
      if grep -qF "${file#.}\"" "$work/plain/compile_commands.json"; then echo "$file"; fi
    done | with_clang clang-tidy -p "$work/tidy" --quiet
}

lint_python() {
  "$work/linters/bin/ruff" check --quiet && "$work/linters/bin/ruff" format --check --quiet
}

lint_types() {
  sources py | grep -v '/tests/' | xargs "$work/linters/bin/mypy"
}

lint_shell() {
  sources sh | xargs shellcheck --external-sources dev .ci/run
}

install_linters() {
  install_packages "${lint_packages[@]}"
  install_python_linters "$work/linters"
}

test_lint() {
  install_linters
  install_offered "${petsc_packages[@]}" || true
  step_with "clang-format-$clang_version" "clang-format=$clang_version" clang-format lint_layout
  step layers python3 scripts/check_layers.py
  if install_clang; then
    step "OpenCL C 1.2" python3 scripts/check_kernels.py "$clang"
  else
    lacks "OpenCL C 1.2" clang
  fi
  step ruff lint_python
  step mypy lint_types
  step_with shellcheck shellcheck shellcheck lint_shell
  step_with "clang-tidy-$clang_version" "clang-tools=$clang_version clang=$clang_version" clang-tidy lint_c
}

# configure_for_tests plain|sanitize
configure_for_tests() {
  local sanitize=OFF type=Release
  if [ "$1" = sanitize ]; then
    sanitize=ON type=Debug
  fi
  configure "$work/$1" -DCLSPAI_WERROR=ON -DCLSPAI_SANITIZE=$sanitize -DCMAKE_BUILD_TYPE=$type \
    -DCMAKE_C_FLAGS_DEBUG=-O1 -DCMAKE_CXX_FLAGS_DEBUG=-O1
}

build_for_tests() {
  configure_for_tests "$1" && quietly cmake --build "$work/$1" --parallel "$jobs"
}

# run_ctest plain|sanitize CTEST_ARGS
run_ctest() {
  build_for_tests "$1" &&
    (cd "$work/$1" && ctest --parallel "$jobs" --timeout 900 --output-on-failure --no-tests=error "${@:2}")
}

test_plain() {
  step "tests" run_ctest plain --label-exclude petsc
}

# Other drivers leak as they are listed, in libraries that are gone before a suppression could name them.
run_sanitized() (
  local pocl=/etc/OpenCL/vendors/pocl.icd
  [ ! -f "$pocl" ] || [ -n "${CLSPAI_DEVICE:-}${OCL_ICD_VENDORS:-}" ] || export OCL_ICD_VENDORS=$pocl
  run_ctest sanitize --label-exclude petsc
)

# This part installs nothing and has a build of its own, so it runs beside the later ones, which leave cores idle. The
# shell would have it ignore Ctrl-C.
test_sanitize() {
  (
    trap - INT QUIT
    run_sanitized
  ) >"$work/sanitize.log" 2>&1 &
  sanitizing=$!
}

await_sanitized() {
  local status=0
  wait "$sanitizing" || status=$?
  cat "$work/sanitize.log"
  return "$status"
}

test_petsc() {
  local name="the plug-in for PETSc, under mpirun"
  if install_offered "${petsc_packages[@]}" || [ -n "${PETSC_DIR:-}" ] || pkg-config --exists PETSc; then
    step "$name" run_ctest plain --label-regex petsc
  else
    lacks "$name" PETSc
  fi
}

# tests/inverse/test_kernels.c is the program inverse_kernels.
run_oclgrind() {
  build_for_tests plain && scripts/oclgrind.sh "$work/plain/clspai" build gen:grid7:3:0.3 --check &&
    sources c | sed -n "s|^\./tests/\([^/]*\)/test_\(.*kernels.*\)\.c\$|\1_\2|p" |
    CLSPAI_TEST_SMALL=1 xargs -P "$jobs" -I NAME scripts/oclgrind.sh "$work/plain/tests/NAME"
}

test_oclgrind() {
  step_with oclgrind oclgrind "kernels under Oclgrind" run_oclgrind
}

test_fuzz() {
  if install_clang fuzzer; then step fuzzing env CLANG="$clang" tests/fuzz/run.sh; else lacks fuzzing clang; fi
}

run_rusticl() {
  configure_for_tests plain &&
    quietly cmake --build "$work/plain" --parallel "$jobs" --target clspai device_{buffers,choice,programs} &&
    scripts/rusticl.sh "$1" "$work/plain"
}

test_rusticl() {
  local name="the device tests on rusticl" driver=${RUSTICL_ICD:-/etc/OpenCL/vendors/rusticl.icd}
  [ -f "$driver" ] || install_offered mesa-opencl-icd || true
  if [ -f "$driver" ]; then step "$name" run_rusticl "$driver"; else lacks "$name" "Mesa's rusticl"; fi
}

dev_test() {
  local part
  [ $# -gt 0 ] || set -- lint plain sanitize package python petsc oclgrind fuzz
  for part; do
    if ! declare -F "test_$part" >/dev/null; then
      usage >&2
      exit 2
    fi
  done
  if [ -n "${CLSPAI_SHARED:-}" ]; then
    CLSPAI_SHARED=$(cd "$CLSPAI_SHARED" && pwd)
  fi
  cd "$root" || exit
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  # Every part finds the kernels that another has compiled. PoCL would compile each twice to fill our cache too.
  export POCL_CACHE_DIR=$work/cache/pocl CLSPAI_CACHE_DIR=
  mkdir -p "$POCL_CACHE_DIR"
  trap wait EXIT
  for part; do
    "test_$part"
  done
  [ -z "$sanitizing" ] || step "the rest of the tests under ASan and UBSan" await_sanitized
  [ ${#not_run[@]} -eq 0 ] || printf 'dev: NOT RUN: %s\n' "${not_run[@]}" >&2
  if [ ${#failures[@]} -gt 0 ]; then
    printf 'dev: FAILED: %s\n' "${failures[@]}" >&2
    exit 1
  fi
  say "everything${not_run:+ that ran} passed in $SECONDS s"
}

dev_format() {
  cd "$root" || exit
  install_linters
  obtain "$tools" "clang-format-$clang_version" "clang-format=$clang_version"
  sources 'c|h|cpp|cu|cl' | with_clang clang-format -i
  "$work/linters/bin/ruff" format --quiet
}
