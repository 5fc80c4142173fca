"""The reference page: the headers' own comments and declarations, under headings."""

import re

from .header import Header, Paragraph

PREAMBLE = """# C API reference

This page is made from [keel.h](../../capi/include/keel/keel.h) and [types.h](../../sdk/include/keel/types.h).
[C API](../c-api.md) is the guide, and [Fortran](../fortran.md) tells how each call reads there."""


def blocks(paragraph: Paragraph) -> list[str]:
    if section := re.fullmatch(r"---- (.*) ----", paragraph.comment):
        return [f"## {section[1]}"]
    if not paragraph.declarations:
        return [paragraph.comment]
    # Constants have long lists of names, so the first stands for them.
    names = [each.name for each in paragraph.declarations if each.name]
    names = names or [next(iter(paragraph.declarations[0].values))]
    more = ", ..." if sum(len(each.values) or 1 for each in paragraph.declarations) > len(names) else ""
    code = []
    for each in paragraph.declarations:
        text = each.text[: each.text.index(" {")] + ";" if each.kind == "inline" else each.text
        if prefix := re.match("KEEL_EXPORT |static inline ", text):
            text = text[prefix.end() :].replace("\n" + " " * prefix.end(), "\n")
        code.append(text)
    heading = "### " + ", ".join(f"`{name}`" for name in names) + more
    return [heading, "\n".join(["```c", *code, "```"]), paragraph.comment]


def page(api: Header, types: Header) -> str:
    parts = [PREAMBLE, api.paragraphs[0].comment, "## The library"]
    parts += [block for paragraph in api.paragraphs[1:] for block in blocks(paragraph)]
    parts += ["## Statuses and shared types"]
    parts += [block for paragraph in types.paragraphs for block in blocks(paragraph)]
    return "\n\n".join(filter(None, parts)) + "\n"
