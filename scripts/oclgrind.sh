#!/usr/bin/env bash
# oclgrind.sh PROGRAM [ARGS]: runs a program on Oclgrind's simulated device. Oclgrind reports a race, a stray access or
# an uninitialised value without changing the exit code, so here any diagnostic is a failure.
set -uo pipefail

output=$(mktemp)
trap 'rm -f "$output"' EXIT
# The log is a pipe, since Oclgrind would empty a file again for each new context.
if diagnostics=$(env -u CLSPAI_DEVICE oclgrind --data-races --uninitialized --max-errors 20 --log /dev/fd/3 "$@" \
  3>&1 >"$output" 2>&1) && [ -z "$diagnostics" ]; then
  echo "${1##*/}: clean in $SECONDS s"
else
  printf '%s\n' "$(cat "$output")" "$diagnostics" "${1##*/}: FAILED under Oclgrind"
  exit 1
fi
