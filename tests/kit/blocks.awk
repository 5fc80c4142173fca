# Turns a Markdown page into a shell script that checks each of its code blocks, in order:
#   sh, or indented    is run
#   text               is output: each line must occur in what has been printed so far
#   LANG from=PATH     must be consecutive lines of that file, which other tests compile and run; indentation aside
#   LANG file=NAME     is written to that file, which a later block must name, or else CMake read
function fail(message) {
  print FILENAME ":" FNR ": " message >"/dev/stderr"
  failed = 1
  exit 1
}

function unindented(line) {
  sub(/^ */, "", line)
  return line "\n"
}

function emit(line,   name) {
  if (kind ~ /^(sh)?$/ && line ~ /&&/) fail("sh -e overlooks a failure before &&; use two lines")
  print line
  for (name in unused) if (index(line, name)) delete unused[name]
}

function close_block(   path, line, whole) {
  if (kind ~ /^from=/) {
    path = ENVIRON["SOURCE"] "/" substr(kind, 6)
    whole = "\n"
    while ((getline line <path) > 0) whole = whole unindented(line)
    close(path)
    if (!index(whole, "\n" excerpt)) fail("this block is not in " path)
  } else if (kind != "sh") {
    print "END_OF_BLOCK"
  }
  kind = excerpt = ""
}

kind != "" && /^ *```/ { close_block(); next }
kind ~ /^from=/ { excerpt = excerpt unindented($0); next }
kind != "" { emit($0); next }

/^ *(```|~~~)/ {
  kind = NF > 1 ? $2 : substr($1, 4)
  if (kind == "text") {
    print "expect <<'END_OF_BLOCK'"
  } else if (kind ~ /^file=/) {
    if (kind != "file=CMakeLists.txt") unused[substr(kind, 6)] = 1
    print "cat >" substr(kind, 6) " <<'END_OF_BLOCK'"
  } else if (kind != "sh" && kind !~ /^from=/) {
    fail("nothing would check this block; expected sh, text, or a language and then from=PATH or file=NAME")
  }
  next
}

# After a line of text, an indented one only continues it.
/^    / && !in_paragraph { emit($0); next }
{ in_paragraph = NF > 0 && !/^#/ }

END {
  if (failed) exit 1
  if (kind != "") fail("the last block has no end")
  for (name in unused) fail("nothing uses " name)
}
