"""The module keel: each function with native arguments, and a generic name over the kinds that it takes.

A function that keel_values.f90 or keel_special.f90 defines is left to them. There it has one argument to a
line, and lacks the `keel_` before its name if it is to be overloaded here.
"""

import itertools
import re
import sys
from dataclasses import dataclass

from .fortran_c import SHARED
from .fortran_text import NOTICE, NUMBERS, Procedure, block, indented, source
from .header import Declaration, Variable

ELEMENTS = {
    **{f"int{bits}": (f"integer(c_int{bits}_t)", "KEEL_DTYPE_INT") for bits in (8, 16, 32, 64)},
    "float": ("real(c_float)", "KEEL_DTYPE_FLOAT"),
    "double": ("real(c_double)", "KEEL_DTYPE_FLOAT"),
    "float_complex": ("complex(c_float_complex)", "KEEL_DTYPE_COMPLEX"),
    "double_complex": ("complex(c_double_complex)", "KEEL_DTYPE_COMPLEX"),
}
# Arguments that count from 0 in C, and from 1 in Fortran.
POSITIONS = ("index", "device_index", "first")
# Functions that keep an array's address. A pointer argument takes only targets, and so no temporaries.
# GNU Fortran misplaces a section such as atoms%mass unless the function is bind(c); one with a callback
# cannot be that, and so refuses sections.
LENDING = {
    "keel_solver_set_input": "pointer, intent(in)",
    "keel_solver_stream_output": "pointer, contiguous, intent(in)",
}
INTEROPERABLE = ' bind(c, name="")'


def is_flag(variable: Variable) -> bool:
    return variable.name == "on" or variable.comment.startswith("/* Whether")


def record(struct: Declaration) -> tuple[list[str], Procedure]:
    """A struct that Keel fills, with native members, and the procedure that converts to it."""
    members, body = [], []
    for member in struct.variables[1:]:
        given, native = f"given%{member.name}", f"native%{member.name}"
        if member.type == "const char*":
            members.append(f"character(:), allocatable :: {member.name}")
            body.append(f"call from_c({given}, {native})")
        elif member.type == "keel_tensor":
            members.append(f"type(keel_tensor) :: {member.name}")
            body.append(f"{native} = tensor_from_c({given})")
        elif is_flag(member):
            members.append(f"logical :: {member.name}")
            body.append(f"{native} = {given} /= 0")
        else:
            members.append(f"{NUMBERS.get(member.type) or f'type({member.type})'} :: {member.name}")
            body.append(f"{native} = {given}")
    arguments = {
        "given": f"type(c_{struct.name}), intent(in) :: given",
        "native": f"type({struct.name}), intent(out) :: native",
    }
    conversion = Procedure(f"convert_{struct.name}", arguments, body=body)
    return block(f"type :: {struct.name}", members, "end type"), conversion


@dataclass
class Passage:
    """How one argument reaches C and comes back. In each part, @ stands for its name."""

    declaration: str
    actual: str = "@"
    local: str = ""
    before: str = ""
    after: str = ""


def passage(parameter: Variable, handles: list[str], records: list[str]) -> Passage | None:
    c_type, base = parameter.type, parameter.base
    stars, constant, position = c_type.count("*"), c_type.startswith("const "), parameter.name in POSITIONS
    done = "if (answer == KEEL_OK) "
    if base in handles:
        intent = "inout" if stars == 2 else "in"
        return Passage(f"type({base}), intent({intent}) :: @", "@%handle")
    if c_type == "void*":
        return Passage("type(c_ptr), intent(in) :: @")
    if c_type == "const char*":
        local = "character(len(@) + 1) :: c_@"
        return Passage("character(*, c_char), intent(in) :: @", "c_@", local, "call to_c(@, c_@)")
    if c_type == "const char**":
        declaration = "character(:), allocatable, intent(inout) :: @"
        return Passage(declaration, "c_@", "type(c_ptr) :: c_@", after=done + "call from_c(c_@, @)")
    if c_type == "const keel_tensor*":
        return Passage("type(keel_tensor), target, intent(in) :: @", "tensor_to_c(@)")
    if base in records:
        declaration, convert = f"type({base}), intent(inout) :: @", f"{done}call convert_{base}"
        if stars == 1:
            local = f"type(c_{base}) :: c_@"
            return Passage(declaration, "c_@", local, "c_@%struct_size = c_sizeof(c_@)", convert + "(c_@, @)")
        local = f"type(c_ptr) :: c_@; type(c_{base}), pointer :: found"
        after = f"{done}call c_f_pointer(c_@, found); {convert}(found, @)"
        return Passage(declaration, "c_@", local, after=after)
    if is_flag(parameter):
        return Passage("logical, intent(in) :: @", "merge(1_c_int32_t, 0_c_int32_t, @)")
    if (c_type, parameter.name) == ("int32_t*", "ndim"):
        return Passage("", local="integer(c_int32_t) :: @")
    if (c_type, parameter.name) == ("int64_t*", "shape"):
        declaration = "integer(c_int64_t), allocatable, intent(inout) :: @(:)"
        local = "integer(c_int64_t) :: c_@(KEEL_MAX_RANK)"
        return Passage(declaration, "c_@", local, after=done + "@ = c_@(:ndim)")
    if base not in (*NUMBERS, *SHARED) or constant:
        return None
    declaration = f"{NUMBERS.get(base) or f'type({base})'}, intent({'inout' if stars else 'in'}) :: @"
    if not position:
        return Passage(declaration)
    if stars:
        return Passage(declaration, after=done + "@ = @ + 1")
    explain = 'if (answer /= KEEL_OK) call explain_position("@", int(@, c_int64_t))'
    return Passage(declaration, "@ - 1_c_int32_t", after=explain)


