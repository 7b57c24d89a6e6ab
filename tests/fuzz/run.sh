#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh [LIBFUZZER_FLAGS]
# Fuzzes the reader and the CSR entry point under ASan and UBSan, from seeds made here. The default is a short run with
# a fixed seed; for a long one, give -runs=-1 -seed=0 -max_total_time=600. Failing inputs are left in build/test/fuzz.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
clang=${CLANG:-clang}
flags=(-g -O1 "-fsanitize=address,undefined,fuzzer" -fno-sanitize-recover=all)
flags+=(-I"$root/include" -I"$root/src" -D_XOPEN_SOURCE=700 -DCL_TARGET_OPENCL_VERSION=120 -DTEXT_MEBIBYTE=400)

seed_read() {
  local banner='%%MatrixMarket matrix'
  printf '%s\n' "$banner coordinate real general" '% clspai: --method spai' '3 3 4' '1 1 +1.5D+02' '3 2 -.5' \
    '2 2 1.5-100' '3 2 7 % a remark' >general.mtx
  printf '%s\r\n' 'A title' "$banner coordinate complex hermitian" '2;2;2' '1;1;2,5;0' '2;1;"1,234";-1;;' >hermitian
  printf '%s\r' "$banner coordinate pattern symmetric" '3,3,2' '1,2' '3,3' >pattern
  printf '%s\n' "$banner array integer skew-symmetric" '3 3' 1 2 3 >array
  printf '%s\n' '%%MatrixMarket vector coordinate real general' '3 1' '2 1e-400' >general_b.mtx
  printf '%s\n' b 1 -2.5 3e2 >column
  printf '%s\n' ,0,1 '0,1.5,(1+2j)' '1,-2,3' '2,"0",4' >pandas
  printf '%s\n' 'node;load' 'a;1,5' 'b;2' 'c;0' >labelled
  printf '%s\n' '2 2 3' '1 1 4' '2 1 -1' '2 2 4' >triplets
  printf '%s\n' "$banner array complex hermitian" '2 2' '1 0' '2 1' '2 -1' '3 0' >full
  printf '%s\n' "$banner coordinate general" '%%AMGX 1 base0 diagonal rhs solution' '2 2 1' '0 1 5' 1 2 2 3 4 0 >amgx
  iconv -f ASCII -t UTF-16 general.mtx >utf16
  gzip -n <general.mtx >general.gz
  { echo "$banner array real symmetric" && echo 30 30 && seq -f %.1f 465; } >long
  tar -b 1 --mtime=@0 -cf archive.tar general_b.mtx general.mtx
  sed "2a % This file only heads a preconditioner. Its parts lie beside it, and number 1" general.mtx >M.mtx
  cp pattern U.clspai.mtx
  tar -b 1 --mtime=@0 -cf parts.tar M.mtx U.clspai.mtx
}

seed_csr() {
  printf '%s' 022 013 011 'three real values, as text' >sorted
  printf '%s' '?33' 1457 313211 'six complex values in single precision, as words' >unsorted
  printf '\202%s' 330246120102 >pattern
}

# fuzz TARGET RUNS [LIBFUZZER_FLAGS]
fuzz() {
  rm -rf "$1-corpus"
  mkdir "$1-corpus"
  (cd "$1-corpus" && "seed_$1")
  "$clang" "${flags[@]}" "$root/tests/fuzz/$1.c" ./*.o -larchive -lz -lstdc++ -lm -o "$1"
  if ! "./$1" -seed=1 -runs="$2" -max_len=4096 -timeout=30 "${@:3}" "$1-corpus" 2>"$1.log"; then
    tail -n 60 "$1.log" >&2
    return 1
  fi
  echo "$1: $(tail -n 1 "$1.log")"
}

mkdir -p "$root/build/test/fuzz"
cd "$root/build/test/fuzz"
rm -f ./*.o
"$clang" -c -std=c++17 "${flags[@]}" "$root"/src/base/*.cpp
printf '%s\0' "$root"/src/{base,sparse,io}/*.c "$root"/src/api/{matrix,vector}.c |
  xargs -0 -n 4 -P "$(getconf _NPROCESSORS_ONLN)" "$clang" -c -std=c11 "${flags[@]}"
# One thread makes a run repeatable.
export CLSPAI_THREADS=1
fuzz read 20000 "$@"
fuzz csr 50000 "$@"
