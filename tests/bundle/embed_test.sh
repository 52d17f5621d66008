#!/usr/bin/env bash
# Builds project/ with crosswarp_embed, edits it, and runs it with no compiler and no sources.
#
#   embed_test.sh CMAKE GENERATOR CXX LIBRARY CLI CC
set -euo pipefail

cmake=$1
cli=$5
here=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d "${TMPDIR:-/tmp}/crosswarp embed XXXXXX")
temporary=$(mktemp -d)
trap 'rm -rf "$folder" "$temporary"' EXIT
cd "$folder"
export CROSSWARP_CACHE_DIR=$folder/cache POCL_CACHE_DIR=$temporary/pocl

fail() {
  cat log
  echo "FAILED: $1"
  exit 1
}

build() { "$cmake" --build build >log 2>&1; }

# Not even root can write to this home.
expect_output() {
  local output
  output=$(env -u CROSSWARP_CACHE_DIR -u XDG_CACHE_HOME -u POCL_CACHE_DIR HOME=/proc \
    TMPDIR="$temporary" CROSSWARP_CC=/nonexistent CROSSWARP_DEVICE="${2:-cpu}" build/application)
  [[ $output == "$1" ]] || fail "the application printed $output, not $1"
}

cp -r "$here/project" source
header="source/my headers/thousands.h"
mkdir "source/my headers"
echo 'constexpr int thousands = 3;' >"$header"
"$cmake" -S source -B build -G "$2" -DCMAKE_CXX_COMPILER="$3" -DROOT="$here/../.." \
  -DLIBRARY="$4" -Dcli="$cli" -Dcc="$6" >log 2>&1 || fail "it did not configure"
build || fail "it did not build"
expect_output 3142

build || fail "it did not build again"
! grep -q 'Compiling put.cu' log || fail "it compiled again, though nothing had changed"

printf '\nconstexpr int thousands = three;\n' >"$header"
! build || fail "it built with a wrong header"
grep -q 'thousands.h:2:.*three' log || fail "the error has no file and line"

echo 'constexpr int thousands = 7;' >"$header"
build || fail "it did not build with the mended header"
rm -r source
expect_output 7142
"$cli" devices >log
if grep -q '^opencl:' log; then
  expect_output 7142 opencl
else
  echo "skipped: the run on OpenCL, which has no device"
fi

# The command alone.
cp "$here/stored.cu" .
bundle() { "$cli" bundle stored.cu --instance 'mix<int>' --target sm_80 --library none "$@" >log 2>&1; }
bundle -o stored.cwb || fail "the command made no bundle"
"$cli" inspect stored.cwb --json >log
grep -qF '"targets":["sm_80"],"has_source":true,"kernels":[{"name":"mix<int>"' log ||
  fail "inspect does not list the bundle"
! bundle -o stored.cu || fail "the command wrote over its source"
cmp stored.cu "$here/stored.cu"
head -c 100 stored.cwb >short.cwb
! "$cli" inspect short.cwb >log 2>&1 || fail "inspect took a short bundle"
grep -q 'short.cwb is damaged' log || fail "inspect does not say what is wrong"
