#!/usr/bin/env bash
# oclgrind.sh PROGRAM [ARGS]: runs a program on Oclgrind's simulated device. Oclgrind reports a race, a stray access or
# an uninitialised value without changing the exit code, so here any diagnostic is a failure.
set -uo pipefail

prelude=$(dirname "$0")/../tests/oclgrind.cl
output=$(mktemp)
trap 'rm -f "$output"' EXIT
# The log is a pipe, since Oclgrind would empty a file again for each new context.
# The prelude goes by a descriptor, since Oclgrind splits its options at any space in a path. Our kernel cache is off:
# its key knows nothing of the prelude.
if diagnostics=$(env -u CLSPAI_DEVICE CLSPAI_CACHE_DIR= oclgrind --data-races --uninitialized --max-errors 20 \
  --log /dev/fd/3 --build-options '-include /dev/fd/4' "$@" 3>&1 4<"$prelude" >"$output" 2>&1) &&
  [ -z "$diagnostics" ]; then
  echo "${1##*/}: clean in $SECONDS s"
else
  printf '%s\n' "$(cat "$output")" "$diagnostics" "${1##*/}: FAILED under Oclgrind"
  exit 1
fi
