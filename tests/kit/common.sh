# What the tests of the installed package share. CTest sets KEEL (the prefix), SOURCE and WORK.
set -eu
unset LD_LIBRARY_PATH KEEL_PLUGIN_PATH
fail() { echo "$1" >&2; exit 1; }

# Starts in an empty directory.
work_in() {
  rm -rf "${WORK:?}/$1"
  mkdir -p "$WORK/$1"
  cd "$WORK/$1"
}

# build <source> <binary directory> <option>...
build() {
  source=$1 binary=$2
  shift 2
  cmake -S "$source" -B "$binary" --log-level=WARNING -Werror=dev "-DCMAKE_PREFIX_PATH=$KEEL" "$@"
  cmake --build "$binary"
}

# prints <pattern> <program> <argument>...: runs it with an empty environment.
prints() {
  pattern=$1
  shift
  output=$(env -i "$@")
  echo "$output"
  echo "$output" | grep -q "$pattern" || fail "$1 does not print: $pattern"
}
