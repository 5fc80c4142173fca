#!/bin/sh
# libkeel exports only keel_* and needs no CUDA library; every module exports its one entry point.
set -eu
library=$1
exports() { nm -D --defined-only "$1" | awk '$3 !~ /^__(odr_)?asan/ { print $3 }'; }
fail() { echo "$1" >&2; exit 1; }

exports "$library" | grep -qx keel_context_create || fail "$library lacks the API"
! exports "$library" | grep -v '^keel_' || fail "$library exports more than keel_*"
! ldd "$library" | grep -E 'libcu(da|fft)|libnv' || fail "$library needs a CUDA library"
find "$(dirname "$library")/keel" -name '*.so' | while read -r module; do
  [ "$(exports "$module" | wc -l)" -eq 1 ] || fail "$module exports more than its entry point"
done