def wrapper(function: Declaration, handles: list[str], records: list[str]) -> Procedure:
    passages = {}
    for parameter in function.variables:
        found = passage(parameter, handles, records)
        if found is None or function.kind == "inline":
            sys.exit(f"no rule gives {function.name} its `{parameter.name}`; write it in keel_special.f90")
        passages[parameter.name] = found

    def every(part: str) -> list[str]:
        texts = (getattr(each, part).replace("@", name) for name, each in passages.items())
        return [line for text in texts for line in text.split("; ") if line]

    call = f"c_{function.name}({', '.join(every('actual'))})"
    result, statement = {
        "void": ("", f"call {call}"),
        "const char*": ("character(:), allocatable", f"call from_c({call}, answer)"),
        "keel_status": (NUMBERS["keel_status"], f"answer = {call}"),
    }[function.type]
    body = [*every("local"), *every("before"), statement, *every("after")]
    names = [name for name, each in passages.items() if each.declaration]
    return Procedure(function.name, dict(zip(names, every("declaration"), strict=True)), result, body)


def signature(name: str, by_hand: str) -> Procedure | None:
    """A handwritten function that is to be overloaded."""
    short = name.removeprefix("keel_")
    match = re.search(rf"function {short}\((.*?)\)(.*?)end function", by_hand, flags=re.DOTALL)
    if not match:
        return None
    declared = {
        found: line for line, found in re.findall(r"^ *(.* :: (\w+).*)$", match[2], flags=re.MULTILINE)
    }
    arguments = {each: declared[each] for each in re.findall(r"\w+", match[1])}
    return Procedure(short, arguments, declared["answer"].split(" ::")[0])


def alternatives(function: str, name: str, declaration: str) -> list[tuple[str, str, str]]:
    """What an argument may also be: a tag, its declaration, and the expression that converts it."""
    if declaration.startswith("type(keel_tensor)"):
        written = not function.endswith("_set_input")
        attributes = LENDING.get(function, f"target, intent({'inout' if written else 'in'})")
        return [
            (tag, f"{element}, {attributes} :: {name}(..)", f"describe_{tag}({name})")
            for tag, (element, _) in ELEMENTS.items()
        ]
    if declaration.startswith("integer(c_int64_t), intent(in) ::"):
        return [("int32", declaration.replace("64", "32"), f"int({name}, c_int64_t)")]
    if declaration.startswith("real(c_double), intent(in) ::"):
        return [("float", declaration.replace("double", "float"), f"real({name}, c_double)")]
    return []


def overloads(function: str, core: Procedure) -> list[Procedure]:
    """The function for every other combination of kinds."""
    choices = [
        [("", declaration, name), *alternatives(function, name, declaration)]
        for name, declaration in core.arguments.items()
    ]
    short, found = function.removeprefix("keel_"), []
    for choice in list(itertools.product(*choices))[1:]:
        tags = [tag or "as_c" for (tag, _, _), options in zip(choice, choices, strict=True) if options[1:]]
        arguments = dict(zip(core.arguments, (declaration for _, declaration, _ in choice), strict=True))
        body, suffix = [f"answer = {short}({', '.join(actual for _, _, actual in choice)})"], ""
        for name, declaration in arguments.items():
            if ", pointer" in declaration:
                body = [
                    "answer = require_array(name, associated(" + name + "))",
                    "if (answer /= KEEL_OK) return",
                    *body,
                ]
                suffix = "" if "contiguous" in declaration else INTEROPERABLE
        found.append(Procedure("_".join([short, *tags]), arguments, core.result, body, suffix=suffix))
    return found


