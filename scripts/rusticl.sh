#!/usr/bin/env bash
# rusticl.sh ICD_FILE BUILD_FOLDER: the device tests on Mesa's rusticl, with the CPU as its device.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp "$1" "$folder/rusticl.icd"
unset CLSPAI_DEVICE
export OCL_ICD_VENDORS=$folder RUSTICL_ENABLE=llvmpipe CLSPAI_CACHE_DIR=$folder/cache
build=("$2/clspai" build --precision single --check --device 0)

# A row of this matrix takes more turns of its loops than llvmpipe allows: the driver is refused, or M is right.
code=0
output=$("${build[@]}" gen:block81:3 --kernel scratch 2>&1) || code=$?
if [ $code -ne 0 ]; then
  echo "$output"
  [[ $code -eq 4 && $output == *"loops early"* ]]
fi

# These cases keep within that limit. The second build of each takes its kernels from the cache.
export CLSPAI_SHORT_LOOPS=1
for name in buffers choice programs; do
  "$2/tests/device_$name"
done
for flags in "jacobi" "fsai" "isai" "spai --kernel scratch" "isai --kernel scratch" "fsai --kernel scratch"; do
  for _ in compiled cached; do
    # shellcheck disable=SC2086
    "${build[@]}" gen:grid7:4 --method $flags | grep '^check'
  done
done
