#!/bin/sh
# projects_test.sh plain|linked|fetched: other people's CMake projects.
. "$(dirname "$0")/common.sh"
work_in "$1"
case $1 in
  plain)
    build "$SOURCE/tests/kit/plain" build
    cmake --install build --prefix product
    prints 'logistic: done' build/host logistic "$(dirname "$(find "$PWD/product" -path '*/keel/plugins/logistic.cpu.so')")"
    ;;
  linked)
    build "$SOURCE/tests/kit/linked" build -DCMAKE_BUILD_TYPE=None
    nm -C build/my-fft.cpu.so | grep -q 't void keel::exclusive_scan' || fail "The scans are not linked, or not hidden."
    [ -z "$CUDA_HEADERS" ] || [ -e build/my-fft.cuda.so ] || fail "There is no CUDA module."
    cmake -S "$SOURCE/tests/kit/linked" -B cpu "-DCMAKE_PREFIX_PATH=$KEEL" -DKEEL_CUDA=OFF
    ! grep -i -e nvcc -e '\.cuda\.so' cpu/build.ninja || fail "-DKEEL_CUDA=OFF still uses CUDA."
    ;;
  fetched)
    # The sources as they are now, whether or not they are committed.
    git init -q -b main keel
    (cd "$SOURCE" && cp -r CMakeLists.txt LICENSE THIRD_PARTY_NOTICES.md capi cmake sdk "$OLDPWD/keel")
    git -C keel add .
    git -C keel -c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm Keel
    cmake -S "$SOURCE/tests/kit/plain" -B build -Werror=dev "-DKEEL_URL=file://$PWD/keel"
    # Compiling the library once more would take long, so of that only the plan is checked.
    cmake --build build --target logistic_cpu CMakeFiles/host.dir/host.c.o
    ninja -C build -t commands host | tail -n 1 | grep -q 'libkeel\.so' || fail "The host does not link libkeel."
    ninja -C build -t commands keel | grep -q -e '-O3.*sdk/solvers\.cpp' || fail "Keel would not be optimised."
    ;;
esac