def describers(tag: str, max_rank: int) -> tuple[Procedure, Procedure]:
    """For one element type, the function that finds an array's strides, and keel_tensor_of.

    Elements are reached through pointers, since GNU Fortran's SELECT RANK alone loses some strides.
    """
    element, code = ELEMENTS[tag]
    ranks = range(1, max_rank + 1)
    body = [
        f"{element}, pointer :: " + ", ".join(f"a{rank}({','.join(':' * rank)})" for rank in ranks),
        "integer(c_int64_t) :: n(KEEL_MAX_RANK)",
        "integer :: axis",
        f"answer%dtype = dtype_of({code}, storage_size(array, c_int32_t))",
        "answer%ndim = int(rank(array), c_int32_t)",
        f"do axis = 1, min(rank(array), {max_rank})",
        "  answer%shape(axis) = size(array, axis, c_int64_t)",
        "  n(axis) = min(answer%shape(axis), 2_c_int64_t)",
        "end do",
        "if (size(array, kind=c_int64_t) < 1) return",
        "select rank (array)",
        "rank (0)",
        "  answer%data = c_loc(array)",
    ]
    for rank in ranks:
        axes = range(1, rank + 1)
        corners = (",".join(f"n({axis})" if axis == moved else "1" for axis in axes) for moved in [0, *axes])
        addresses = ", ".join(f"c_loc(a{rank}({corner}))" for corner in corners)
        body += [f"rank ({rank})", f"  a{rank}({','.join(['1:'] * rank)}) => array"]
        body += [f"  call place(answer, [{addresses}])"]
    tensor = "type(keel_tensor)"
    return (
        Procedure(
            f"describe_{tag}",
            {"array": f"{element}, target, intent(in) :: array(..)"},
            tensor,
            [*body, "end select"],
        ),
        Procedure(
            f"tensor_of_{tag}_array",
            {"array": f"{element}, pointer, intent(in) :: array(..)"},
            tensor,
            ["answer = keel_tensor()", f"if (associated(array)) answer = describe_{tag}(array)"],
            suffix=INTEROPERABLE,
        ),
    )


def module(declarations: list[Declaration], by_hand: str) -> str:
    def is_written(name: str) -> bool:
        return bool(re.search(rf"(function|subroutine|interface|type.* ::) {name}\b", by_hand))

    handles = [each.name for each in declarations if each.kind == "handle"]
    structs = [each for each in declarations if each.kind == "struct"]
    records = [each for each in structs if each.name not in SHARED and not is_written(each.name)]
    constants = {name: value for each in declarations for name, value in each.values.items()}
    public = [[*constants], [each.name for each in declarations if each.name and each.kind != "alias"]]

    lines = ["use, intrinsic :: iso_c_binding", "use keel_c", "use keel_values", "use keel_special"]
    lines += ["implicit none", "private", ""]
    lines += [f"public :: {', '.join(names)}" for names in [*public, ["keel_check"]]] + [""]
    procedures = []
    for struct in records:
        definition, conversion = record(struct)
        lines += definition
        if any(each.base == struct.name for function in declarations for each in function.variables):
            procedures.append(conversion)
    helpers = [describers(tag, int(constants["KEEL_MAX_RANK"])) for tag in ELEMENTS]
    procedures += [procedure for pair in helpers for procedure in pair]

    for function in declarations:
        if function.kind not in ("function", "inline") or is_written(function.name):
            continue
        core = signature(function.name, by_hand)
        if core is None:
            core = wrapper(function, handles, [each.name for each in records])
            procedures.append(core)
        others = overloads(function.name, core)
        procedures += others
        if function.name == "keel_tensor_of":
            others += [public_form for _, public_form in helpers]
        if others:
            core.name = function.name.removeprefix("keel_")
            names = ", ".join(each.name for each in [core, *others])
            lines += block(f"interface {function.name}", [f"module procedure {names}"], "end interface")

    bodies = [line for procedure in procedures for line in procedure.lines()]
    summary = "! Keel's C API with Fortran's arrays, strings, order and indices."
    return source(
        [NOTICE, summary, "module keel", *indented(lines), "contains", "", *indented(bodies), "end module"]
    )
