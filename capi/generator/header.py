"""Reads the small part of C that the public headers use, and stops at anything else."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

COMMENT = r"/\*.*?\*/"


@dataclass
class Variable:
    """A parameter or a member."""

    type: str
    name: str
    comment: str = ""

    @property
    def base(self) -> str:
        return self.type.removeprefix("const ").rstrip("*")


@dataclass
class Declaration:
    # "handle", "alias", "struct", "enum", "constant", "callback", "function" or "inline"
    kind: str
    name: str
    text: str
    type: str = ""
    variables: list[Variable] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)


@dataclass
class Paragraph:
    """A comment, and the declarations under it."""

    comment: str = ""
    declarations: list[Declaration] = field(default_factory=list)


@dataclass
class Header:
    paragraphs: list[Paragraph]

    def declarations(self) -> list[Declaration]:
        return [each for paragraph in self.paragraphs for each in paragraph.declarations]


def plain(code: str) -> str:
    return " ".join(re.sub(COMMENT, " ", code, flags=re.DOTALL).split())


def variable(code: str, comment: str = "") -> Variable:
    match = re.fullmatch(r"((?:const )?\w+\**) (\w+)", plain(code))
    if not match:
        sys.exit(f"cannot read `{plain(code)}`; expected a type and a name")
    return Variable(match[1], match[2], comment)


def parameters(code: str) -> list[Variable]:
    return [] if code == "void" else [variable(each) for each in code.split(",")]


def members(text: str) -> list[Variable]:
    body = text[text.index("{") + 1 : text.rindex("}")]
    found = re.findall(rf"((?:{COMMENT}|[^;])+); *({COMMENT})?", body, flags=re.DOTALL)
    return [variable(code, comment) for code, comment in found]


def declaration(text: str) -> Declaration:
    code = plain(text)
    if match := re.fullmatch(r"typedef struct \w+ (\w+);", code):
        return Declaration("handle", match[1], text)
    if match := re.fullmatch(r"typedef (\w+) (\w+);", code):
        return Declaration("alias", match[2], text, match[1])
    if match := re.fullmatch(r"typedef struct \w+ \{.*\} (\w+);", code):
        return Declaration("struct", match[1], text, variables=members(text))
    if match := re.fullmatch(r"enum \{((?: \w+ = -?\d+,?)+) \};", code):
        values = dict(re.findall(r"(\w+) = (-?\d+)", match[1]))
        return Declaration("enum", "", text, values=values)
    if match := re.fullmatch(r"static const (\w+) (\w+) = \{(.*)\};", code):
        return Declaration("constant", "", text, match[1], values={match[2]: match[3]})
    for kind, pattern in (
        ("callback", r"typedef (.+) \(\*(\w+)\)\((.*)\);"),
        ("function", r"KEEL_EXPORT (.+) (\w+)\((.*)\);"),
        ("inline", r"static inline (\w+) (\w+)\((.*?)\) \{.*\}"),
    ):
        if match := re.fullmatch(pattern, code):
            return Declaration(kind, match[2], text, match[1], parameters(match[3]))
    sys.exit(f"cannot read the declaration `{code}`")


def read(path: Path) -> Header:
    source = path.read_text()
    for macro in re.findall(r"^#define (\w+) ", source, flags=re.MULTILINE):
        if macro != "KEEL_EXPORT":
            sys.exit(f"Fortran cannot see the macro {macro}; make it an enum")
    noise = r"^(#ifdef __cplusplus\n.*\n#endif|#.*|/\* NOLINT.*)\n"
    source = re.sub(noise, "", source, flags=re.MULTILINE)

    paragraphs = [Paragraph()]
    braces = rf"\{{(?:{COMMENT}|\{{[^{{}}]*\}}|[^{{}}])*\}}"
    pieces = rf"{COMMENT}|\n\n|static inline .*?\n\}}|\S(?:{braces}|[^;{{])*;|\S+"
    for piece in re.findall(pieces, source, flags=re.DOTALL):
        if piece == "\n\n":
            paragraphs.append(Paragraph())
        elif piece.startswith("/*"):
            paragraphs.append(Paragraph(re.sub(r"\n \* ?", "\n", piece[2:-2]).strip()))
        else:
            paragraphs[-1].declarations.append(declaration(piece))
    return Header([each for each in paragraphs if each.comment or each.declarations])
