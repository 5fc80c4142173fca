#!/bin/sh
# page_test.sh PAGE: checks the code blocks of a page, as blocks.awk describes, in the likeness of a built checkout.
. "$(dirname "$0")/common.sh"
work_in "$(basename "$1" .md)"
mkdir build stubs
cp -r "$SOURCE/samples" .
ln -s "$BUILD/bin" "$BUILD"/lib* "$BUILD/samples" build

# ./dev is what built this and is running it. So the real script runs, but is told that all is installed and built.
for program in cmake ctest cpack dpkg-query; do
  printf '#!/bin/sh\necho "ok installed"\n' >stubs/$program
done
cp "$SOURCE/dev" dev.real
printf '#!/bin/sh\nPATH=$PWD/stubs:$PATH exec ./dev.real "$@"\n' >dev
chmod +x dev stubs/*

cat >page.sh <<'SCRIPT'
printed=$PWD/printed
expect() {
  while read -r line; do
    grep -qF -e "$line" "$printed" || { echo "This was not printed: $line" && exit 1; }
  done
}
SCRIPT
awk -f "$SOURCE/tests/kit/blocks.awk" "$SOURCE/$1" >>page.sh
status=0
sh -e page.sh >printed 2>&1 </dev/null || status=$?
cat printed
exit $status
