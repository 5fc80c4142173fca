#!/bin/sh
# guard.sh COMPILER LIBKEEL check|breaks|renew
# Compares the ABI with baseline.abi. New functions and appended members pass; any other change fails.
set -eu
cc=$1 library=$2
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
fail() { echo "$1" >&2; exit 1; }

# The ABI is the headers, the library's exports, and its soname.
take_todays() {
  mkdir -p keel
  cp "$here/../../capi/include/keel/keel.h" "$here/../../sdk/include/keel/types.h" "$here/../../sdk/include/keel/plugin.h" keel
  nm -D --defined-only "$library" | awk '$3 ~ /^keel_/ { print $3 }' >exports
  soname=$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')
}

declared() { sed -n 's/^KEEL_EXPORT [^(]*\(keel_[a-z_0-9]*\)(.*/\1/p' keel/keel.h; }

# libkeel has no debug information, and would have C++'s. So abidw reads a C library with a variable of each
# exported function's type. The structs all hang from those, the plugins' from keel_plugin_entry.
describe() {
  {
    printf '#include <keel/%s.h>\n' keel plugin
    { cat exports && echo keel_plugin_entry; } | sed 's/.*/__typeof__(&)* type_of_&;/'
  } >abi.c
  "$cc" -shared -fPIC -g -I. -fdebug-prefix-map="$PWD"=. "-Wl,-soname,$soname" abi.c -o abi.so || exit
  abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-architecture --no-elf-needed --type-id-style hash \
    abi.so >"$1" || exit
}

compatible() {
  describe new.abi
  awk -f "$here/trim.awk" "$1" new.abi >trimmed.abi
  abidiff --no-default-suppression --no-added-syms "$1" trimmed.abi
}

# Every constant and struct has its lines in layout.c, since abidw does not see the constants' values.
pinned() {
  grep -ohE '\bKEEL_[A-Z0-9_]+ = [-0-9]|^typedef struct keel_[a-z_]+ \{' keel/*.h | grep -oiE 'keel_[a-z0-9_]+' |
    while read -r name; do
      grep -q "($name, " "$here/layout.c" || fail "$name is missing from tests/abi/layout.c"
    done
}

# try pass|fail <what> <file> <sed script>
try() {
  take_todays
  sed -z "$4" "$3" >changed
  ! cmp -s changed "$3" || fail "$2: the edit changes nothing"
  mv changed "$3"
  compatible todays.abi >report && verdict=pass || verdict=fail
  [ $verdict = "$1" ] || fail "$2 should $1, and does not: $(cat report)"
  echo "$verdict: $2"
}

take_todays
case $3 in
  check)
    sort exports -o exports
    declared | sort | diff - exports || fail "keel.h (<) and libkeel (>) differ"
    pinned
    compatible "$here/baseline.abi" || fail "This change breaks released hosts or plugins."
    abidiff --no-default-suppression "$here/baseline.abi" new.abi ||
      fail "The ABI has grown compatibly. Guard the new parts too: cmake --build build --target keel_abi_baseline"
    cp "$here"/v1/keel/*.h keel
    declared >exports
    describe v1.abi
    take_todays
    compatible v1.abi || fail "This change breaks version 1."
    ;;
  renew)
    [ ! -e "$here/baseline.abi" ] || compatible "$here/baseline.abi" ||
      fail "This change breaks the baseline. If that was never released, delete it and try again."
    describe "$here/baseline.abi"
    ;;
  breaks)
    describe todays.abi
    try pass 'an appended option' keel/keel.h 's/} keel_context_config;/int64_t more; &/; s/config = {[^}]*}/config = {0}/'
    try pass 'an appended service' keel/plugin.h 's/} keel_host;/void (*more)(keel_tensor*); &/'
    try fail 'an inserted service' keel/plugin.h 's/const char\* (\*last_error)/void (*more)(void); &/'
    try fail 'a changed service beside an appended one' keel/plugin.h \
      's/int32_t waiting/int64_t waiting/; s/} keel_host;/void (*more)(void); &/'
    try fail 'a member in the padding at the end' keel/keel.h 's/} keel_solver_info;/int32_t more; &/'
    try fail 'a member appended to a struct without a size' keel/plugin.h 's/} keel_transfer;/size_t more; &/'
    try fail 'swapped members' keel/plugin.h 's/size_t rows;\n  size_t pitch;/size_t pitch; size_t rows;/'
    try fail 'a removed member' keel/keel.h 's/uint64_t allocations;//'
    try fail 'a member of another type' keel/types.h 's/double minimum;/int64_t minimum;/'
    try fail 'a changed parameter' keel/keel.h 's/\(solver_advance(keel_solver\* solver, \)int64_t/\1int32_t/'
    try fail 'a changed callback' keel/keel.h 's/int64_t steps_done, int64_t steps_total/int64_t steps_done/'
    try fail 'a removed function' exports 's/keel_solver_reset\n//'
    # Seen from the ABI that lacks that function, today's has a new one.
    mv new.abi without.abi
    take_todays
    compatible without.abi || fail "a new function should pass"
    ;;
esac
