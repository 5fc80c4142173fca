"""The module keel_c: the headers word for word, with `c_` before the names that the module keel takes."""

from .fortran_text import NOTICE, NUMBERS, Procedure, block, indented, source
from .header import Declaration, Variable

# Structs of numbers alone, which both modules share.
SHARED = ("keel_device", "keel_dtype")


def value_type(c_type: str) -> str:
    if c_type.endswith("*"):
        return "type(c_ptr)"
    if c_type.endswith("_fn"):
        return "type(c_funptr)"
    return NUMBERS.get(c_type) or f"type({'' if c_type in SHARED else 'c_'}{c_type})"


def argument(parameter: Variable, handles: list[str]) -> str:
    name, c_type, base = parameter.name, parameter.type, parameter.base
    if c_type.endswith("**"):
        return f"type(c_ptr), intent(inout) :: {name}"
    if not c_type.endswith("*") or base in ("void", *handles):
        return f"{value_type(c_type)}, value :: {name}"
    if c_type == "const char*":
        return f"character(kind=c_char), intent(in) :: {name}(*)"
    constant = c_type.startswith("const ")
    extent = "(*)" if base in NUMBERS and (constant or name == "shape") else ""
    return f"{value_type(base)}, intent({'in' if constant else 'inout'}), optional :: {name}{extent}"


def interface(function: Declaration, handles: list[str]) -> list[str]:
    label = f', name="{function.name}"' if function.kind == "function" else ""
    return Procedure(
        f"c_{function.name}",
        {each.name: argument(each, handles) for each in function.variables},
        "" if function.type == "void" else value_type(function.type),
        preamble=["import"],
        prefix="",
        suffix=f" bind(c{label})",
    ).lines()


def module(declarations: list[Declaration]) -> str:
    handles = [each.name for each in declarations if each.kind == "handle"]
    lines = ["use, intrinsic :: iso_c_binding", "implicit none", ""]
    for each in declarations:
        if each.kind == "alias" and NUMBERS[each.name] != NUMBERS[each.type]:
            raise ValueError(f"{each.name} is now {each.type}; change NUMBERS to match")
        if each.kind == "enum":
            lines += [f"integer(c_int32_t), parameter :: {name} = {n}" for name, n in each.values.items()] + [
                ""
            ]
        if each.kind == "constant":
            for name, members in each.values.items():
                lines += [f"type({each.type}), parameter :: {name} = {each.type}({members})", ""]
        if each.kind == "struct":
            members_of = [f"{value_type(member.type)} :: {member.name}" for member in each.variables]
            lines += block(f"type, bind(c) :: {value_type(each.name)[5:-1]}", members_of, "end type")
    for kind, opening in (("callback", "abstract interface"), ("function", "interface")):
        bodies = [line for each in declarations if each.kind == kind for line in interface(each, handles)]
        lines += block(opening, bodies[:-1], "end interface")
    summary = "! The C API as it is: C's strings, C's order, and indices from 0. An absent argument is NULL."
    return source([NOTICE, summary, "module keel_c", *indented(lines[:-1]), "end module"])
