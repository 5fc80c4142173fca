#!/bin/sh
# Each installed header compiles alone. Those under detail/ are not for users to include.
. "$(dirname "$0")/common.sh"
cd "$KEEL/include"
for header in $(find keel -name detail -prune -o -name '*.h*' -print); do
  case $header in
    *.h) compile="$CC -std=c99 -x c" ;;
    *) compile="$CXX -std=c++20 -x c++" ;;
  esac
  case $header in
    keel/cuda.hpp | keel/fft/cufft_*) [ -n "$CUDA_HEADERS" ] && compile="$compile -isystem $CUDA_HEADERS" || continue ;;
  esac
  echo "#include <$header>" | $compile -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I. - ||
    fail "$header does not compile alone"
done
