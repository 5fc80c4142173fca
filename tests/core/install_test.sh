#!/bin/sh
# Installs Keel, moves it, builds the C sample against it, and runs that with an empty environment.
set -eu
cmake=$1 build=$2 samples=$3 sanitizers=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$cmake" --install "$build" --prefix "$work/first" >/dev/null
mv "$work/first" "$work/moved prefix"
"$cmake" -S "$samples" -B "$work/build" "-DCMAKE_PREFIX_PATH=$work/moved prefix" \
  "-DCMAKE_C_FLAGS=${sanitizers:+-fsanitize=$sanitizers}" -G Ninja >/dev/null
"$cmake" --build "$work/build"
# The pulse starts 4 mm from the sensor, in water.
env -i "$work/build/pulse" | tee /dev/stderr | grep -q 'arrives after 2.6. us'
[ ! -e "$work/moved prefix/bin/keel" ] || env -i "$work/moved prefix/bin/keel" plugins | grep -q 'moved prefix'
