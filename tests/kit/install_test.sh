#!/bin/sh
# Installs Keel, and moves it to where the other tests will look for it.
. "$(dirname "$0")/common.sh"
rm -rf "$KEEL"
work_in install
cmake --install "$BUILD" --prefix "$PWD/first" >/dev/null
mv first "$KEEL"

! grep -rlF -e "$PWD/first" -e "$SOURCE/" -e "$BUILD/" --include='*.cmake' --include='*.pc' "$KEEL" ||
  fail "These files name the place where Keel was built or first installed."
find "$KEEL" -type f -name '*.so*' -exec objdump -p {} + | awk '$1 == "RUNPATH" { print $2 }' >paths
! grep -e "$BUILD/" -e '^:' -e '::' -e ':$' paths || fail "A library searches the build tree or the working directory."
[ ! -e "$KEEL/bin/keel" ] || prints 'moved prefix' "$KEEL/bin/keel" plugins
