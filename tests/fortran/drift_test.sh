#!/bin/sh
# The Fortran module and the reference page are what the headers give, and a change to a header is noticed.
set -eu
python=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$2"
"$python" -B capi/generate.py --check
cp -r --parents capi sdk/include/keel/types.h docs/reference/c-api.md "$work"

# noticed HEADER EDIT WORDS
noticed() {
  sed "$2" "$1" >"$work/$1"
  "$python" "$work/capi/generate.py" --check 2>&1 | grep -qF "$3" || { echo "not noticed: $2" >&2; exit 1; }
  cp "$1" "$work/$1"
}

api=capi/include/keel/keel.h types=sdk/include/keel/types.h
noticed $api '/keel_solver_reset(/{p;s/reset/rewind/}' '+  recursive function keel_solver_rewind(solver)'
noticed $api 's/\(keel_solver_advance(.*\)int64_t/\1int32_t/' '+      integer(c_int32_t), value :: steps'
noticed $api 's/^  int32_t threads;/  int64_t threads;/' '+    integer(c_int64_t) :: threads'
noticed $types 's/KEEL_ERROR_IO = 6/KEEL_ERROR_IO = 9/' '+  integer(c_int32_t), parameter :: KEEL_ERROR_IO = 9'
noticed $types 's/^  int32_t id;/  int32_t id[2];/' 'cannot read `int32_t id[2]`'
