# awk -f trim.awk OLD.abi NEW.abi: prints NEW without what it has appended to the structs that may grow, which are
# those that start with struct_size. abidiff's own suppression for this would hide other changes to them too.
# A member put in the padding at the end is not appended: struct_size could not tell whether it is there.
function attribute(name,   rest) {
  rest = substr($0, index($0, " " name "='") + length(name) + 3)
  return substr(rest, 1, index(rest, "'") - 1)
}

/<class-decl / { struct = attribute("name") }
FNR == NR {
  if (/<class-decl .*size-in-bits/) size[struct] = attribute("size-in-bits")
  if (/<var-decl name='struct_size'/) grows[struct] = 1
  next
}

/<class-decl .*size-in-bits/ && grows[struct] && attribute("size-in-bits") + 0 > size[struct] + 0 {
  sub(/size-in-bits='[0-9]*'/, "size-in-bits='" size[struct] "'")
}
/<data-member / { appended = grows[struct] && attribute("layout-offset-in-bits") + 0 >= size[struct] + 0 }
!appended { print }
/<\/data-member>/ { appended = 0 }
