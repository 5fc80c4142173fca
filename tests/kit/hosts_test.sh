#!/bin/sh
# hosts_test.sh c|fortran: builds the installed samples against the moved prefix, with CMake and with pkg-config.
. "$(dirname "$0")/common.sh"
work_in "hosts-$1"
samples=$KEEL/share/doc/Keel/samples/$1
# The pulse starts 4 mm from the sensor, in water.
arrival='arrives after 2.6. us'

build "$samples" build
prints "$arrival" build/pulse
# tests/fortran says where these come from.
prints '17.7273 C' build/wall
prints '1.000 and 1.414' build/lattice

PKG_CONFIG_PATH=$(dirname "$(find "$KEEL" -name keel.pc)")
export PKG_CONFIG_PATH
case $1 in
  c) compile='"$CC" $CFLAGS "$samples/pulse.c" -lm' ;;
  fortran) compile="\"\$FC\" \$FFLAGS $(pkg-config --variable=includedir keel)/keel/keel.f90 \"\$samples/pulse.f90\"" ;;
esac
# pkg-config escapes the space for a shell to read.
eval "$compile $(pkg-config --cflags --libs keel) -Wl,-rpath,$(pkg-config --variable=libdir keel) -o pulse"
prints "$arrival" ./pulse
