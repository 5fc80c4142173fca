"""Lays out Fortran source."""

import textwrap
from dataclasses import dataclass, field

NOTICE = "! Made from keel.h and types.h by capi/generate.py; do not edit."

NUMBERS = {
    "uint8_t": "integer(c_int8_t)",
    "uint16_t": "integer(c_int16_t)",
    "int32_t": "integer(c_int32_t)",
    "uint32_t": "integer(c_int32_t)",
    "keel_status": "integer(c_int32_t)",
    "int64_t": "integer(c_int64_t)",
    "uint64_t": "integer(c_int64_t)",
    "size_t": "integer(c_size_t)",
    "double": "real(c_double)",
}


def indented(lines: list[str]) -> list[str]:
    return [line and "  " + line for line in lines]


def block(opening: str, lines: list[str], closing: str) -> list[str]:
    return [opening, *indented(lines), closing, ""]


def source(lines: list[str]) -> str:
    """Continues the lines that are too long."""
    folded = []
    for line in lines:
        margin = line[: len(line) - len(line.lstrip())] + "    "
        folded.append(" &\n".join(textwrap.wrap(line, 108, subsequent_indent=margin)))
    return "\n".join(folded) + "\n"


@dataclass
class Procedure:
    name: str
    # Each argument's name, and its declaration.
    arguments: dict[str, str]
    # The type of a function's result, which is called `answer`.
    result: str = ""
    body: list[str] = field(default_factory=list)
    preamble: list[str] = field(default_factory=list)
    # Threads and callbacks enter a procedure while it is active.
    prefix: str = "recursive "
    suffix: str = ""

    def lines(self) -> list[str]:
        kind = "function" if self.result else "subroutine"
        result = " result(answer)" if self.result else ""
        opening = f"{self.prefix}{kind} {self.name}({', '.join(self.arguments)}){result}{self.suffix}"
        answer = [f"{self.result} :: answer"] if self.result else []
        return block(opening, [*self.preamble, *self.arguments.values(), *answer, *self.body], f"end {kind}")
